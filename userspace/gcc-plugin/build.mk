# SPDX-License-Identifier: GPL-2.0
# A plugin serves one build of GCC. module/kbuild/profbuf.mk looks for it by this name.
PLUGIN_FOR ?= $(TARGET_CC)

plugin-sources := $(wildcard userspace/gcc-plugin/*.cc)
plugin-cxxflags = -std=gnu++14 -fno-rtti -Wall -Werror \
	-isystem $(shell $(PLUGIN_FOR) -print-file-name=plugin)/include

plugin:
	$(Q)test -e "$$($(PLUGIN_FOR) -print-file-name=plugin)/include/gcc-plugin.h" || { \
		echo "profbuf: $(PLUGIN_FOR) has no headers for plugins; on Debian, install" \
			"gcc-$$($(PLUGIN_FOR) -dumpversion)-plugin-dev" >&2; exit 1; }
	+$(Q)$(MAKE) -s $(O)/plugins/$$($(PLUGIN_FOR) -dumpmachine)-$$($(PLUGIN_FOR) -dumpfullversion)/profbuf.so

$(O)/plugins/%/profbuf.so: $(plugin-sources) userspace/gcc-plugin/plugin.h
	$(call step,CXX) $(CXX) $(plugin-cxxflags) -O1 -shared -fPIC -o $@ $(plugin-sources)

.PHONY: plugin
