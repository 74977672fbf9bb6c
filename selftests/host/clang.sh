#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Programs and firmware that Clang instruments, judged by compiler-rt and llvm-cov.
# $CLANG_SUFFIX, such as -19, chooses another release.

# shellcheck source=selftests/ktap.sh
. "$(dirname "$0")/../ktap.sh"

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

# exact_on MACHINE: QEMU fails unless a pulled export is refused
exact_on() {
	timeout 120 qemu-system-arm -M "$1" -accel tcg -icount shift=5,sleep=off -nodefaults \
		-display none -chardev file,id=log,path=log -semihosting-config enable=on,chardev=log \
		-kernel firmware.elf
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
