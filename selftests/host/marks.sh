#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Firmware's marks, through the hosted port, with every kind of record. An interval is
# judged by a run that does only its work, and a damaged capture by the intact one.

# shellcheck source=selftests/ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=selftests/compilers.sh
. "$root/selftests/compilers.sh"

gcc=gcc

# The least and the greatest time are in different intervals, and neither is in the last.
declare -A steps=([first]="4 6" [second]="9 4" [third]="2 6" [idle]="" [last]="4")
labels=(first second third idle last)

# How a frame starts: required, cumulative COUNTS, image 1, interval 2
second_counts=$'\x11\x85\x01\x02'

make_marks() {
	mkdir -p "$shared"
	make -s -f "$root/selftests/programs/marks/Makefile" CC="$gcc" PROFBUF_PLUGINS="$build/plugins" \
		PROFBUF_OUT="$shared/library" "$@"
}

# describe FILE STATUS ARGUMENT...: all that a capture holds, as one file
describe() {
	rm -rf out
	expect_exit "$2" profbuf extract --elf marks -o out "${@:3}"
	mv stderr said
	expect_exit "$2" profbuf report --json --elf marks "${@:3}"
	{
		cksum <"out/gcda$PWD/work.gcda"
		jq -c '.functions, .timers, .losses' stdout
	} >"$1"
}

# Leaves ./capture, the totals in ./totals, and what each label should hold in ./LABEL.alone.
run_intervals() {
	local label all=()

	for label in "${labels[@]}"; do
		# shellcheck disable=SC2206 # the steps are words
		all+=(${steps[$label]} "$label")
		[ "${steps[$label]}" ] || continue
		# shellcheck disable=SC2086
		./marks ${steps[$label]} . >alone
		describe "$label.alone" 0 alone
	done
	./marks 4 6 9 4 2 6 4 . >alone
	describe totals 0 alone
	./marks "${all[@]}" >capture
	expect_match totals '"name":"work".*"calls":7,.*"least_ns":2000000,"greatest_ns":9000000'
	expect_match totals '"samples":35'
	expect_match totals 'not timed.*35|35.*not timed'
}

intervals_are_their_own() {
	local label

	make_marks "$@"
	run_intervals
	describe got 0 capture
	diff totals got
	for label in first second third last; do
		describe got 0 --label $label capture
		diff $label.alone got
	done
	profbuf inspect --json --label idle capture >facts
	jq -e '.losses == [] and (.images[0] | .not_zero + .calls + .samples) == 0' facts
}

ram_has_the_totals() {
	profbuf extract -o streamed capture 2>streamed.log
	expect_exit 0 profbuf extract --elf marks -o dumped \
		--memory "ram.bin@0x$(nm marks | awk '$3 == "data_start" { print $1 }')"
	expect_equal "the warnings" "$(grep warning stderr | grep -v 'value profiles are not read')" \
		"$(grep warning streamed.log)"
	diff -r streamed/gcda dumped/gcda
}

# lose PATTERN: leaves ./damaged, without the frames that start so
lose() {
	LC_ALL=C grep -av $'^\xfb'"$1" capture >damaged
	expect_exit 1 cmp -s capture damaged
}

# Each line but those of the last mark is lost in turn.
totals_outlive_any_line() {
	local line lines

	lines=$(./marks 4 6 first 9 4 second 2 6 third idle | wc -l)
	for ((line = 1; line <= lines; line++)); do
		LC_ALL=C sed "${line}d" capture >damaged
		describe got 0 damaged
		diff totals got || fail "without line $line"
	done
}

test_the_plugins_counters() {
	intervals_are_their_own PROFBUF_COVERAGE=y
	ram_has_the_totals
	totals_outlive_any_line
}

test_hits() {
	intervals_are_their_own PROFBUF_HITS=y
	ram_has_the_totals
	lose "$second_counts"
	describe got 0 damaged
	diff totals got
}

test_gccs_counters_and_value_profiles() {
	intervals_are_their_own PROFBUF_PGO_GENERATE=y
	totals_outlive_any_line
}

conditions_and_paths() {
	local mode settings=()

	for mode in $(bit_set_modes); do
		settings+=("PROFBUF_${mode^^}=y")
	done
	intervals_are_their_own "${settings[@]}"
	ram_has_the_totals
	totals_outlive_any_line

	# Without the plugin, nothing keeps a lost mark's bits.
	XDG_CACHE_HOME=$PWD HOSTCXX=absent intervals_are_their_own "${settings[@]}" PROFBUF_PLUGINS="$PWD"
	lose "$second_counts"
	expect_exit 3 profbuf extract -o out damaged
	expect_match stderr 'work.gcda: the conditions and paths of a lost mark are missing'
}
for_each_gcc 14 conditions_and_paths

test_an_interval_after_a_lost_mark_gets_no_other_counts() {
	local lost

	make_marks PROFBUF_COVERAGE=y
	run_intervals
	# The second interval's counters, its seal, and all of it
	for lost in "$second_counts" $'\x10\x01.\x02' $'...\x02'; do
		lose "$lost"
		expect_exit 3 profbuf extract --split -o split damaged
		expect_match stderr "interval 3 \('third'\) of .*: the mark before it is lost"
		[ ! -e "split/third/gcda$PWD/work.gcda" ]
		describe got 3 --label last damaged
		diff last.alone got
		profbuf inspect --json damaged >facts
		jq -e '.recordings[0].state == "complete" and (.intervals[] | select(.number == 3).state) == "partial"' facts

		profbuf merge --strict -o merged damaged
		describe got 0 merged
		diff totals got
	done

	# Nor may a dump stand in for the mark that followed it.
	./marks 4 first 9 . 4 second 2 third >capture
	LC_ALL=C sed "$(LC_ALL=C grep -an $'^\xfb'"$second_counts" capture | tail -n 1 | cut -d : -f 1)d" capture >damaged
	expect_exit 3 profbuf extract --split -o dumped damaged
	[ -e "dumped/first/gcda$PWD/work.gcda" ]
	[ ! -e "dumped/third/gcda$PWD/work.gcda" ]

	# Nothing makes up for the last mark.
	lose $'\x11\x85\x01\x03'
	expect_exit 3 profbuf extract -o out damaged
	expect_match stderr 'interval 3 of .*: only [0-9]+ of [0-9]+ records are intact'
}

# Captures that users have stored must stay readable. This file never changes.
test_a_stored_capture() {
	local stored=$root/selftests/captures/v1-marks.pbuf label

	for label in first:4 second:13 third:2; do
		profbuf extract --label "${label%:*}" -o out "$stored"
		find out -name work.gcda -exec gcov-dump -l {} + >counters
		expect_match counters " 0: ${label#*:} "
		profbuf report --json --label "${label%:*}" "$stored" >facts
		jq -e "[.timers[].total_ns / 1e6, ([.functions[].samples] | add), .losses[].count] | unique == [${label#*:}]" facts
	done

	# A reader that does not know these types must not skip them in silence.
	expect_equal "the heads of the new records" \
		"$(LC_ALL=C grep -aoP '^\xfb\K.(?=[\x80-\x8f])' "$stored" | sort -u)" $'\x11'
}

run_tests "$@"
