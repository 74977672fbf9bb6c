# SPDX-License-Identifier: GPL-2.0
# kinds.c, built in the working folder as firmware is.
here := $(dir $(lastword $(MAKEFILE_LIST)))
CFLAGS := -O2 -Wall -Werror -frandom-seed=1
PROFBUF_INCLUDE := kinds.c
include $(here)../../../module/firmware/profbuf.mk

vpath %.c $(here) $(here)..

kinds: kinds.o start.o dump_at_exit.o $(PROFBUF_LIB)
	$(CC) $(PROFBUF_LDFLAGS) -o $@ $^

%.o: %.c $(PROFBUF_CHOICE)
	$(CC) $(CFLAGS) $(PROFBUF_FLAGS) $(DUMPS) -c -o $@ $<
