#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
#
# demo.sh FOLDER: coverage and a call graph of the sample, on an emulated Cortex-M3.

set -euo pipefail

sample=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
cd "$1"

printf '\n== Building the firmware, and running it in QEMU\n'
make -s -C "$sample" BOARD=mps2 O="$PWD" run >uart.log
grep -v '^@pb' uart.log
echo "Among these lines, the UART carried $(grep -c '^@pb' uart.log) of profbuf's."

printf '\n== profbuf extract --elf firmware.elf -o out uart.log\n'
profbuf extract --elf firmware.elf -o out uart.log

printf '\n== arm-none-eabi-gcov\n'
find out/gcda -name '*.gcda' -exec arm-none-eabi-gcov --source-prefix "$sample" {} +
sed -n '/void control_task/,$p' control.c.gcov

printf '\n== arm-none-eabi-gprof\n'
arm-none-eabi-gprof --brief --flat-profile out/symbols.elf out/gmon.out | sed -n 1,20p

echo
echo "Call graph:        arm-none-eabi-gprof $PWD/out/symbols.elf $PWD/out/gmon.out"
echo "Annotated sources: $PWD/*.gcov"
