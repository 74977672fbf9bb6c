#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Finding and building the plugin, and its per-CPU form of GCC's own counters, through the
# hosted port. $PLUGIN_FOR names another GCC to test it with.

# shellcheck source=selftests/ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=selftests/programs/core/lib.sh
. "$root/selftests/programs/core/lib.sh"

cc=${PLUGIN_FOR:-gcc}
find_plugin=$root/userspace/gcc-plugin/find.sh
plugin=$("$find_plugin" "" "$cc")
per_cpu=(-fprofile-update=atomic -fplugin="$plugin" -fplugin-arg-profbuf-percpu)

# With optimisation, GCC 11 drops its pointer to the object's table.
keep_table=()
[[ $("$cc" -dumpfullversion) != 11.* ]] || keep_table=(-fno-toplevel-reorder)

setup() {
	build_core -O0
	mv core/script.o .
	gcc "${core_flags[@]}" -c "$root/selftests/programs/dump_at_exit.c"
}

# profile FOLDER SOURCE FLAG...: with a seed, the stamp does not depend on the time
profile() {
	"$cc" --coverage -fprofile-info-section=profbuf_objects -frandom-seed=1 "${@:3}" \
		"${keep_table[@]}" -c -o program.o "$root/selftests/programs/$2"
	g++ -no-pie -pthread -Wl,--build-id -o program program.o "$shared"/{core/*,dump_at_exit}.o
	./program | profbuf extract --strict -o "$1"
}

same_as_atomic() {
	local level

	for level in -O0 -O2; do
		profile atomic "$1" $level -fprofile-update=atomic
		profile per-cpu "$1" $level "${per_cpu[@]}"
		objdump -d program.o >code
		expect_match code 'incq +%gs:'
		expect_no_match code lock -w
		cmp {atomic,per-cpu}"/gcda$PWD/program.gcno"
		cmp {atomic,per-cpu}"/gcda$PWD/program.gcda"
	done
}

test_awkward_flow_gives_the_same_files_as_atomic_counters() {
	same_as_atomic flow.c
}

test_cxx_gives_the_same_files_as_atomic_counters() {
	same_as_atomic unwind.cc
}

test_threads_signals_and_marks_lose_no_count() {
	cp -r "$shared/core" "$shared/script.o" .
	mv script.o core
	build_script core "${per_cpu[@]}"
	./script work 7 threads 5 dump quiet >capture 2>signals
	profbuf extract -o out capture
	expect_equal "calls" "$(gcov_calls out leaf)" $((7 + 5 * 4 * 100000 + $(<signals)))
	expect_equal "calls from the handler" "$(gcov_calls out signal_leaf)" "$(<signals)"
}

test_a_file_with_no_code_and_a_run_with_no_output() {
	echo 'int datum;' >data.c
	"$cc" --coverage "${per_cpu[@]}" -c data.c
	"$cc" --coverage "${per_cpu[@]}" -fsyntax-only data.c
	"$cc" --coverage "${per_cpu[@]}" -E data.c >preprocessed
	expect_match preprocessed datum
}

# refuses FLAG MESSAGE
refuses() {
	expect_exit 1 "$cc" --coverage "${per_cpu[@]}" "$1" -c -x c /dev/null
	expect_match stderr "profbuf: .*$2"
}

test_options_that_cannot_work_are_refused() {
	refuses -m32 "x86-64 and arm64 only"
	refuses -mx32 "x86-64 and arm64 only"
	refuses -flto "does not work with -flto"
	refuses -fprofile-update=single "need -fprofile-update=atomic"
}

test_make_says_why_it_cannot_build_the_plugin() {
	local make=(env MAKEFLAGS= make -C "$root" O="$PWD/out")

	expect_exit 2 "${make[@]}" plugin PLUGIN_FOR=clang
	expect_match stderr "clang is not GCC"
	expect_exit 2 "${make[@]}" plugin PLUGIN_FOR=s390x-linux-gnu-gcc
	expect_match stderr "has no headers for plugins; install gcc-[0-9]+-plugin-dev-s390x-linux-gnu$"
	HOSTCXX=absent expect_exit 2 "${make[@]}" plugin
	expect_match stderr "there is no absent to build it with; install g\+\+"
}

test_the_first_use_builds_the_plugin_once() {
	local first

	export XDG_CACHE_HOME=$PWD/cache
	"$find_plugin" "" "$cc" >other &
	first=$("$find_plugin" "" "$cc")
	wait $!
	expect_equal "the other build's plugin" "$(<other)" "$first"
	expect_equal "the cache" "$(find "$PWD/cache" -type f)" "$first"
	expect_equal "the next use" "$(HOSTCXX=false "$find_plugin" "" "$cc")" "$first"

	mv cache/profbuf/plugins shipped
	expect_equal "the shipped one" "$("$find_plugin" shipped "$cc")" "shipped/${first#*/profbuf/plugins/}"
}

run_tests "$@"
