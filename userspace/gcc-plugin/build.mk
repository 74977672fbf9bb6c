# SPDX-License-Identifier: GPL-2.0
#
# A build makes the plugin when it first needs it. "make plugin" does so ahead of time, in
# the folder where the fragments look first.
PLUGIN_FOR ?= $(or $(TARGET_CC),$(CC))

plugin:
	$(Q)said=$$(INTO=$(abspath $(O))/plugins userspace/gcc-plugin/find.sh '' $(PLUGIN_FOR)) || \
		{ echo "profbuf: cannot build the plugin: $$said" >&2; exit 1; }

.PHONY: plugin
