#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The RAM and flash that coverage adds to the kernel's zlib and LZ4 on a Cortex-M4 at -Os,
# with the plugin's two kinds of counter and with GCC's own.

# shellcheck source=selftests/bench/lib.sh
. selftests/bench/lib.sh

source=$("$top/selftests/scripts/fetch-kernel.sh" default source)
plugin=$("$top/userspace/gcc-plugin/find.sh" "$build/plugins" arm-none-eabi-gcc) || die "$plugin"

coverage=(-ftest-coverage -fprofile-abs-path -fprofile-info-section=profbuf_objects)
# As module/firmware/profbuf.mk gives them where there is no plugin.
own=(-fprofile-arcs -fprofile-update=prefer-atomic -fno-tree-loop-im -fno-early-inlining -fno-thread-jumps)

# weigh SIDE FLAG...: records what @files take as SIDE-ram and SIDE-flash
weigh() {
	local text data bss

	mkdir "$1"
	(cd "$1" && arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -Os -ffreestanding -ffunction-sections \
		-DCONFIG_HAVE_EFFICIENT_UNALIGNED_ACCESS -D__LITTLE_ENDIAN \
		-I../empty -I"$source/include" -include "$bench/programs/kernel.h" "${@:2}" -c "${files[@]}")
	read -r text data bss _ < <(arm-none-eabi-size -t "$1"/*.o | tail -n 1)
	record "$1-ram" $((data + bss))
	record "$1-flash" $((text + data))
}

# row LIBRARY
row() {
	local side

	weigh "$1-plain"
	weigh "$1-gcc" "${coverage[@]}" "${own[@]}"
	weigh "$1-narrow" "${coverage[@]}" -fplugin="$plugin" -fplugin-arg-profbuf-count=narrow
	weigh "$1-hits" "${coverage[@]}" -fplugin="$plugin" -fplugin-arg-profbuf-count=hits
	for side in "$1"-{gcc,narrow,hits}; do
		derive "$side-more-ram" 'a - b' "$side-ram" "$1-plain-ram"
		derive "$side-more-flash" 'a - b' "$side-flash" "$1-plain-flash"
	done
	compare "RAM for counting $1 on Cortex-M4" native bytes "$1-narrow-more-ram" "GCC's counters" \
		"$1-gcc-more-ram" "at most 1"
	compare "Flash for counting $1" native bytes "$1-narrow-more-flash" "GCC's counters" \
		"$1-gcc-more-flash" ""
	compare "RAM for HITS in $1" native bytes "$1-hits-more-ram" "GCC's counters" \
		"$1-gcc-more-ram" "at most 0.125"
	compare "Flash for HITS in $1" native bytes "$1-hits-more-flash" "GCC's counters" \
		"$1-gcc-more-flash" "at most 0.5"
}

cd "$work"
mkdir -p empty/{asm,linux}
touch empty/{asm,linux}/unaligned.h empty/linux/{bitops,bitrev,export,init,kernel,module,string,types}.h
# The cross compiler need have no C library.
printf '#define %s\n' 'abort __builtin_trap' '__always_inline inline __attribute__((always_inline))' \
	>empty/stdlib.h
printf '#define %s __builtin_%s\n' {memcpy,memmove,memset}{,} >empty/string.h

files=("$source"/lib/zlib_deflate/def{late,tree}.c "$source"/lib/zlib_inflate/inf{fast,late,trees}.c)
row zlib
files=("$source"/lib/lz4/lz4_{,de}compress.c)
row LZ4
