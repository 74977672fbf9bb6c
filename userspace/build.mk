# SPDX-License-Identifier: GPL-2.0
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
TARGET_CC ?= $(if $(CROSS_COMPILE),$(CROSS_COMPILE)gcc,$(CC)) $(SYSROOT:%=--sysroot=%)
TARGET_PKG_CONFIG ?= $(if $(SYSROOT),$(sysroot-pkg-config),$(CROSS_COMPILE)$(PKG_CONFIG))

sysroot-libdir = $(SYSROOT)/usr/lib/$(shell $(TARGET_CC) -print-multiarch)
sysroot-pkg-config = PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) \
	PKG_CONFIG_LIBDIR=$(sysroot-libdir)/pkgconfig:$(SYSROOT)/usr/lib/pkgconfig $(PKG_CONFIG)

# Each cross compiler has a folder of its own.
cross-folder := $(addprefix /,$(notdir $(CROSS_COMPILE:-=)))
target-out := $(O)/target$(cross-folder)

tool-packages := jansson libnl-genl-3.0 libelf zlib libevent_core libevent_openssl openssl
tool-packages += libarchive libdw libprotobuf-c
target-packages := jansson libnl-genl-3.0 zlib libevent_openssl libevent_core openssl
tool-packages += ncursesw

generated := $(O)/userspace/generated
data-dir := $(shell realpath -m --relative-to=$(O) .)
folder-cflags := -DDATA_DIR_FROM_PROGRAM='"$(data-dir)"'
# Lint and the tests set WERROR. A user's newer compiler may warn, and must still build this.
user-cflags = -std=gnu11 -Wall -Wextra -Wshadow -Wmissing-prototypes -Wno-unused-parameter \
	-Wno-missing-field-initializers $(WERROR) -D_GNU_SOURCE -DVERSION='"$(VERSION)"' \
	$(folder-cflags) -Iinclude -iquote module -Iuserspace
tool-cflags = $(user-cflags) -isystem $(generated) $(shell $(PKG_CONFIG) --cflags $(tool-packages))
tool-libs = $(shell $(PKG_CONFIG) --libs $(tool-packages)) -liberty
target-cflags = $(user-cflags) -DTARGET_ONLY -ffunction-sections \
	$(shell $(TARGET_PKG_CONFIG) --cflags $(target-packages))
target-libs = $(shell $(TARGET_PKG_CONFIG) --static --libs $(target-packages))

# For a target with no terminfo files. Nearly every terminal takes the codes of "screen".
spare-terminal = -DSPARE_TERM='"screen"' -DSPARE_TERMINFO='"$(shell infocmp -0 -q -Q2 screen)"'
%/top/screen.o %/top/screen.c.tidy: user-cflags += $(spare-terminal)

# $(call lib,FOLDER...) lists those folders' sources.
lib = $(wildcard $(1:%=userspace/lib/%/*.c))

# "inspect --elf" knows profbuf's own part of a firmware by the names of these files.
library-files := $(sort $(notdir $(wildcard module/core/*.c module/ports/*/*.c)))
%/firmware_cost.o %/firmware_cost.c.tidy: user-cflags += -DLIBRARY_FILES='$(library-files:%="%",)'

lib-sources := $(call lib,*) module/core/encoder.c
cli-sources := $(wildcard userspace/cli/*.c userspace/cli/*/*.c)
tool-sources := $(lib-sources) $(cli-sources)

# The tool for a target lacks the files that need libelf, libdw or libarchive, and the collector.
# The linker drops the functions that would call them.
host-only := %/dwarf.c %/elf_open.c %/elf_parse.c %/elf_unpack.c %/elf_write.c %/log_files.c \
	userspace/lib/net/collector_%
target-lib-sources = $(filter-out $(host-only),$(call lib,$(target-layers))) module/core/encoder.c
target-layers := base format capture target net
target-cli := child data_files doctor/* main mark options reset run snapshot start status stop stream
target-sources = $(wildcard $(target-cli:%=userspace/cli/%.c)) $(target-lib-sources)

# TOP=n leaves "top", and with it ncurses, out of the tool for a target.
ifeq ($(TOP),n)
target-cflags += -DWITHOUT_TOP
else
target-packages += ncursesw
target-cli += top/*
target-layers += select profile
target-lib-sources += userspace/lib/analysis/totals.c userspace/lib/write/cells.c
endif

tool-objects := $(tool-sources:%.c=$(O)/%.o)
target-objects := $(target-sources:%.c=$(target-out)/%.o)
target-lib-objects := $(target-lib-sources:%.c=$(target-out)/%.o)

# Ends a compiler's command line. The list of headers is for the -include below, and holds
# however O is spelled next time.
list-headers = -MMD -MP -MT '$$(O)/$(@:$(O)/%=%)'
compile = $(CPPFLAGS) $(CFLAGS) $(list-headers) -c -o $@ $<
archive = rm -f $@; $(AR) qcs $@ $(filter %.o,$^)

$(O)/profbuf: $(cli-sources:%.c=$(O)/%.o) $(O)/userspace/lib.a
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(tool-libs)

$(O)/userspace/lib.a: $(lib-sources:%.c=$(O)/%.o) $(generated)/pprof.pb-c.o
	$(call step,AR) $(archive)

$(generated)/%.pb-c.c $(generated)/%.pb-c.h: userspace/lib/write/%.proto | libraries
	$(call step,PROTO,$<) protoc --proto_path=$(<D) --c_out=$(@D) $<

$(generated)/pprof.pb-c.o: $(generated)/pprof.pb-c.c
	$(call step,CC) $(CC) $(tool-cflags) $(compile)

$(O)/userspace/lib/write/pprof.o: $(generated)/pprof.pb-c.h

$(tool-objects): $(O)/%.o: %.c | libraries
	$(call step,CC) $(CC) $(tool-cflags) $(compile)

libraries:
	$(Q)$(PKG_CONFIG) --print-errors --short-errors --exists $(tool-packages) || { \
		echo "profbuf: the tool needs those libraries; on Debian, 'make deps' installs them" >&2; false; }
	$(Q)$(CC) $(CPPFLAGS) -Iinclude -Iuserspace -E userspace/lib/base/demangle.c >/dev/null || { \
		echo "profbuf: the tool needs libiberty; on Debian, 'make deps' installs it" >&2; false; }

$(O)/userspace/lib/write/html.o: $(wildcard userspace/lib/write/html*.css userspace/lib/write/html*.js)

# Static, so that it can be copied to a target that has none of its libraries. glibc
# warns of every name look-up in them, though it has the hosts file and DNS built in.
$(target-out)/profbuf: $(filter-out $(target-lib-objects),$(target-objects)) $(target-out)/lib.a
	$(call step,LD) $(TARGET_CC) $(CFLAGS) $(LDFLAGS) -static -Wl,--gc-sections -o $@ $^ \
		$(target-libs) 2>$@.log || { cat $@.log >&2; false; }

$(target-out)/lib.a: $(target-lib-objects)
	$(call step,AR) $(archive)

$(target-objects): $(target-out)/%.o: %.c
	$(call step,CC) $(TARGET_CC) $(target-cflags) $(compile)

# A change of TOP builds the table of commands again.
top-stamp := $(target-out)/top-$(if $(filter n,$(TOP)),n,y)
$(target-out)/userspace/cli/main.o $(target-out)/lib.a: $(top-stamp)
$(top-stamp):
	$(Q)mkdir -p $(@D) && rm -f $(@D)/top-? && touch $@

target-tool: $(target-out)/profbuf
.PHONY: libraries target-tool

-include $(tool-objects:.o=.d) $(target-objects:.o=.d)
