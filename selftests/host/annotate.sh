#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# profbuf annotate. gcov judges the counts, and the program puts its samples on known lines.

# shellcheck source=selftests/ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=selftests/compilers.sh
. "$root/selftests/compilers.sh"
# shellcheck source=selftests/programs/listing/lib.sh
. "$root/selftests/programs/listing/lib.sh"

setup() {
	build_runtime
}

# record LINKER FLAG...: ./capture, in which step() runs 6 times in 2 jobs
record() {
	copy_work
	"$@" src/work.c
	./program 1 small 5 large >capture
}

annotate() {
	profbuf annotate --root . "$@"
}

# The numbers of the lines in the file stdout.
numbers() {
	sed -n 's/^[^|]* \([0-9]*\) |.*/\1/p' stdout | xargs
}

# The lines of the file stdout that have samples, each as LINE:SAMPLES.
samples() {
	sed -n 's/^[^|]* \([0-9]\+\)  *[0-9.]*%  *\([0-9]*\) |.*/\2:\1/p' stdout | xargs
}

test_counts_and_branches_are_gcovs() {
	record link_covered
	profbuf extract --in-place capture
	gcov --json-format --stdout -b work.gcda >gcov.json
	expect_exit 0 annotate --branches work.c <capture
	expect_match stderr 'to see the samples of each line, give .* --elf'
	expect_match stdout '^src/work.c: [0-9]+/[0-9]+ lines, 2/3 functions, 6/8 branches$'
	sed -n 's/^.\{23\} |\( \|$\)//p' stdout | diff - <(expand src/work.c)
	jq -r '.files[].lines[] | "\(.line_number) \(.count)", .branches[].count' gcov.json >expected
	sed -n 's/#####/0/; s/never taken/taken 0/; s/^ *\([0-9]\+\) [^|]* \([0-9]\+\) |.*/\2 \1/p
		s/^ *: branch .*: taken //p' stdout | diff expected -
	expect_match stdout '^ +2 +3/4 ! +25 \|'
	expect_match stdout '^ +8 +2/2 +23 \|'
}

test_a_function_or_a_label_narrows_it() {
	record link_covered
	expect_exit 0 annotate unused capture
	expect_equal "the lines" "$(numbers)" "15 16 17 18"
	expect_match stdout '^src/work.c: 0/[23] lines, 0/1 functions$'
	expect_exit 0 annotate '[su][tn]*' capture
	expect_equal "the lines" "$(numbers)" "9 10 11 12 13 15 16 17 18"
	expect_exit 0 annotate --label small job capture
	expect_match stdout '^ +##### +26 \|'
	expect_exit 0 annotate "$PWD/src/../src/work.c" capture
	expect_match stdout '^ +1 +26 \|'
}

test_samples_are_beside_the_counts() {
	record link_covered
	expect_exit 0 annotate --elf program work.c capture
	expect_equal "the samples" "$(samples)" "11:18 22:2 24:18"
	expect_match stdout '^ +6 +18 +90.0% +11 \|'
	record link_covered -fdebug-prefix-map="$PWD=."
	expect_exit 0 annotate --elf program job capture
	expect_equal "the samples" "$(samples)" "22:2 24:18"
	expect_equal "the listings" "$(grep -c work.c stdout)" 1
}

test_samples_need_no_coverage() {
	record link_program -O2
	expect_exit 0 annotate --elf program work.c capture
	expect_equal "the samples" "$(samples)" "11:18 22:2 24:18"
	expect_match stdout '^  samples  share  line$'
	expect_exit 0 annotate --elf program step capture
	expect_equal "the lines" "$(numbers)" "9 10 11 12 13"
	expect_exit 0 annotate --elf program job capture
	expect_equal "the lines" "$(numbers)" "$(seq 20 31 | xargs)"
	expect_exit 1 annotate --elf program --exclude work.c job capture
	expect_exit 1 annotate job capture
	expect_match stderr 'give .* --elf'

	mkdir moved
	mv src moved
	expect_exit 1 annotate --elf program job capture
	expect_match stderr 'cannot find .*work.c; .* --root'
	expect_exit 0 profbuf annotate --root moved --elf program job capture
	touch -d '1 hour' moved/src/work.c
	expect_exit 1 profbuf annotate --root moved --elf program job capture
	expect_match stderr 'src/work.c is newer than program'
}

test_stale_text_is_named_and_not_shown() {
	echo 'int other(void) { return 0; }' >other.c
	record link_covered other.c
	sed -i '1i /* an added line */' src/work.c
	expect_exit 1 annotate job capture
	expect_match stderr 'src/work.c has changed since the build'
	expect_equal "the output" "$(<stdout)" ""
	expect_exit 3 annotate '*.c' capture
	expect_equal "the lines" "$(numbers)" 1
	expect_exit 1 annotate absent capture
	expect_match stderr "no source file or function .* matches 'absent'"
	expect_exit 2 annotate
}

test_text_cannot_steer_the_terminal() {
	printf '%b\r\n' '/* \033[2J \0 \0377\té\t\0342\0200\0256 */' 'int odd(void) { return 0; }' >$'\e[1m.c'
	record link_covered $'\e[1m.c'
	expect_exit 0 annotate '*m.c' capture
	expect_no_match stdout '[[:cntrl:]]'
	grep -qF '\x1b[1m.c: ' stdout
	grep -qF '| /* \x1b[2J \x00 \xff    é       \xe2\x80\xae */' stdout
}

test_a_terminal_gets_colour() {
	record link_covered
	TERM=xterm NO_COLOR='' script -qec 'profbuf annotate job capture' /dev/null >shown
	expect_match shown $'^\e\\[31m +##### +28 '
	expect_match shown $'^\e\\[33m .* 25 '
	TERM=xterm NO_COLOR=1 script -qec 'profbuf annotate job capture' /dev/null >shown
	expect_no_match shown $'\e\\[3'
}

conditions_are_named() {
	record link_covered -fcondition-coverage
	expect_exit 0 annotate -b job capture
	expect_match stdout '^ +2 +3/4 ! +3/4 ! +25 \|'
	expect_match stdout ': decision 0, term 1 false: not covered$'
}
for_each_gcc 14 conditions_are_named

run_tests "$@"
