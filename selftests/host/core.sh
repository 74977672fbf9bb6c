#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The core, through its hosted port, in instrumented programs. gcov and gprof judge.

# shellcheck source=selftests/ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=selftests/programs/core/lib.sh
. "$root/selftests/programs/core/lib.sh"
# shellcheck source=selftests/compilers.sh
. "$root/selftests/compilers.sh"

setup() {
	build_core -O1
	build_script core -pg -fprofile-update=atomic
}

script() {
	"$shared/script" "$@"
}

# extract STATUS ARGUMENT...: into ./out
extract() {
	expect_exit "$1" profbuf extract --elf "$shared/script" -o out "${@:2}"
}

# With the few bytes of buffer that firmware has.
test_every_sink_gets_the_same_bytes() {
	printf '#include_next "profbuf_port.h"\n#undef PROFBUF_PORT_BUFFER\n' >profbuf_port.h
	gcc -isystem . -I"$root"/{include,module/core} -idirafter "$root/module/ports/hosted" \
		-fsanitize=address,undefined -fno-sanitize-recover=all -o sinks "$programs/sinks.c" \
		"$root"/module/{core,ports/hosted}/*.c "$shared"/{work,arguments}.o
	./sinks >capture
	expect_exit 3 profbuf extract --quiescent -o out capture
	expect_match stderr 'gmon.out shows too little'
	gcov-dump -l "out/gcda$shared/work.gcda" >counters
	expect_match counters ' 0: 9223372036854775807 '
}

# Each name that the contract requires is taken out of the hosted port in turn.
test_a_port_that_lacks_something_does_not_compile() {
	local compile=(-fsyntax-only -I. -I"$root/include" "$root/module/core/port.h") cc name names

	names=$(sed -n '/^PROFBUF_INLINE/,/PROFBUF_BARE_H/s/.*REQUIRE(.*\(profbuf_port_[a-z_]*\)(.*/\1/p' \
		"$root/module/core/port.h")
	[ "$(wc -w <<<"$names")" -ge 18 ]
	for cc in gcc clang; do
		cp "$root/module/ports/hosted/profbuf_port.h" .
		"$cc" -Werror -x c "${compile[@]}"
		for name in $names PROFBUF_PORT_MACHINE; do
			sed "s/\b$name\b/missing/" "$root/module/ports/hosted/profbuf_port.h" >profbuf_port.h
			expect_exit 1 "$cc" -x c "${compile[@]}"
			expect_match stderr "error: .*(the port must define .*|undeclared function ')$name\b"
		done
	done
}

test_marks_sum_to_the_whole() {
	local steps=(calls 256) id

	for n in {1..70}; do
		steps+=(work "$n")
		((n % 9)) || steps+=(dump quiet work 1000)
		steps+=(mark "rest$((n % 2))")
	done
	for id in 0 7; do
		ID=$id script "${steps[@]}" work 5 dump quiet >capture
		extract 0 --strict capture
		expect_calls out leaf $((70 * 71 / 2 + 7000 + 5))
		extract 0 --strict --label rest1 capture
		expect_calls out leaf $((35 * 35 + 4000))
		extract 0 --strict --split capture
		expect_calls out/rest0 leaf $((35 * 36 + 3000))
	done
}

test_a_late_host_gets_the_layouts_from_the_64th_mark() {
	local steps=()

	for _ in {1..64}; do
		steps+=(work 1 mark step)
	done
	script "${steps[@]}" | tail -n 30 >capture
	extract 0 --strict capture
	expect_equal "calls" "$(gcov_calls out leaf)" 64
	extract 3 --split capture
	expect_match stderr 'lacks [0-9]+ of its intervals 1 to 64'
}

test_a_mark_that_fails_early_loses_nothing() {
	script calls 256 work 1 mark one work 10 fail-mark 0 work 100 mark two >capture
	extract 0 --strict capture
	expect_calls out leaf 111
	extract 0 --strict --label two capture
	expect_calls out leaf 110
}

