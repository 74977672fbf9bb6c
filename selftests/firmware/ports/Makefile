# SPDX-License-Identifier: GPL-2.0
#
# make -f Makefile CPU=NAME [MAIN=probe] [CORES=2]: builds firmware.elf in the current folder.
here := $(dir $(lastword $(MAKEFILE_LIST)))
top := $(abspath $(here)../../..)
MAIN ?= counts
CORES ?= 1

# For each CPU: the tools' prefix, the address of RAM, its own objects, and the compiler's flags.
cortex-m33 = arm-none-eabi- 0x10000000 an521 -mcpu=cortex-m33+nodsp
cortex-r5 = arm-none-eabi- 0 arm+versatile -mcpu=cortex-r5 -marm -mfloat-abi=hard
cortex-a15 = arm-none-eabi- 0x40200000 arm+gic -mcpu=cortex-a15 -mthumb -mfloat-abi=hard
cortex-a53 = aarch64-linux-gnu- 0x40200000 aarch64+gic -mcpu=cortex-a53 -fno-pie
rv64 = riscv64-unknown-elf- 0x80000000 riscv+clint -march=rv64imafdc -mabi=lp64d -mcmodel=medany
rv32 = riscv64-unknown-elf- 0x80000000 riscv+clint -march=rv32imac -mabi=ilp32 -misa-spec=2.2
# One library is built as that of a port with threads.
rv32 += -DPROFBUF_PORT_THREADS

CC = $(word 1,$($(CPU)))gcc
AR = $(word 1,$($(CPU)))ar
CFLAGS = $(filter -%,$($(CPU))) -O2 -Wall -Wextra -Werror -ffreestanding $(LTO)
PROFBUF_COVERAGE = y
PROFBUF_CALLS = y
PROFBUF_INCLUDE = work.c early.c
# Debian's only compiler for AArch64 is for Linux, and so would get the hosted port.
ifeq ($(CPU),cortex-a53)
PROFBUF_PORT = aarch64
endif
include $(top)/module/firmware/profbuf.mk

vpath %.c $(here) $(here)../bare
vpath %.S $(here)
objects := $(addsuffix .o,$(MAIN) host work early timed $(subst +, ,$(word 3,$($(CPU)))))

firmware.elf: $(objects) $(PROFBUF_LIB)
	$(CC) $(CFLAGS) -static -nostdlib -Wl,--defsym=origin=$(word 2,$($(CPU))) $(PROFBUF_LDFLAGS) \
		-T $(here)memory.ld -Wl,--gc-sections,--no-warn-rwx-segments -o $@ $^ -lgcc

# The callers of instrumented functions must stay their callers.
%.o: %.c $(PROFBUF_CHOICE)
	$(CC) $(CFLAGS) -fno-optimize-sibling-calls -DCORES=$(CORES) $(PROFBUF_FLAGS) \
		$(if $(filter timed.o,$@),-finstrument-functions -fno-lto) -c -o $@ $<

%.o: %.S
	$(CC) $(CFLAGS) -c -o $@ $<
