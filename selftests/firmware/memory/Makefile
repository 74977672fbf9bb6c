# SPDX-License-Identifier: GPL-2.0
#
# make -f Makefile MAIN=few|resets|faults run: builds in the current folder, and prints the log.
here := $(dir $(lastword $(MAKEFILE_LIST)))

CC = arm-none-eabi-gcc
AR = arm-none-eabi-ar
CFLAGS = -mcpu=cortex-m3 -mthumb -Os -Wall -Wextra -Werror -ffreestanding -ffunction-sections
PROFBUF_COVERAGE = y
PROFBUF_INCLUDE = parts.c
include $(here)../../../module/firmware/profbuf.mk

VPATH = $(here)
objects := $(MAIN).o parts.o board.o

firmware.elf: $(objects) $(PROFBUF_LIB) FORCE
	$(CC) $(CFLAGS) -nostdlib $(PROFBUF_LDFLAGS) -T $(here)board.ld -Wl,--gc-sections $(LDFLAGS) \
		-o $@ $(objects) $(PROFBUF_LIB)

$(objects): %.o: %.c $(PROFBUF_CHOICE)
	$(CC) $(CFLAGS) $(PROFBUF_FLAGS) -c -o $@ $<

# At each reset, QEMU would zero the RAM that an ELF file describes.
run: firmware.elf
	arm-none-eabi-objcopy -O binary $< flash
	timeout 120 qemu-system-arm -M mps2-an385 -nic user,restrict=on -accel tcg -icount shift=5 \
		-nodefaults -display none -semihosting -serial stdio -kernel flash </dev/null

FORCE:
.PHONY: run FORCE
