#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "profbuf build" on the module of a third party, and the ways around the wrapper.

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"

# build_vendor FOLDER WORD...: the words are a command that runs make
build_vendor() {
	[ -d "$1" ] || cp -r "$root/selftests/modules/vendor" "$1"
	MAKEFLAGS='' KCFLAGS=-DFROM_KCFLAGS "${@:2}" -j2 -C "$KDIR" M="$PWD/$1" PBTEST="$pbtest_plain" \
		modules 2>&1 | tee -a build.log
}

in_guest() {
	for way in chosen printed fragment old; do
		profbuf reset
		insmod $way.ko
		rmmod vendor
		keep $way
	done
	insmod wrapped.ko
	keep edited
}

setup() {
	local flags files=()

	build_vendor wrapped profbuf build --coverage -- make
	cp -r wrapped old
	sed -i 's/part_one();/&\n\t&/; /part_two();/d' wrapped/main.c
	sed -i 's/ part_two.o//' wrapped/Makefile
	build_vendor wrapped profbuf build --coverage -- make

	build_vendor chosen profbuf build --coverage --include '*part_*' --exclude '*_two.c' -- make

	cp -r "$root/selftests/modules/vendor" printed
	echo 'obj-m += idle-one.o' >>printed/Makefile
	printf '%s\n' '#include <linux/module.h>' 'static int idle_init(void) { return 0; }' \
		'module_init(idle_init);' 'MODULE_DESCRIPTION("idle");' 'MODULE_LICENSE("GPL");' >printed/idle-one.c
	flags=$(profbuf build --coverage --print-flags)
	eval "build_vendor printed make $flags"
	cp wrapped/part_two.gcno printed/left_over.gcno

	cp -r "$root/selftests/modules/vendor" fragment
	printf '%s\n' "PROFBUF_COVERAGE := y" "include $root/module/kbuild/profbuf.mk" >>fragment/Makefile
	build_vendor fragment make

	for way in wrapped old chosen printed fragment; do
		cp $way/vendor.ko $way.ko
		files+=(--file "$way.ko")
	done
	boot --module "$pbtest_plain/pbtest.ko" "${files[@]}"
}

expect_objects() {
	expect_equal "the list of .gcda files" \
		"$(find out -name '*.gcda' -printf '%f\n' | sort | paste -sd ' ')" "$*"
}

expect_whole_module() {
	expect_objects main.gcda part_one.gcda part_two.gcda
	expect_hits "part one" 1 part_one
	expect_hits "part two" 1 part_two
}

# The module does not build without its own flags and symbols.
test_wrapper_keeps_the_modules_own_flags() {
	extract old --build-dir "$shared/old"
	expect_whole_module
}

test_a_module_that_was_never_loaded_counts_as_missed() {
	expect_exit 0 profbuf report --json "$shared/printed.pbuf"
	expect_equal "the images, and their functions that never ran" \
		"$(jq -c '[.coverage.images[] | [.name, .files[].missed.functions[]]]' stdout)" \
		'[["idle_one","idle_init"],["vendor"]]'
	expect_exit 0 profbuf report --json --image vendor "$shared/printed.pbuf"
	expect_no_match stdout idle
}

test_no_warning_from_objtool_or_modpost() {
	expect_match "$shared/build.log" "LD \[M\]"
	expect_no_match "$shared/build.log" warning -i
}

# The third field is where the module was built.
test_shipped_symvers_is_that_of_the_module() {
	local fields=1,2,4-

	kernel_has MODVERSIONS || fields=2,4- # the first is the checksum
	expect_equal profbuf.symvers "$(cut -f $fields "$root/module/kbuild/profbuf.symvers" | sort)" \
		"$(cut -f $fields "$kernel_out/Module.symvers" | sort)"
}

test_include_and_exclude() {
	extract chosen
	expect_objects part_one.gcda
	expect_hits "part one" 1 part_one
}

test_print_flags() {
	extract printed
	expect_whole_module
}

test_kbuild_fragment() {
	extract fragment
	expect_whole_module
}

test_new_build_replaces_the_old() {
	local old_id

	old_id=$(status_of old '.images[].build_id')
	extract old --build-dir "$shared/old"
	expect_exit 0 profbuf extract -o out "$shared/edited.pbuf"
	expect_match stderr "${old_id:0:8}"
	expect_objects main.gcda part_one.gcda
	expect_hits "part one" 2 part_one
}

run_tests "$@"
