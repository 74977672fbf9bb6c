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

test_a_folder_with_no_profile_is_refused() {
	expect_exit 1 profbuf build --pgo-use . -- true
	expect_match stderr 'the folder that profbuf extract -o wrote'
	mkdir gcda
	expect_exit 2 profbuf build --pgo-use . --pgo-generate -- true
}

run_tests "$@"
