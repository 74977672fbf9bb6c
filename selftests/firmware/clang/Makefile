# SPDX-License-Identifier: GPL-2.0
#
# Firmware that Clang builds and LLD links, in the current folder, for a Cortex-M3.
here := $(dir $(abspath $(firstword $(MAKEFILE_LIST))))
root := $(abspath $(here)/../../..)
vpath %.c $(here) $(here)/../bare

CC = clang
AR = llvm-ar
CFLAGS = --target=thumbv7m-none-eabi -Os -Wall -Wextra -Werror -ffreestanding

PROFBUF_COVERAGE = y
PROFBUF_INCLUDE = steps.c
include $(root)/module/firmware/profbuf.mk

firmware.elf: board.o main.o steps.o $(PROFBUF_LIB)
	$(CC) $(CFLAGS) -fuse-ld=lld -nostdlib $(PROFBUF_LDFLAGS) -Wl,--gc-sections \
		-L$(root)/Documentation/samples/firmware/os -T $(here)/../bare/memory.ld -o $@ $^

%.o: %.c $(PROFBUF_CHOICE)
	$(CC) $(CFLAGS) $(PROFBUF_FLAGS) -c -o $@ $<
