# SPDX-License-Identifier: GPL-2.0
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

tool-packages := jansson libelf zlib
tool-cflags = -std=gnu11 -Wall -Wextra -Wshadow -Wmissing-prototypes -Werror -D_GNU_SOURCE \
	-DVERSION='"$(VERSION)"' -DDATA_DIR_FROM_PROGRAM='"$(shell realpath -m --relative-to=$(O) .)"' \
	-Iinclude -Iuserspace $(shell $(PKG_CONFIG) --cflags $(tool-packages))
tool-libs = $(shell $(PKG_CONFIG) --libs $(tool-packages))

lib-sources := $(wildcard userspace/lib/*.c)
tool-objects := $(patsubst %.c,$(O)/%.o,$(lib-sources) $(wildcard userspace/cli/*.c))

$(O)/profbuf: $(tool-objects)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(tool-libs)

$(O)/userspace/%.o: userspace/%.c
	@mkdir -p $(@D)
	$(CC) $(tool-cflags) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

-include $(tool-objects:.o=.d)
