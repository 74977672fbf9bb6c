# SPDX-License-Identifier: GPL-2.0 OR MIT
#
# make [BOARD=mps2|virt] [O=FOLDER] [run]: a small RTOS and its application, for QEMU.
BOARD ?= mps2
O ?= build/$(BOARD)
SOURCES ?= main.c $(wildcard app/*.c)

ifeq ($(BOARD),mps2)
CROSS_COMPILE ?= arm-none-eabi-
CPU ?= -mcpu=cortex-m3 -mthumb
# QEMU warns if the board's Ethernet has no peer; this one leads nowhere.
QEMU ?= qemu-system-arm -M mps2-an385 -nic user,restrict=on
else
CROSS_COMPILE ?= riscv64-unknown-elf-
CPU ?= -march=rv32imac -mabi=ilp32 -misa-spec=2.2
QEMU ?= qemu-system-riscv32 -M virt -bios none
endif

CC = $(CROSS_COMPILE)gcc
AR = $(CROSS_COMPILE)ar
CFLAGS = $(CPU) -Os -g -Wall -Wextra $(WERROR) -ffreestanding -ffunction-sections -fdata-sections

# These lines and the PROFBUF_ names below add profbuf.
PROFBUF_COVERAGE ?= y
PROFBUF_CALLS ?= y
PROFBUF_EXCLUDE ?= os/* main.c
PROFBUF_OUT = $(O)/profbuf
include ../../../module/firmware/profbuf.mk

objects := $(patsubst %.c,$(O)/%.o,$(SOURCES) os/$(BOARD).c os/os.c)

$(O)/firmware.elf: $(objects) $(PROFBUF_LIB) os/$(BOARD).ld os/sections.ld
	$(CC) $(CPU) -nostdlib $(PROFBUF_LDFLAGS) -Los -T os/$(BOARD).ld -Wl,--gc-sections \
		$(LDFLAGS) -o $@ $(objects) $(PROFBUF_LIB) -lgcc

$(objects): $(O)/%.o: %.c $(wildcard */*.h) $(PROFBUF_CHOICE)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -I. $(PROFBUF_FLAGS) -c -o $@ $<

# With -icount an interrupt can come between any two instructions, and runs repeat.
run: $(O)/firmware.elf
	@timeout 120 $(QEMU) -accel tcg -icount shift=5 -nodefaults -display none \
		-no-reboot -serial stdio $(QEMU_FLAGS) -kernel $< </dev/null

.PHONY: run
