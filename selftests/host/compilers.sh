#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Each GCC against its own libgcov and gcov, and a GCC that profbuf does not know.

# shellcheck source=selftests/firmware/lib.sh
. "$(dirname "$0")/../firmware/lib.sh"
# shellcheck source=selftests/compilers.sh
. "$root/selftests/compilers.sh"

programs=$root/selftests/programs
includes=(-I"$root"/{include,module/core,module/ports/hosted})

setup() {
	build_hosted_core
}

# build_kinds FLAG...: main.o, for profbuf. With a seed, every build has the same stamp.
build_kinds() {
	"$gcc" "$@" -frandom-seed=1 -fprofile-info-section=profbuf_objects -c "$programs/kinds/main.c"
}

link_program() {
	"$gcc" -Wl,--build-id -o program "$@" "$shared"/core/*.o
}

# same_as_libgcov KINDS FLAG...: KINDS are gcov-dump's names or tags for what must have counted
same_as_libgcov() {
	local kind

	"$gcc" "${@:2}" -ftest-coverage -frandom-seed=1 -c "$programs/kinds/main.c"
	"$gcc" --coverage -o reference main.o
	./reference
	mv main.gcda libgcov.gcda
	"$gcov_dump" -l libgcov.gcda | cut -d : -f 2- >expected
	for kind in $1; do
		grep -A 1 -E "COUNTERS $kind | $kind:" expected >"$kind"
		expect_match "$kind" ' 0: [0 ]*-?[1-9]'
	done

	build_kinds "${@:2}" -ftest-coverage
	link_program main.o "$shared/dump_at_exit.o"
	./program | profbuf extract --strict --in-place
	"$gcov_dump" -l main.gcda | cut -d : -f 2- | diff expected -
	cmp libgcov.gcda main.gcda
}

arcs_equal_libgcov() {
	same_as_libgcov arcs -O2 -fprofile-arcs -fno-toplevel-reorder
}
for_each_gcc 11 arcs_equal_libgcov

conditions_equal_libgcov() {
	same_as_libgcov "arcs conditions" -O2 -fprofile-arcs -fcondition-coverage
}
for_each_gcc 14 conditions_equal_libgcov

paths_equal_libgcov() {
	# gcov-dump has the wrong name for these, so they go by their tag.
	same_as_libgcov "arcs conditions 01b30000" -fprofile-arcs -f{condition,path}-coverage
}
for_each_gcc 15 paths_equal_libgcov

# The host has a table of releases of its own, for reading counters out of memory.
memory_equals_stream() {
	local flags=()

	((release < 14)) || flags+=(-fcondition-coverage)
	((release < 15)) || flags+=(-fpath-coverage)
	build_kinds --coverage "${flags[@]}"
	gcc -c "$programs/dump_memory.c"
	link_program -no-pie main.o dump_memory.o "$shared/dump_at_exit.o"
	./program | profbuf extract --strict -o streamed
	profbuf extract --strict --quiescent --elf program -o dumped \
		--memory "ram.bin@0x$(nm program | awk '$3 == "data_start" { print $1 }')"
	diff -r streamed/gcda dumped/gcda
}
for_each_gcc 11 memory_equals_stream

# make_marks VARIABLE...: ./marks, through the fragment for firmware
make_marks() {
	# shellcheck disable=SC2016 # make expands these
	make -s -f "$root/module/firmware/profbuf.mk" CC="$gcc" "$@" marks.o \
		--eval "marks.o: $programs/kinds/marks.c"'; $(CC) -O2 $(PROFBUF_FLAGS) -c $<' &&
		link_program marks.o
}

marks_and_machines_combine() {
	local mode settings=(PROFBUF_COVERAGE=y)

	for mode in $(bit_set_modes); do
		settings+=("PROFBUF_${mode^^}=y")
	done
	make_marks "${settings[@]}"
	./program 3 first 0 second 3 0 third >one.pbuf
	./program 3 1 other >two.pbuf
	profbuf extract --strict --split -o split one.pbuf
	expect_both split/first 1 3
	expect_both split/second 1 0
	expect_both split/third 2 03
	profbuf extract --strict -o one one.pbuf
	expect_both one 4 03
	profbuf extract --strict -o all one.pbuf two.pbuf
	expect_both all 6 013
}
for_each_gcc 11 marks_and_machines_combine

test_an_old_compiler_is_named_by_the_fragments() {
	use_gcc $((oldest_release < 14 ? oldest_release : 13))
	expect_exit 2 make_marks PROFBUF_CONDITIONS=y
	expect_match stderr "condition coverage needs GCC 14 or later, and the compiler is .* $release\."
	expect_exit 2 make_marks PROFBUF_PATHS=y
	expect_match stderr 'path coverage needs GCC 15 or later'

	cat >CMakeLists.txt <<-EOF
		cmake_minimum_required(VERSION 3.18)
		project(old C)
		add_subdirectory("$root/module/firmware" profbuf)
		add_executable(marks "$programs/kinds/marks.c")
		profbuf_instrument(marks CONDITIONS)
	EOF
	expect_exit 1 cmake -DCMAKE_C_COMPILER="$gcc" .
	expect_match stderr 'condition coverage needs GCC 14 or later'
}

test_firmware_refuses_an_unknown_release() {
	echo '#define FUTURE_SECTION "profbuf_objects"' |
		cat - "$root/selftests/modules/decide/future.c" >future.c
	make_sample mps2 VPATH="$PWD" SOURCES="future.c $(cd "$sample" && echo main.c app/*.c)" run >log
	expect_exit 0 profbuf extract --elf firmware.elf -o out log
	expect_match stderr '1 objects from an unknown compiler \(GCC 17\.1\)'
	expect_equal "smoothing" "$(hits control 'level = (3')" 50000

	head -c 32768 /dev/zero >ram.bin
	expect_exit 1 profbuf extract --elf firmware.elf --memory ram.bin@0x20000000 -o out
	expect_match stderr 'is from GCC 17\.1, which this profbuf does not know'
}

# The target's profbuf is newer than the host's: it takes GCC 92 for what 12 is.
test_the_host_refuses_an_unknown_release() {
	use_gcc "$default_release"
	build_kinds --coverage
	LC_ALL=C sed -i 's/\(\*[0-9][0-9]\)B/\1J/' main.o
	sed '/define PROFBUF_GCC_OLDEST/s/11/91/' "$root/include/profbuf/gcc.h" >gcc.h
	link_program -Wl,--allow-multiple-definition "${includes[@]}" -include gcc.h \
		"$root/module/core/gcc_table.c" main.o "$shared/dump_at_exit.o"
	./program >capture
	expect_exit 1 profbuf extract -o out capture
	expect_match stderr "main.gcda is from GCC $((release + 80))\.[0-9], which this profbuf does not know"
	expect_equal "what was written" "$(find . -name '*.gcda')" ""
}

run_tests "$@"
