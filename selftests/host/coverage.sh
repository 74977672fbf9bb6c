#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The plugin's coverage with each GCC, through the hosted port. The judge is libgcov on the
# same program at -O0, where GCC does nothing to the code before it counts.

# shellcheck source=selftests/ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=selftests/compilers.sh
. "$root/selftests/compilers.sh"
# shellcheck source=selftests/judges.sh
. "$root/selftests/judges.sh"

programs=$root/selftests/programs
includes=(-I"$root"/{include,module/core,module/ports/hosted})

setup() {
	build_hosted_core
}

# compile KIND ARGUMENT...
compile() {
	local plugin

	plugin=$("$root/userspace/gcc-plugin/find.sh" "" "$gcc")
	"$gcc" -fchecking -ftest-coverage -fprofile-abs-path -fprofile-info-section=profbuf_objects \
		-fplugin="$plugin" -fplugin-arg-profbuf-count="$1" "${includes[@]}" -c "${@:2}"
}

# profile FOLDER KIND ARGUMENT...: runs the program with ./input, and leaves .gcda files there
profile() {
	mkdir "$1"
	touch input
	(cd "$1" && compile "${@:2}" && g++ -no-pie -pthread -o program ./*.o "$shared"/{core/*,dump_at_exit}.o)
	"$1/program" <input | profbuf extract --strict --in-place
}

# reference ARGUMENT...: the same in ./libgcov
reference() {
	mkdir libgcov
	touch input
	(cd libgcov && "$gcc" --coverage -fprofile-abs-path -O0 "${@}" -c &&
		g++ -no-pie -o program ./*.o "$("$gcc" -print-file-name=libgcov.a)")
	libgcov/program <input
}

# counts FOLDER: a line for each function and each line, with its count
counts() {
	"$gcov" --json-format --stdout "$1"/*.gcda | jq -rs '
		[.[].files[] | (.file | sub(".*/"; "")) as $file |
			(.functions[] | [.name, .execution_count]), (.lines[] | ["\($file):\(.line_number)", .count])] |
		group_by(.[0])[] | "\(.[0][0]) \(map(.[1]) | add)"' | LC_ALL=C sort
}

# expect_same_counts FOLDER: what both have is equal, and nothing that ran is missing from FOLDER
expect_same_counts() {
	LC_ALL=C join -a 1 -e missing -o 0,1.2,2.2 <(counts libgcov) <(counts "$1") >both
	awk '$2 != $3 && ($2 || $3 != "missing")' both >differences
	expect_equal "what differs from libgcov in $1" "$(<differences)" ""
	[ "$(awk '$2' both | wc -l)" -gt 10 ]
}

counts_equal_libgcovs() {
	reference "$programs/flow.c"
	profile plain atomic -O0 "$programs/flow.c"
	expect_same_counts plain
	profile fast per-cpu -O3 -g "$programs/flow.c"
	expect_same_counts fast
	profile small narrow -Os "$programs/flow.c"
	expect_same_counts small

	profile hits hits -O2 "$programs/flow.c"
	diff <(counts fast | awk '{ print $1, !$2 }') <(counts hits | awk '{ print $1, !$2 }')
}
for_each_gcc 11 counts_equal_libgcovs

test_exceptions_equal_libgcovs() {
	use_gcc "$default_release"
	gcc=g++
	reference "$programs/unwind.cc"
	profile fast atomic -O2 -g "$programs/unwind.cc"
	expect_same_counts fast
}

