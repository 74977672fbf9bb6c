# SPDX-License-Identifier: GPL-2.0
# A program with every kind of record, built in the working folder as firmware is.
here := $(dir $(lastword $(MAKEFILE_LIST)))
CFLAGS := -Wall -Werror
PROFBUF_TIMING := y
PROFBUF_INCLUDE := work.c
include $(here)../../../module/firmware/profbuf.mk

vpath %.c $(here) $(here)..

marks: main.o work.o dump_memory.o $(PROFBUF_LIB)
	$(CC) $(PROFBUF_LDFLAGS) -no-pie -o $@ $^

%.o: %.c $(PROFBUF_CHOICE)
	$(CC) $(CFLAGS) -O2 $(PROFBUF_FLAGS) -c -o $@ $<
