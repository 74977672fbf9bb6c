# SPDX-License-Identifier: GPL-2.0
#
# make -f Makefile BOARD=microbit|mps2|virt [MAIN=limit] [ROUNDS=N] run: builds in the current
# folder, and leaves what the firmware wrote in the files "log" and "ram".
here := $(dir $(lastword $(MAKEFILE_LIST)))
top := $(abspath $(here)../../..)
os := $(top)/Documentation/samples/firmware/os
MAIN ?= reads

ifeq ($(BOARD),virt)
cross = riscv64-unknown-elf-
cpu = -march=rv32imac -mabi=ilp32 -misa-spec=2.2
board = harts
script = $(os)/virt.ld
qemu = qemu-system-riscv32 -M virt -bios none -smp 2 -accel tcg,thread=multi
else
cross = arm-none-eabi-
cpu = -mcpu=cortex-$(if $(filter microbit,$(BOARD)),m0,m3) -mthumb
board = cortex-m
script = $(here)../bare/memory.ld
# With -icount an interrupt can come between any two instructions.
qemu = qemu-system-arm -M $(BOARD:mps2=mps2-an385 -nic user,restrict=on) -accel tcg \
	-icount shift=5
endif

CC = $(cross)gcc
AR = $(cross)ar
CFLAGS = $(cpu) -Os -g -Wall -Wextra -Werror -ffreestanding $(LTO)
PROFBUF_COVERAGE = y
PROFBUF_CALLS = y
PROFBUF_INCLUDE = work.c
include $(top)/module/firmware/profbuf.mk

VPATH = $(here)
objects := $(MAIN).o work.o tasks.o host.o $(board).o

firmware.elf: $(objects) $(PROFBUF_LIB)
	$(CC) $(CFLAGS) -nostdlib $(PROFBUF_LDFLAGS) -L$(os) -T $(script) -Wl,--gc-sections -o $@ $^ -lgcc

$(objects): %.o: %.c $(PROFBUF_CHOICE)
	$(CC) $(CFLAGS) $(ROUNDS:%=-DROUNDS=%) $(PROFBUF_FLAGS) -c -o $@ $<

run: firmware.elf
	timeout 600 $(qemu) -nodefaults -display none -semihosting $(QEMU_FLAGS) -kernel $< </dev/null

.PHONY: run
