# SPDX-License-Identifier: GPL-2.0
#
# Builds in the current folder. EARLY and LATE are flags that come before and after profbuf's own.
here := $(dir $(abspath $(firstword $(MAKEFILE_LIST))))
vpath %.c $(here) $(here)../bare

CC = arm-none-eabi-gcc
AR = arm-none-eabi-ar
CFLAGS = -mcpu=cortex-m3 -mthumb -Os -Wall -Wextra -Werror -ffreestanding
SCRIPT = -T $(here)scripts/sections-apart.ld
INSTRUMENT = $(PROFBUF_FLAGS)

PROFBUF_EXCLUDE = board.c main.c
include $(here)../../../module/firmware/profbuf.mk

firmware.elf: board.o main.o walk.o step.o $(PROFBUF_LIB)
	$(CC) $(CFLAGS) $(EARLY) -nostdlib -Wl,-e,run -L$(here)scripts $(FIRST) $(PROFBUF_LDFLAGS) $(SCRIPT) $(LATE) -o $@ $^

%.o: %.c $(PROFBUF_CHOICE)
	$(CC) $(CFLAGS) $(EARLY) $(INSTRUMENT) $(LATE) -c -o $@ $<
