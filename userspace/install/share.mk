# SPDX-License-Identifier: GPL-2.0
#
# The Makefile of an installation's share/profbuf:
#
#	make module KDIR=... [O=DIR]	profbuf.ko, in O/kernel/RELEASE
#	make install-module KDIR=...	that, among the kernel's modules
#	make plugin PLUGIN_FOR=gcc-13	the GCC plugin, for all users

.DEFAULT_GOAL := module
include module/build.mk
include userspace/gcc-plugin/build.mk
