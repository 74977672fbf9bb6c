# SPDX-License-Identifier: GPL-2.0
#
# Builds profbuf.ko against KDIR, in a checkout or an installation. It also defines the
# helpers "step" and "kbuild", which the other makefiles use.
O ?= build

ifeq ($(origin KDIR),undefined)
KDIR := $(wildcard /lib/modules/$(shell uname -r)/build)
endif
# A shell leaves the tilde in KDIR=~/linux alone unless it is bash.
kdir := $(abspath $(or $(wildcard $(KDIR)),$(KDIR)))
release := $(if $(kdir),$(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' \
	$(kdir)/include/generated/utsrelease.h 2>/dev/null))
built-in := $(if $(kdir),$(shell grep -sx CONFIG_PROFBUF=y $(kdir)/include/config/auto.conf))
kernel-out := $(O)/kernel/$(release)
# Modules need their kernel's compiler. CC= or LLVM= on the command line reaches Kbuild itself.
kernel-cc := $(if $(LLVM)$(findstring command,$(origin CC)),,$(if $(kdir),$(shell \
	grep -qsx CONFIG_CC_IS_CLANG=y $(kdir)/include/config/auto.conf && echo CC=clang)))

MAKEFLAGS += --no-builtin-rules --no-print-directory
# Keep O= from Kbuild, which has its own meaning for it. Other makes get it from the environment.
MAKEOVERRIDES := $(filter-out O=% O:=%,$(MAKEOVERRIDES))
.DELETE_ON_ERROR:

# $(call step,TAG[,NAME]) begins a recipe: it prints a short line and makes the folder.
ifeq ($(V),1)
step = mkdir -p $(@D);
else
Q := @
step = @printf '  %-7s %s\n' '$1' '$(or $2,$@)'; mkdir -p $(@D);
endif

# $(call kbuild,FOLDER,SOURCES[,ARGUMENTS]) builds modules against KDIR. Kbuild
# writes beside its sources, so it gets a FOLDER of links to them. The lock is for
# guests that start at once.
define kbuild
$(if $(release),,$(error KDIR='$(KDIR)' holds no configured kernel headers; \
	install them, or point KDIR at them))
+$(Q)mkdir -p $1 && exec 9>$1/.lock && flock 9 && \
	find $1 -xtype l -delete && cp -Rsf $(abspath $2) $1 && \
	$(MAKE) -C $(kdir) M=$(abspath $1) $(kernel-cc) $3 modules
endef

module-sources := Kbuild include module

$(O)/profbuf.ko: module
	$(Q)cmp -s $(kernel-out)/profbuf.ko $@ || cp $(kernel-out)/profbuf.ko $@

module:
ifeq ($(built-in),)
	$(call kbuild,$(kernel-out),$(module-sources))
else
	@echo "The kernel in $(kdir) has profbuf built in, and needs no profbuf.ko."
endif

install-module: module
	+$(Q)$(MAKE) -C $(kdir) M=$(abspath $(kernel-out)) INSTALL_MOD_PATH="$(DESTDIR)" modules_install
	$(Q)$(if $(DESTDIR),:,depmod $(release))

.PHONY: module install-module
