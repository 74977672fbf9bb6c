#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# find.sh FOLDER COMPILER...: prints the path of the plugin for that compiler. It looks in
# FOLDER and then in the user's cache, and builds the plugin there if neither has it.
# Where no plugin can be had, it prints the reason instead, and exits with 1.
#
# With INTO set, it builds in that folder. HOSTCXX names the host's C++ compiler.

source=$(dirname "$0")
include=$source/../../include/profbuf
shipped=$1
shift
cxx=${HOSTCXX:-g++}

give_up() {
	echo "$*"
	exit 1
}

version=$("$@" -dumpfullversion 2>/dev/null) || give_up "$* is not GCC"
machine=$("$@" -dumpmachine)
headers=$("$@" -print-file-name=plugin)/include
major=${version%%.*}
oldest=$(sed -n 's/^#define PROFBUF_GCC_OLDEST //p' "$include/gcc.h")
[ "$major" -ge "$oldest" ] || give_up "$* is GCC $version; use GCC $oldest or later"

if [ ! -e "$headers/gcc-plugin.h" ]; then
	case $("$@" -print-prog-name=cc1) in
	/usr/lib*/gcc-cross/*) package=gcc-$major-plugin-dev-$machine ;;
	*) package="gcc-$major-plugin-dev (gcc-plugin-devel on Fedora)" ;;
	esac
	give_up "$* has no headers for plugins; install $package"
fi

# A plugin serves one build of GCC, and a package's update can keep the version.
sum=$(cat "$headers/plugin-version.h" "$source"/*.cc "$source"/*.h "$include/format.h" "$include/notes.h" | cksum)
name=$machine-$version-${sum%% *}/profbuf.so
plugin=${INTO:-${XDG_CACHE_HOME:-$HOME/.cache}/profbuf/plugins}/$name
[ ! -e "$shipped/$name" ] || plugin=$shipped/$name

# All sources are compiled as one unit, so that GCC's headers are read once. The rename
# keeps a parallel make from loading a plugin that is half written.
build() {
	[ ! -e "$plugin" ] || return 0
	set --
	for file in "$source"/*.cc; do
		set -- "$@" -include "$file"
	done
	$cxx -std=gnu++14 -fno-rtti -O1 -shared -fPIC -isystem "$headers" "$@" -o "$plugin.$$" \
		-x c++ /dev/null 2>"$plugin.log" && mv "$plugin.$$" "$plugin" && rm "$plugin.log"
}

if [ ! -e "$plugin" ]; then
	command -v "${cxx%% *}" >/dev/null || give_up "there is no $cxx to build it with; install g++"
	mkdir -p "${plugin%/*}" 2>/dev/null || give_up "${plugin%/*} cannot be made; set XDG_CACHE_HOME"
	# The lock only saves work, so a system without flock does without.
	(
		flock 9 2>/dev/null
		build
	) 9<"${plugin%/*}" || give_up "it did not build; install libgmp-dev, or see $plugin.log"
fi
echo "$plugin"
