#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Debug information in each of its usual forms and places gives what the linker's own output does.

# shellcheck source=selftests/ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=selftests/programs/export/lib.sh
. "$root/selftests/programs/export/lib.sh"

flags=(-I"$root"/{include,module/core,module/ports/hosted})

# program [FLAG...]: builds ./timed, and runs it
program() {
	gcc "${flags[@]}" -DPROFBUF_SCOPES -O2 -g -finstrument-functions "$@" \
		-c "$root/selftests/programs/export/timed.c"
	gcc -pthread -Wl,--build-id -o timed timed.o "$shared"/core/*.o
	./timed >timed.pbuf
}

setup() {
	mkdir core
	(cd core && gcc "${flags[@]}" -c "$root"/module/{core,ports/hosted}/*.c)
	program
	make -s -C "$root/Documentation/samples/firmware" O="$PWD/arm" run >arm.log
	arm-none-eabi-objcopy --only-keep-debug arm/firmware.elf firmware.debug
	arm-none-eabi-objcopy --strip-all --add-gnu-debuglink=firmware.debug arm/firmware.elf stripped.elf
}

# places ELF CAPTURE [OPTION...]: each function, arc and sample with its source
places() {
	profbuf export --format json --elf "$1" "${@:2}" | jq '.functions, .arcs, .samples'
}

# expect_firmware ELF [OPTION...]
expect_firmware() {
	places "$shared/arm/firmware.elf" "$shared/arm.log" >expected
	expect_match expected 'app/radio.c'
	places "$1" "$shared/arm.log" "${@:2}" | diff expected -
}

expect_program() {
	places "$shared/timed" "$shared/timed.pbuf" >expected
	expect_match expected 'export/timed.c'
	places "$1" "$shared/timed.pbuf" --strict | diff expected -
}

test_debug_link_beside_the_file_or_in_a_folder() {
	expect_firmware "$shared/stripped.elf" --strict
	profbuf extract --strict --elf "$shared/arm/firmware.elf" -o whole "$shared/arm.log"
	mkdir .debug
	cp "$shared/firmware.debug" .debug
	cp "$shared/stripped.elf" .
	expect_firmware stripped.elf --strict
	profbuf extract --strict --elf stripped.elf -o out "$shared/arm.log"
	diff -r whole out
	profbuf inspect --elf stripped.elf
}

test_debug_file_of_another_build_is_not_used() {
	cp "$shared"/{stripped.elf,firmware.debug} .
	echo >>firmware.debug
	expect_exit 1 profbuf report --elf stripped.elf "$shared/arm.log"
	expect_match stderr 'no firmware.debug from the same build'

	# With no link and no id, a name alone proves nothing.
	arm-none-eabi-strip -o bare "$shared/arm/firmware.elf"
	mv firmware.debug bare.debug
	expect_exit 1 profbuf report --elf bare "$shared/arm.log"
	expect_match stderr 'it has no symbols'
}

test_debug_file_alone() {
	objcopy --only-keep-debug "$shared/timed" timed.debug
	expect_program timed.debug

	expect_firmware "$shared/firmware.debug" 2>stderr
	expect_match stderr 'warning: .*nothing shows that it fits'
	expect_exit 1 profbuf inspect --elf "$shared/firmware.debug"
	expect_match stderr 'only a debug file'
}

test_debug_file_is_known_by_its_build_id() {
	objcopy --only-keep-debug "$shared/timed" bare.debug
	strip -o bare "$shared/timed"
	expect_program bare
}

test_no_server_is_asked() {
	local id

	id=$(profbuf inspect --json "$shared/timed.pbuf" | jq -r '.images[0].build_id')
	mkdir -p "server/buildid/$id"
	cp "$shared/timed" "server/buildid/$id/debuginfo"
	strip -o bare "$shared/timed"
	DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/cache \
		expect_exit 1 profbuf report --elf bare "$shared/timed.pbuf"
	expect_match stderr 'it has no symbols'
}

test_compressed_sections() {
	local form

	for form in zlib zlib-gnu zstd; do
		objcopy --compress-debug-sections="$form" "$shared/timed" packed
		expect_program packed
	done
	arm-none-eabi-objcopy --compress-debug-sections=zlib "$shared/arm/firmware.elf" packed
	expect_firmware packed --strict
}

test_compressed_files() {
	local tool

	for tool in gzip 'xz -0' zstd; do
		$tool <"$shared/arm/firmware.elf" >packed
		expect_firmware packed --strict
		truncate -s -100 packed
		expect_exit 1 profbuf inspect --elf packed
		expect_match stderr 'cut short'
	done
	head -c 80M /dev/zero | zstd >packed
	expect_exit 1 profbuf inspect --elf packed
	expect_match stderr 'expands past the limit'
}

test_split_dwarf() {
	local version

	for version in 4 5; do
		program -gdwarf-$version
		places timed timed.pbuf | jq 'map(.source) | sort' >expected
		program -gdwarf-$version -gsplit-dwarf
		places timed timed.pbuf --strict | jq 'map(.source) | sort' | diff expected -
	done
	rm timed.dwo
	expect_exit 3 profbuf export --format json --strict --elf timed timed.pbuf
	expect_match stderr 'keeps DWARF in timed.dwo'
}

test_dwz() {
	mkdir lib
	cp "$shared/timed" lib/one
	cp "$shared/timed" lib/other
	dwz -m common -M ../common lib/one lib/other
	expect_program lib/one
	objcopy --only-keep-debug lib/one lib/one.debug
	strip -o lib/one "$shared/timed"
	objcopy --add-gnu-debuglink=lib/one.debug lib/one
	expect_program lib/one
	rm common
	expect_exit 3 profbuf export --format json --strict --elf lib/one "$shared/timed.pbuf"
	expect_match stderr 'keeps DWARF in ../common'
}

run_tests "$@"
