#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The one tool decodes every word size and byte order, for the target's own gcov and gprof.

# shellcheck source=selftests/ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=selftests/programs/core/lib.sh
. "$root/selftests/programs/core/lib.sh"

# decodes TRIPLET EMULATOR BITS ENDIAN
decodes() {
	local cross=$1-

	build_core -O0
	build_script core -finstrument-functions
	"$2" ./script calls 256 work 70000 mark one spread 1 arguments 1 dump quiet >capture
	profbuf extract --strict --elf script -o out capture
	expect_calls out leaf 70064
	expect_calls out integers 2
	readelf -h out/symbols.elf >header
	expect_match header "ELF$3"
	expect_match header "$4 endian"

	TEXT=1 "$2" ./script calls 256 work 70000 spread 1 arguments 1 dump quiet |
		profbuf extract --strict --elf script -o text
	diff -r out text
}

test_32_bit_little_endian() {
	decodes i686-linux-gnu qemu-i386 32 little
}

test_32_bit_big_endian() {
	decodes powerpc-linux-gnu qemu-ppc 32 big
}

test_64_bit_little_endian() {
	decodes x86_64-linux-gnu env 64 little
}

test_64_bit_big_endian() {
	decodes s390x-linux-gnu qemu-s390x 64 big
}

# Debian has no zlib or libelf for musl, so this borrows the static ones that it has.
# What they need for archives and compressed sections is left unresolved.
test_decoder_and_writers_with_musl() {
	local sources

	mapfile -t sources < <(printf '%s\n' "$root"/userspace/lib/{base,format,capture,select,profile}/*.c \
		"$root"/userspace/lib/write/{extract,gmon}.c \
		"$root"/userspace/cli/{options,input,extract}.c "$root/module/core/encoder.c" \
		"$root/selftests/programs/extract_alone.c" | grep -vE '/(json|elf_open|elf_unpack|dwarf|log_.*|locator)\.c$')
	mkdir headers
	ln -s /usr/include/{zlib.h,zconf.h,libelf.h,gelf.h,elfutils,jansson*.h,libiberty} headers
	musl-gcc -std=gnu11 -Wall -Wextra -Wno-{unused-parameter,missing-field-initializers} -Werror \
		-D_GNU_SOURCE -I"$root"/{include,module,userspace} \
		-isystem headers -static -ffunction-sections -Wl,--gc-sections -o extract "${sources[@]}" \
		"$(gcc -print-file-name=libelf.a)" "$(gcc -print-file-name=libz.a)" \
		"$(gcc -print-file-name=libiberty.a)" -Wl,--warn-unresolved-symbols 2>log || fail "$(cat log)"
	expect_exit 1 grep -E '^[^(]*\.o: in function' log

	decodes powerpc-linux-gnu qemu-ppc 32 big
	./extract --strict --elf script -o musl capture
	diff -r out musl
}

# Debian's libraries call functions that only glibc has, so those are left unresolved.
test_target_tool_with_musl() {
	local multiarch tool=$PWD/target/profbuf

	multiarch=$(gcc -print-multiarch)
	mkdir -p headers/openssl
	ln -s /usr/include/{asm-generic,"$multiarch"/asm,linux,event2,jansson*.h,z{conf,lib}.h} \
		/usr/include/{{n,}curses*.h,term.h,unctrl.h} headers
	ln -s /usr/include/{,"$multiarch"/}openssl/* headers/openssl
	make -s -C "$root" O="$PWD" target-tool TARGET_CC=musl-gcc CFLAGS=-O0 \
		CPPFLAGS="-isystem $PWD/headers" \
		LDFLAGS="-L/usr/lib/${multiarch/gnu/musl} -L/usr/lib/$multiarch -Wl,--warn-unresolved-symbols"
	expect_exit 1 grep -F "$PWD" "$tool.log"

	expect_exit 1 "$tool" stream --to /dev/absent
	expect_match stderr 'cannot stream to /dev/absent: No such file'
	expect_exit 2 "$tool" snapshot -o
	expect_match stderr ': -o needs a value'
}

run_tests "$@"
