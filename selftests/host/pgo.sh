#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Value profiles through the hosted port, against libgcov.

# shellcheck source=selftests/ktap.sh
source "$(dirname "$0")/../ktap.sh"
# shellcheck source=selftests/compilers.sh
source "$root/selftests/compilers.sh"
# shellcheck source=selftests/programs/values/lib.sh
source "$root/selftests/programs/values/lib.sh"

gcc=gcc
sources=$root/selftests/programs/values

# A profile is for one path, so every build is made in $shared.
make_kinds() {
	make -s -C "$shared" -f "$sources/Makefile" CC="$gcc" PROFBUF_PLUGINS="$build/plugins" "$@"
}

setup() {
	make -s -C "$root" O="$build" plugin PLUGIN_FOR="$gcc"
	"$gcc" -O2 -frandom-seed=1 -fprofile-generate -fprofile-update=atomic -c "$sources/kinds.c"
	"$gcc" -fprofile-generate -o with-libgcov kinds.o
	make_kinds PROFBUF_PGO_GENERATE=y
	cp kinds with-profbuf
}

# train NAME ARGUMENT...
train() {
	"$shared/with-profbuf" "${@:2}" >"$1.pbuf"
}

each_kind_equals_libgcov_over_one_run_and_two() {
	local shared=$PWD

	setup
	for rounds in 600 6000; do
		"$shared/with-libgcov" "$rounds" 5000000000 4
		train "$rounds" "$rounds" 5000000000 4
		profbuf extract --strict -o out ./*.pbuf
		cmp "$shared/kinds.gcda" "out/gcda/$shared/kinds.gcda"
	done
	for kind in reduce:interval reduce:pow2 divide:topn call:indirect_call copy:average \
		copy:ior copy:time_profiler; do
		[[ $(profile_of out "${kind%:*}" "${kind#*:}") == *[1-9]* ]] || fail "$kind is empty"
	done
}
for_each_gcc 11 each_kind_equals_libgcov_over_one_run_and_two

# 32 is the least common value of each run, and the commonest of both.
test_lists_merge_in_any_order_and_are_cut_last() {
	train low 3199 1 32
	train high 3200 32 32
	profbuf extract --strict -o forwards low.pbuf high.pbuf
	profbuf merge -o both.pbuf high.pbuf low.pbuf high.pbuf
	profbuf extract --strict -o backwards both.pbuf
	diff -r forwards/gcda backwards/gcda
	expect_equal "the list" "$(profile_of forwards divide topn)" \
		"6399 32 32 199 $(seq -f '%g 100' 31 | xargs)"
}

test_values_past_a_full_list_count_in_its_total() {
	train many 400 1 40
	profbuf extract --strict -o out many.pbuf
	expect_equal "the list" "$(profile_of out divide topn)" "400 32 $(seq -f '%g 10' 32 | xargs)"
}

# The first round takes a node at each of the five sites; three new values follow.
test_a_full_pool_is_reported() {
	VALUES=5 train small 4 1 1
	expect_exit 3 profbuf extract --strict -o out small.pbuf
	expect_match stderr ' 3 profiled values dropped'
	expect_equal "the list" "$(profile_of out copy topn)" "4 1 16 3"
}

test_gcc_promotes_the_common_target() {
	train run 60000 7 1
	profbuf extract --strict -o out run.pbuf
	make_kinds PROFBUF_PGO_USE="$PWD/out" DUMPS="-fdump-ipa-profile-optimized=$PWD/dump" kinds.o
	expect_match dump 'Indirect call -> direct call.* => often'
	expect_match dump 'div/mod by constant 7'
}

test_without_the_plugin_arcs_are_profiled() {
	HOSTCXX=absent XDG_CACHE_HOME=$PWD \
		expect_exit 0 make_kinds PROFBUF_PGO_GENERATE=y PROFBUF_PLUGINS=/nonexistent
	expect_equal "the notices" "$(grep -c 'value profiles are left out' stderr)" 1
	"$shared/kinds" 600 7 1 | profbuf extract --strict -o out
	make_kinds PROFBUF_PGO_USE="$PWD/out" DUMPS="-fdump-ipa-profile-optimized=$PWD/dump" kinds.o
	expect_match dump 'Profile feedback for function is available'
}

# cmake_kinds OPTION...: builds ./tree/kinds, with those options for profbuf_instrument()
cmake_kinds() {
	mkdir -p source/app
	cp -p "$sources/kinds.c" source/app
	cat >source/CMakeLists.txt <<-EOF
		cmake_minimum_required(VERSION 3.18)
		project(kinds C)
		add_subdirectory("$root/module/firmware" profbuf)
		add_executable(kinds app/kinds.c "$sources/start.c" "$sources/../dump_at_exit.c")
		set_source_files_properties(app/kinds.c PROPERTIES COMPILE_OPTIONS
			"-O2;-frandom-seed=1;-Werror;-fdump-ipa-profile-optimized=$PWD/dump")
		profbuf_instrument(kinds INCLUDE kinds.c $*)
	EOF
	cmake -S source -B tree -DCMAKE_C_COMPILER="$gcc" && make -s -C tree
}

test_cmake_trains_as_make_does_and_gcc_uses_the_profile() {
	local pair

	cmake_kinds PGO_GENERATE
	tree/kinds 60000 7 1 | profbuf extract --strict -o seven
	tree/kinds 60000 11 1 | profbuf extract --strict -o eleven
	train run 60000 7 1
	profbuf extract --strict -o made run.pbuf
	for pair in "call arcs" "reduce interval" "divide topn" "copy average"; do
		# shellcheck disable=SC2086 # a function and a kind
		expect_equal "$pair" "$(profile_of seven $pair | grep '[1-9]')" "$(profile_of made $pair)"
	done

	mv seven profile
	cmake_kinds PGO_USE ../profile
	expect_match dump 'Indirect call -> direct call.* => often'
	expect_match dump 'div/mod by constant 7'
	nm tree/CMakeFiles/kinds.dir/app/kinds.c.o >symbols
	expect_no_match symbols 'gcov|profbuf'

	# A new profile is enough for the next build to use it.
	cp -R eleven/gcda profile
	make -s -C tree
	expect_match dump 'div/mod by constant 11'
}

test_cmake_refuses_what_is_no_profile_of_its_build() {
	expect_exit 1 cmake_kinds PGO_USE "$PWD"
	tr -s '\n ' ' ' <stderr >message
	expect_match message 'gcda is missing'
	mkdir -p gcda/elsewhere
	expect_exit 1 cmake_kinds PGO_USE "$PWD"
	tr -s '\n ' ' ' <stderr >message
	expect_match message "has no profile of anything built in $PWD/tree"
	expect_exit 1 cmake_kinds PGO_GENERATE HITS
	expect_match stderr 'HITS needs the GCC plugin, and no PGO'
}

test_a_folder_with_no_profile_is_refused() {
	expect_exit 1 profbuf build --pgo-use . -- true
	expect_match stderr 'the folder that profbuf extract -o wrote'
	mkdir gcda
	expect_exit 2 profbuf build --pgo-use . --pgo-generate -- true
}

run_tests "$@"