# The kernel's LZ4 and zlib take a while to compile, so this is for "make test-compilers".
real_code_equals_libgcovs() {
	local source flags bench=$root/selftests/bench/programs

	source=$("$root/selftests/scripts/fetch-kernel.sh" default source)
	mkdir -p empty/{asm,linux}
	touch empty/{asm,linux}/unaligned.h empty/linux/{bitops,bitrev,init,kernel,module,string,types}.h
	flags=(-w -I"$PWD/empty" -I"$source/include" -include "$bench/kernel.h" -fno-strict-aliasing
		-DCONFIG_64BIT -DCONFIG_HAVE_EFFICIENT_UNALIGNED_ACCESS "$bench/codec.c" "$PWD/main.c")
	echo 'void work(unsigned long); int main(void) { work(2); }' >main.c
	cat "$source"/fs/fat/*.c >input
	# Even at -O0, GCC copies an always-inline function before it counts, and loses its calls.
	reference "${flags[@]}" -D__always_inline__=__used__ "$source"/lib/lz4/lz4_{,de}compress.c
	profile lz4 per-cpu -O3 "${flags[@]}" "$source"/lib/lz4/lz4_{,de}compress.c
	expect_same_counts lz4

	rm -r libgcov
	flags+=(-DWITH_ZLIB "$source"/lib/zlib_deflate/def{late,tree}.c
		"$source"/lib/zlib_inflate/inf{fast,late,trees}.c)
	reference "${flags[@]}"
	profile zlib per-cpu -O2 -g "${flags[@]}"
	expect_same_counts zlib
}
if [ "${GCCS-}" ]; then
	for_each_gcc 11 real_code_equals_libgcovs
else
	leave_out "it is slow, so only 'make test-compilers' runs it" real_code_equals_libgcovs
fi

# bit_sets FOLDER
bit_sets() {
	"$gcov" --stdout --conditions "${paths[@]}" "$1"/*.gcda | grep -E '^(condition|path)'
}

conditions_and_paths_equal_libgcovs() {
	local flags=(-fcondition-coverage "$programs/kinds/main.c") paths=()

	((release < 15)) || flags+=(-fpath-coverage) paths=(--prime-paths)
	reference "${flags[@]}"
	bit_sets libgcov >expected
	profile wide atomic -O0 "${flags[@]}"
	bit_sets wide | diff expected -
	profile narrow narrow -O0 "${flags[@]}"
	bit_sets narrow | diff expected -
}
for_each_gcc 14 conditions_and_paths_equal_libgcovs

every_statement_has_its_count() {
	profile fast atomic -O2 -g "$programs/statements.c"
	"$gcov" --stdout --branch-probabilities fast/statements.gcda >listing
	sed -nE 's/^ *#####:/0:/; s/^ *([0-9]+|-)\*?:.*count: ([0-9]+|-).*/\1 \2 &/p' listing >pairs
	expect_equal "the lines checked" "$(wc -l <pairs)" "$(grep -c '/\* count:' "$programs/statements.c")"
	expect_equal "the lines that show another count" "$(awk '$1 != $2' pairs)" ""
	[[ $(grep -A 1 'and no branch' listing | tail -n 1) != branch* ]]
}
for_each_gcc 11 every_statement_has_its_count

# marked FOLDER MARK
marked() {
	find "$1" -name resumed.gcda -exec "$gcov" --stdout {} + |
		awk -F : -v mark="mark: $2 " 'index($0, mark) { print $1 + 0 }' | paste -sd ' '
}

test_a_task_that_a_mark_finds_in_a_function_shows_on_both_sides() {
	local label

	use_gcc "$default_release"
	compile atomic -O2 "$programs/resumed.c"
	gcc -o program resumed.o "$shared"/core/*.o
	./program | profbuf extract --strict --split -o out
	expect_equal "before the mark" "$(for m in before condition after; do marked out/condition $m; done | xargs)" "1 1 0"
	expect_equal "after the mark" "$(for m in before condition after; do marked out/entry $m; done | xargs)" "0 1 1"
	use_newest_judges
	for label in line condition entry loop end; do
		expect_equal "lines that never ran" "$(marked "out/$label" never)" "0 0"
		expect_lcov_accepts "out/$label"
	done
	expect_lcov_accepts out/entry --branch-coverage
}

# Each object makes another of the two conditions a constant.
test_branches_of_a_header_add_up_over_objects() {
	use_gcc "$default_release"
	cat >both.h <<-'EOF'
		static inline int both(int a, int b)
		{
			if (a && b)
				return 3;
			return 4;
		}
	EOF
	printf '%s\n' '#include "both.h"' 'int unused(int b) { return both(1, b); }' >unused.c
	printf '%s\n' '#include "both.h"' 'int main(int n, char **v) { return both(0, n) - 4; }' >main.c
	profile fast atomic -O2 "$PWD"/{main,unused}.c
	use_newest_judges
	expect_lcov_accepts fast --branch-coverage
	expect_equal "the branches" "$(grep '^BRDA:3,' cov.info | cut -d , -f 4 | xargs)" "0 1 0 0"
}

test_counts_need_their_own_gcno() {
	use_gcc "$default_release"
	cp "$programs/statements.c" .
	compile atomic -O2 statements.c
	gcc -o program statements.o "$shared"/{core/*,dump_at_exit}.o
	./program >capture

	compile atomic -O2 statements.c
	expect_exit 0 profbuf extract --strict -o out capture
	expect_exit 0 profbuf check --strict capture
	expect_exit 0 profbuf check --strict out/gcda

	sed -i 1G statements.c
	compile atomic -O2 statements.c
	expect_exit 1 profbuf extract -o stale capture
	expect_match stderr 'statements\.gcno is from another build'
	expect_exit 3 profbuf check capture
	rm statements.gcno
	expect_exit 1 profbuf extract -o missing capture
	expect_match stderr 'statements\.gcno is missing'
	expect_exit 0 profbuf report capture
	expect_match stdout counters
}

test_code_that_must_not_be_counted_is_not() {
	use_gcc "$default_release"
	cat >quiet.c <<-'EOF'
		static inline __attribute__((always_inline)) int helper(int x) { return x ? 3 : 4; }
		__attribute__((no_profile_instrument_function)) int one(int x) { return helper(x); }
		__attribute__((section(".noinstr.text"))) int other(int x) { return helper(x); }
	EOF
	compile atomic -O2 -S quiet.c
	expect_match quiet.s '^other:'
	expect_exit 1 grep -i profbuf quiet.s
}

run_tests "$@"
