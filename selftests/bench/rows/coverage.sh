#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The kernel's LZ4 and zlib on two threads, with per-CPU, atomic and no counters.

# shellcheck source=selftests/bench/native.sh
. selftests/bench/native.sh

source=$("$top/selftests/scripts/fetch-kernel.sh" default source)
plugin=$build/plugins/$(gcc -dumpmachine)-$(gcc -dumpfullversion)/profbuf.so

# The kernel's own, as far as they change the code.
kernel_flags=(-mgeneral-regs-only -mno-red-zone -fno-strict-aliasing -fno-strict-overflow
	-fno-delete-null-pointer-checks -falign-jumps=1 -falign-loops=1 -DCONFIG_64BIT
	-DCONFIG_HAVE_EFFICIENT_UNALIGNED_ACCESS -include "$programs/kernel.h")
# The seed gives both kinds of counter one stamp, so that their files can be compared.
coverage_flags=(--coverage -fprofile-update=atomic -fno-tree-loop-im -frandom-seed=1
	-fprofile-info-section=profbuf_objects)

# build_side SIDE FLAG...
build_side() {
	mkdir "$library-$1"
	(cd "$library-$1" && compile "${kernel_flags[@]}" "${headers[@]}" "${@:2}" -c "${files[@]}")
	link_program "$library-$1/program" "$library-$1"/*.o "$library.o" core/*.o
}

# Atomic counters are exact, so each run's per-CPU ones have to give the same files.
run_side() {
	local file

	"$1/program" 2 "$blocks" capture <text
	[[ $1 != *-plain ]] || return 0
	rm -f "$1"/*.gcda
	profbuf extract --strict --in-place capture 2>log || die "$(cat log)"
	[[ $1 == *-percpu ]] || return 0
	for file in "$library"-atomic/*.gcda; do
		cmp "$file" "$1/${file#*/}" >&2 || die "per-CPU counters differ from atomic ones"
	done
}

# row LIBRARY BLOCKS TARGET FLAG...: @files are the library's sources.
row() {
	local library=$1 blocks=$2 title="Coverage of $1, 2 threads"

	compile "${headers[@]}" "${@:4}" -c -o "$library.o" "$programs/codec.c"
	build_side plain "${@:4}"
	build_side atomic "${@:4}" "${coverage_flags[@]}"
	build_side percpu "${@:4}" "${coverage_flags[@]}" -fplugin="$plugin" -fplugin-arg-profbuf-percpu
	measure 11 run_side "$library"-{plain,atomic,percpu}
	compare "$title" native ms "$library-percpu" "atomic counters" "$library-atomic" "at least 2"
	compare "$title" native ms "$library-percpu" "no counters" "$library-plain" "$3"
}

mkdir -p empty/{asm,linux}
touch empty/asm/unaligned.h empty/linux/{bitops,bitrev,init,kernel,module,string,types}.h
headers=(-I"$work/empty" -I"$source/include")
cat "$source"/fs/fat/*.[ch] "$source/scripts/checkpatch.pl" "$source"/lib/{lz4,zlib_*}/*.[ch] >text
build_mains

files=("$source"/lib/lz4/lz4_{,de}compress.c)
row LZ4 512 "at most 1.10" -O3
files=("$source"/lib/zlib_deflate/def{late,tree}.c "$source"/lib/zlib_inflate/inf{fast,late,trees}.c)
row zlib 48 "" -DWITH_ZLIB