# The first write holds the fixed records or their seal, and the second the counts.
test_a_mark_that_fails_late_loses_only_its_interval() {
	script calls 256 work 1 mark one work 10 fail-mark 1 work 100 mark two work 1000 mark three >capture
	extract 0 --strict capture
	expect_calls out leaf 1111
	extract 3 --split capture
	expect_match stderr 'lacks 1 of its intervals 1 to 4'
	expect_match stderr "interval 3 \('two'\) of .*: the mark before it is lost"
	expect_equal "the files of that interval" "$(ls out/two)" label
	expect_calls out/three leaf 1000

	script work 1 dump quiet work 10 fail-mark 1 work 100 mark two >capture
	extract 0 --strict capture
	expect_equal "calls" "$(gcov_calls out leaf)" 111
	extract 3 --split capture
	expect_match stderr 'interval 1 of .*: its mark is lost'
}

test_a_full_table_counts_its_drops() {
	script calls 16 spread 2 mark one spread 1 dump quiet >capture
	extract 0 capture
	# spread() itself has one of the slots.
	expect_match stderr "warning: $((3 * (64 - 15))) calls dropped"
	expect_equal "the calls that were kept" "$(gprof_calls out leaf)" $((3 * 15))
	extract 3 --strict capture
}

test_only_a_quiescent_dump_is_consistent() {
	script work 1 dump running >capture
	extract 3 capture
	expect_match stderr 'warning: .*not consistent'
	expect_equal "calls" "$(gcov_calls out leaf)" 0
	script work 1 dump running dump quiet >capture
	extract 0 --strict capture
	script work 1 dump quiet work 1 dump running >capture
	extract 3 capture
	expect_equal "calls" "$(gcov_calls out leaf)" 1
}

# threads_are_exact FLAG...
threads_are_exact() {
	local signals tables

	build_script "$shared/core" -fprofile-update=atomic "$@"
	./script calls 256 arguments 2 threads 5 dump quiet >capture 2>signals
	signals=$(cat signals)
	[ "$signals" -gt 0 ]
	profbuf extract --elf script -o out capture
	expect_calls out leaf $((5 * 4 * 100000 + signals))
	expect_equal "calls from the handler" "$(gcov_calls out signal_leaf)" "$signals"
	expect_calls out integers $((2 * (2 + 5 * 4)))

	# A record of arcs has its table's number in the high half of its sixth byte.
	tables=$(LC_ALL=C grep -aoP '^\xfb.[\x07\x87]\x01.\K[\x10-\xfa]' capture | od -An -v -tx1 -w2 |
		cut -c 2 | sort -u | xargs)
	expect_equal "the tables of 20 threads, four at a time" "$tables" "1 2 3 4"
}

test_threads_and_signals_with_mcount() {
	threads_are_exact -pg
}

test_threads_and_signals_with_fentry() {
	threads_are_exact -pg -mfentry -fno-pie
}

# With each kind of counter that the plugin has for firmware, no dump needs to be quiescent.
the_plugin_counts_threads_and_signals() {
	local plugin kind

	plugin=$("$root/userspace/gcc-plugin/find.sh" "$build/plugins" "$gcc")
	for kind in atomic narrow; do
		"$gcc" -O2 -ftest-coverage -fprofile-info-section=profbuf_objects -fplugin="$plugin" \
			-fplugin-arg-profbuf-count=$kind -c "$programs"/{work,arguments}.c
		gcc -no-pie -pthread -o script work.o arguments.o "$shared"/core/*.o
		./script threads 2 dump running >capture 2>signals
		profbuf extract --strict -o out capture
		"$gcov" --json-format --stdout "out/gcda$PWD/work.gcda" >counts
		jq -e '.files[].functions[] | select(.name == "leaf").execution_count == 800000 + '"$(<signals)" counts
	done
}
for_each_gcc 11 the_plugin_counts_threads_and_signals

# qemu-user has AVX whatever this machine has.
test_hooks_keep_wide_vectors() {
	build_core -O2 -mavx2
	build_script core -pg -mavx2
	qemu-x86_64 -cpu max ./script calls 256 arguments 2
}

run_tests "$@"
