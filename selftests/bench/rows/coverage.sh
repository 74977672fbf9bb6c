#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The kernel's LZ4 and zlib with the counters of "profbuf build --coverage", with those of
# the kernel's own gcov, and with none. Its gcov's are plain in Linux 6, and atomic in 7.

# shellcheck source=selftests/bench/native.sh
. selftests/bench/native.sh

source=$("$top/selftests/scripts/fetch-kernel.sh" default source)
plugin=$("$top/userspace/gcc-plugin/find.sh" "" gcc)

# The kernel's own, as far as they change the code.
kernel_flags=(-mgeneral-regs-only -mno-red-zone -fno-strict-aliasing -fno-strict-overflow
	-fno-delete-null-pointer-checks -falign-jumps=1 -falign-loops=1 -DCONFIG_64BIT
	-DCONFIG_HAVE_EFFICIENT_UNALIGNED_ACCESS -include "$programs/kernel.h")
gcov_flags=(--coverage -fno-tree-loop-im -fprofile-info-section=profbuf_objects)
own_flags=(-ftest-coverage -fprofile-info-section=profbuf_objects -fplugin="$plugin")

# build_side SIDE FLAG...
build_side() {
	mkdir "$library-$1"
	(cd "$library-$1" && compile "${kernel_flags[@]}" "${headers[@]}" "${@:2}" -c "${files[@]}")
	link_program "$library-$1/program" "$library-$1"/*.o "$library.o" core/*.o
}

# run_side LIBRARY-SIDE-THREADS
run_side() {
	"${1%-*}/program" "${1##*-}" "$blocks" "${1%-*}/capture" <text
}

# lines SIDE: gcov's counts of its last run
lines() {
	profbuf extract --strict --in-place "$library-$1/capture" 2>log || die "$(cat log)"
	gcov --stdout "$library-$1"/*.gcda | grep -v ' 0:'
}

# row LIBRARY BLOCKS TARGET FLAG...: @files are the library's sources.
row() {
	local library=$1 blocks=$2 side sides=("$1"-{gcov6,gcov7,ours}-1 "$1"-{plain,gcov6,gcov7,ours}-2)

	compile "${headers[@]}" "${@:4}" -c -o "$library.o" "$programs/codec.c"
	build_side plain "${@:4}"
	build_side gcov6 "${@:4}" "${gcov_flags[@]}"
	build_side gcov7 "${@:4}" "${gcov_flags[@]}" -fprofile-update=atomic
	build_side atomic "${@:4}" "${own_flags[@]}" -fplugin-arg-profbuf-count=atomic
	build_side ours "${@:4}" "${own_flags[@]}" -fplugin-arg-profbuf-count=per-cpu

	measure 300 run_side "${sides[@]}"
	pool "${sides[@]}"
	run_side "$library-atomic-2" >/dev/null
	lines atomic >expected
	lines ours | cmp expected - >&2 || die "per-CPU counters differ from atomic ones"

	compare "Coverage of $1, 2 threads" native ms "$library-ours-2" "no counters" "$library-plain-2" "$3"
	for side in 7 6; do
		compare "Coverage of $1, 2 threads" native ms "$library-ours-2" \
			"gcov of Linux $side" "$library-gcov$side-2" "at least 2.2"
		compare "Coverage of $1, 1 thread" native ms "$library-ours-1" \
			"gcov of Linux $side" "$library-gcov$side-1" "at most 1"
	done
}

mkdir -p empty/{asm,linux}
touch empty/asm/unaligned.h empty/linux/{bitops,bitrev,init,kernel,module,string,types}.h
headers=(-I"$work/empty" -I"$source/include")
cat "$source"/fs/fat/*.[ch] "$source/scripts/checkpatch.pl" "$source"/lib/{lz4,zlib_*}/*.[ch] >text
build_mains

files=("$source"/lib/lz4/lz4_{,de}compress.c)
row LZ4 64 "at most 1.10" -O3
files=("$source"/lib/zlib_deflate/def{late,tree}.c "$source"/lib/zlib_inflate/inf{fast,late,trees}.c)
row zlib 4 "at most 1.15" -DWITH_ZLIB
