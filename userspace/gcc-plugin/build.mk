# SPDX-License-Identifier: GPL-2.0
# A plugin serves one build of GCC. module/kbuild/profbuf.mk looks for it by this name.
PLUGIN_FOR ?= $(or $(TARGET_CC),$(CC))
plugin-name = $(shell $(PLUGIN_FOR) -dumpmachine)-$(shell $(PLUGIN_FOR) -dumpfullversion)

plugin-sources := $(wildcard userspace/gcc-plugin/*.cc)
plugin-headers = $(shell $(PLUGIN_FOR) -print-file-name=plugin 2>/dev/null)/include
plugin-cxxflags = -std=gnu++14 -fno-rtti -Wall -Wextra -isystem $(plugin-headers)

# Why it cannot be built, or nothing.
plugin-obstacle = $(strip $(or \
	$(if $(findstring Free Software,$(shell $(PLUGIN_FOR) --version 2>/dev/null)),, \
		$(PLUGIN_FOR) is not GCC; name one with PLUGIN_FOR), \
	$(if $(wildcard $(plugin-headers)/gcc-plugin.h),, \
		$(PLUGIN_FOR) has no headers for plugins; on Debian install \
		gcc-$(shell $(PLUGIN_FOR) -dumpversion)-plugin-dev), \
	$(if $(shell command -v $(CXX)),,there is no $(CXX); install it or set CXX)))

plugin:
	$(if $(plugin-obstacle),$(error profbuf: cannot build the plugin: $(plugin-obstacle)))
	+$(Q)$(MAKE) -s $(O)/plugins/$(plugin-name)/profbuf.so

plugin-if-possible:
	+$(Q)$(if $(plugin-obstacle), \
		echo "Left out the plugin that --per-cpu needs: $(plugin-obstacle).",$(MAKE) plugin)

# A package's update keeps the version, and its files can be older than the plugin.
$(O)/plugins/%/built-for: plugin-check
	$(Q)mkdir -p $(@D); cmp -s $(plugin-headers)/plugin-version.h $@ || \
		cp $(plugin-headers)/plugin-version.h $@

$(O)/plugins/%/profbuf.so: $(plugin-sources) userspace/gcc-plugin/plugin.h $(O)/plugins/%/built-for
	$(call step,CXX) $(CXX) $(plugin-cxxflags) $(CPPFLAGS) $(LDFLAGS) -O1 -shared -fPIC -o $@ $(plugin-sources)

.PRECIOUS: $(O)/plugins/%/built-for
.PHONY: plugin plugin-if-possible plugin-check
