# SPDX-License-Identifier: GPL-2.0 OR MIT
# It needs profbuf's source, or a link to it, in ./profbuf.
CC = arm-none-eabi-gcc
AR = arm-none-eabi-ar
CFLAGS = -mcpu=cortex-m3 -mthumb -Os -g -Wall -ffreestanding

PROFBUF_COVERAGE = y
PROFBUF_CALLS = y
PROFBUF_INCLUDE = hexsum.c
include profbuf/module/firmware/profbuf.mk

firmware.elf: board.o main.o hexsum.o $(PROFBUF_LIB)
	$(CC) $(CFLAGS) $(PROFBUF_LDFLAGS) -nostdlib -T board.ld -Wl,--gc-sections -o $@ $^ -lgcc

%.o: %.c $(PROFBUF_CHOICE)
	$(CC) $(CFLAGS) $(PROFBUF_FLAGS) -c -o $@ $<
