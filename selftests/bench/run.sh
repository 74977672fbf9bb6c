#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# run.sh ROW...: runs rows/ROW.sh for each, and prints a Markdown table. A row that
# fails makes it fail. A missed target does not: that depends on the machine.

set -uo pipefail
rows=${0%/*}/rows
status=0

echo "Measured on $(sed -n '/^model name/{s/.*: //p;q}' /proc/cpuinfo), $(nproc) CPUs," \
	"with GCC $(gcc -dumpfullversion), $(getconf GNU_LIBC_VERSION)" \
	"and QEMU $(qemu-system-x86_64 --version | awk 'NR == 1 { print $4 }')."
echo
echo "| Work | Measure | profbuf | Peer | Median | Spread | Target | Met |"
echo "|---|---|---|---|---|---|---|---|"
for row; do
	if ! "$rows/$row.sh" </dev/null; then
		echo "| $row | | | | | | | FAILED |"
		status=1
	fi
done
exit $status
