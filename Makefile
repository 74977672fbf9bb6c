# SPDX-License-Identifier: GPL-2.0
VERSION := 0.1.0
O ?= build

all: $(O)/profbuf

include userspace/build.mk
