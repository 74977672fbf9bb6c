#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Programs and firmware that Clang instruments, judged by compiler-rt and llvm-cov.
# $CLANG_SUFFIX, such as -19, chooses another release.

# shellcheck source=selftests/firmware/lib.sh
. "$(dirname "$0")/../firmware/lib.sh"

clang=clang${CLANG_SUFFIX-}
llvm_cov=llvm-cov${CLANG_SUFFIX-}
firmware=$root/selftests/firmware/clang

setup() {
	make -s -f "$root/module/firmware/profbuf.mk" CC="$clang" CFLAGS='-Wall -Wextra -Werror' \
		PROFBUF_OUT=. ./libprofbuf.a
	"$clang" -c -I"$root/include" "$root/selftests/programs/dump_at_exit.c"
}

# build FLAG...: ./program, which prints its capture
build() {
	cp "$root"/selftests/programs/sieve/* .
	"$clang" "$@" --coverage -include "$root/module/clang.h" -c main.c sieve.c limit.c
	"$clang" -Wl,--build-id -o program {main,sieve,limit}.o "$shared"/{dump_at_exit.o,libprofbuf.a}
}

# hits FOLDER OBJECT TEXT: how often the source line with that text ran
hits() {
	find "$1" -name "$2.gcda" -exec "$llvm_cov" gcov -t {} + |
		awk -v text="$3" 'index($0, text) { print $1 + 0 }'
}

# same_as_compiler_rt FLAG...
same_as_compiler_rt() {
	local name

	build "$@"
	./program | profbuf extract --strict -o out
	expect_equal "the primes" "$(hits out sieve 'primes++')" 1229

	"$clang" "$@" --coverage -c main.c sieve.c limit.c
	"$clang" --coverage -o reference {main,sieve,limit}.o
	./reference
	expect_equal "the files" "$(cd "out/gcda$PWD" && echo *.gcda)" "$(echo *.gcda)"
	for name in *.gcda; do
		cmp "$name" "out/gcda$PWD/$name"
	done
}

test_same_as_compiler_rt() {
	same_as_compiler_rt -O2
}

test_same_as_compiler_rt_in_the_format_of_gcc_11() {
	same_as_compiler_rt -O0 -Xclang -coverage-version='B11*'
}

test_lcov_reads_the_output_and_a_stale_gcno_is_named() {
	build
	./program >capture
	profbuf extract --strict -o out capture
	printf '#!/bin/sh\nexec %s gcov "$@"\n' "$llvm_cov" >llvm-gcov
	chmod +x llvm-gcov
	lcov -q -c -d out/gcda -b . --gcov-tool "$PWD/llvm-gcov" -o cov.info
	expect_match cov.info "^SF:$PWD/sieve.c$"
	expect_match cov.info "^DA:$(grep -n 'primes++' sieve.c | cut -d : -f 1),1229$"
	profbuf inspect --objects capture >facts
	expect_match facts 'sieve.gcda: Clang, in the format of GCC [0-9]'

	echo 'int sign(int x) { return x < 0 ? -x : 1; }' >>sieve.c
	"$clang" --coverage -c sieve.c
	expect_exit 3 profbuf extract -o out capture
	expect_match stderr 'sieve.gcno is from another build'
}

# build_script: ./script, which works, marks and dumps as its arguments say
build_script() {
	local programs=$root/selftests/programs/core

	"$clang" -c -I"$root/include" "$programs"/{script,arguments}.c
	"$clang" --coverage -fprofile-update=atomic -include "$root/module/clang.h" -c "$programs/work.c"
	"$clang" -pthread -Wl,--build-id -o script {script,arguments,work}.o "$shared/libprofbuf.a"
}

# expect_leaves STATUS COUNT ARGUMENT...: of extract, which names the functions if it is 3
expect_leaves() {
	expect_exit "$1" profbuf extract -o out "${@:3}"
	[ "$1" = 0 ] || expect_match stderr 'work.gcda: only the last proven counts of leaf, work$'
	expect_equal "the calls" "$(hits out work '	leaf();')" "$2"
}

test_a_dump_that_nothing_proves_gives_zeros() {
	build_script
	./script work 5 dump running >capture
	expect_leaves 3 0 capture
	for command in report check; do
		expect_exit 3 profbuf $command capture
		expect_match stderr 'only the last proven counts of leaf, work$'
	done
	profbuf merge -o merged capture
	expect_leaves 0 5 --strict --quiescent merged
	./script dump running >capture
	expect_leaves 0 0 --strict capture
}

test_the_last_proven_dump_stands_in_even_after_a_merge() {
	build_script
	for id in 0 7; do
		ID=$id TEXT=1 ./script work 1 mark one work 2 dump quiet work 4 dump running >capture
		expect_leaves 3 3 capture
		profbuf merge -o merged capture
		expect_leaves 3 3 merged
		expect_leaves 0 7 --quiescent merged
	done
	./script work 1 dump quiet work 2 dump running >capture
	expect_leaves 3 1 capture
	./script work 1 mark one work 2 dump running >capture
	expect_leaves 3 1 capture
	expect_leaves 0 1 --strict --label one capture
}

test_a_busy_mark_spoils_two_intervals_and_not_the_totals() {
	build_script
	./script threads 1 mark after work 3 mark later >capture 2>signals
	expect_leaves 0 $((400003 + $(<signals))) --strict capture
	expect_leaves 0 3 --strict --label later capture
	expect_exit 3 profbuf extract -o out --label busy --label after capture
	expect_equal "the calls" "$(hits out work '	leaf();')" 0
}

test_the_build_says_that_there_is_no_plugin() {
	expect_exit 0 make -s -f "$firmware/Makefile" CC="$clang"
	expect_equal "what it says" "$(grep profbuf: stderr)" \
		"profbuf: counts will be held back while a task may be in their function, for lack of the GCC plugin: $clang is not GCC"
}

# exact_on MACHINE: QEMU fails unless a pulled export is refused
exact_on() {
	run_semihosted "$1"
	profbuf extract --strict -o out log
	profbuf check log --build-dir .
	expect_equal "all thirds" "$(hits out 'steps*' 'thirds++')" 30007
	expect_equal "all others" "$(hits out 'steps*' 'others++')" 62000
	profbuf extract --strict --label race -o race log
	expect_equal "the race's thirds" "$(hits race 'steps*' 'thirds++')" 30000
}

test_make_on_cortex_m3() {
	make -s -f "$firmware/Makefile" CC="$clang"
	exact_on mps2-an385

	head -c 16K /dev/zero >ram
	expect_exit 1 profbuf extract --elf firmware.elf --memory ram@0x20000000 -o dumped
	expect_match stderr 'is from Clang, .*call profbuf_dump'
	expect_exit 2 make -f "$firmware/Makefile" CC="$clang" PROFBUF_CALLS=y
	expect_match stderr 'calls in firmware need GCC'
}

test_cmake_on_cortex_m0() {
	cmake -S "$firmware" -B . -DCMAKE_C_COMPILER="$clang"
	make -s
	exact_on microbit
}

run_tests "$@"
