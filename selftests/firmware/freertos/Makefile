# SPDX-License-Identifier: GPL-2.0
#
# make -f THIS BOARD=mps2|virt [LTO=-flto] run, in an empty folder.
here := $(dir $(lastword $(MAKEFILE_LIST)))
sample := $(here)../../../Documentation/samples/firmware

cross-mps2 := arm-none-eabi-
cpu-mps2 := -mcpu=cortex-m3 -mthumb
qemu-mps2 := qemu-system-arm -M mps2-an385 -nic user,restrict=on
cross-virt := riscv64-unknown-elf-
cpu-virt := -march=rv32imac -mabi=ilp32 -misa-spec=2.2
qemu-virt := qemu-system-riscv32 -M virt -bios none

CC = $(cross-$(BOARD))gcc
AR = $(cross-$(BOARD))ar
CPPFLAGS = -I$(here) -I$(sample)
CFLAGS := $(cpu-$(BOARD)) -Os -g -Wall -Wextra -Werror -ffreestanding -ffunction-sections $(LTO)
LDFLAGS := -nostdlib -L$(sample)/os -T $(BOARD).ld -Wl,--gc-sections
VPATH = $(here) $(sample)/os

PROFBUF_INCLUDE = main.c
include $(here)../../../module/firmware/freertos/freertos.mk

objects := main.o kernel.o os.o $(BOARD).o
$(call profbuf-attach,firmware.elf,$(objects))

firmware.elf: $(objects)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lgcc

# The boards name functions in assembler, where link-time optimisation does not look.
os.o $(BOARD).o: own-flags = -fno-lto -Dprofbuf_task_switch=profbuf_task_switch_in_kernel

%.o: %.c
	$(CC) $(CPPFLAGS) $(CFLAGS) $(own-flags) -c -o $@ $<

run: firmware.elf
	timeout 120 $(qemu-$(BOARD)) -accel tcg -icount shift=5 -nodefaults -display none -no-reboot \
		-serial file:log -kernel $<

.PHONY: run
