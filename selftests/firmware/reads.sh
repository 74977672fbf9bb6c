# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Runs the firmware in load/, and judges each read that it makes of its counters.

# shellcheck source=selftests/firmware/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"
# shellcheck source=selftests/judges.sh
. "$root/selftests/judges.sh"

load=$root/selftests/firmware/load

# run_load BOARD ARGUMENT...: leaves ./log and ./ram. Boards share the sample's libraries.
run_load() {
	[ "$1" != virt ] || cross=riscv64-unknown-elf-
	mkdir -p "$shared"
	make -s -f "$load/Makefile" PROFBUF_OUT="$shared/$1" BOARD="$1" QEMU_FLAGS="$(dirty_ram "$1")" \
		"${@:2}" run
}

# extract_quietly FOLDER ARGUMENT...: a dump alone lacks the marks before it, and RAM has no id
extract_quietly() {
	expect_exit 0 profbuf extract --strict --elf firmware.elf -o "$@"
	expect_equal "what extract said" "$(sed -E '/: wrote |later snapshots give|no recording id/d' stderr)" ""
}

# extract_reads ROUNDS: a folder under ./reads for each dump, mark and copy of the RAM
extract_reads() {
	local file start

	mkdir pieces reads
	awk '/^dump/ { file = "pieces/dump" $2 + 0 } /^mark/ { close(file); file = "" }
		file { print >file }' log
	for file in pieces/dump*; do
		extract_quietly "reads/${file#*/}" "$file"
	done
	extract_quietly reads/marks --split log

	start=$("${cross}nm" firmware.elf | awk '$3 == "data_start" { print "0x" $1 }')
	split -d -a 3 -n $(($1 + 1)) ram pieces/ram
	for file in pieces/ram*; do
		extract_quietly "reads/${file#*/}" --memory "$file@$start"
	done
	ln -s "reads/${file#*/}" last-ram
}

marked_lines() {
	grep -n "/\* $1 \*/" "$load/work.c" | cut -d : -f 1 | jq -s -c .
}

# expect_no_false_count READS: under ./reads
expect_no_false_count() {
	find reads -name work.gcda -exec "${cross}gcov" --json-format --stdout -b {} + |
		jq -r --argjson never "$(marked_lines never)" --argjson one_way "$(marked_lines 'one way')" '
			.files[].lines as $lines | [$lines[] | .count, .branches[].count] as $counts |
			[$lines[] | select(.line_number | IN($never[])) | .count] as $unrun |
			[$lines[] | select(.line_number | IN($one_way[])) | [.branches[].count] | min] as $untaken |
			if ($unrun | length) != ($never | length) then "a line is missing"
			elif ($untaken | length) != ($one_way | length) then "a branch is missing"
			elif any($unrun[], $untaken[]; . != 0) then "a false hit in \(.data_file)"
			elif any($counts[]; . < 0 or . > 4e9) then "a negative count in \(.data_file)"
			elif all($counts[]; . == 0) then "idle"
			else "good" end' >verdicts
	expect_exit 1 grep -Ev '^(good|idle)$' verdicts
	expect_equal "the number of reads" "$(wc -l <verdicts)" "$1"
	# Only the mark after the load has stopped can be empty.
	expect_between "the reads with no count" "$(awk '/idle/ { n++ } END { print n + 0 }' verdicts)" 0 1
}

# expect_own_counts FOLDER
expect_own_counts() {
	expect_equal "the calls in $1" "$(hits work 'own->calls++' "$1")" "$(logged calls)"
	expect_equal "the turns in $1" "$(hits work 'own->turns++' "$1")" "$(logged turns)"
	expect_equal "the odd values in $1" "$(hits work 'own->odd++' "$1")" "$(logged odd)"
}

# calls_in_mark FOLDER: an interval may have no arcs, and then gprof refuses to draw a graph
calls_in_mark() {
	[ -e "$1/gmon.out" ] || return 0
	"${cross}gprof" --file-info "$1"/{symbols.elf,gmon.out} >records
	grep -qw '0 call-graph records' records || calls work draw "$1"
}

# reads_are_right BOARD ROUNDS [MAKE_ARGUMENT...]: each round makes three reads
reads_are_right() {
	run_load "$1" ROUNDS="$2" "${@:3}"
	extract_reads "$2"
	expect_no_false_count $((3 * $2 + 2))

	extract_quietly out log
	expect_own_counts out
	expect_own_counts last-ram/
	expect_equal "the sum of the marks' arcs" "$(for mark in reads/marks/*; do
		calls_in_mark "$mark"
	done | jq -s add)" "$(logged calls)"
	expect_equal "the arcs" "$(calls work draw)" "$(logged calls)"
	expect_equal "the samples" "$(profbuf inspect --json log | jq '.images[0].samples')" "$(logged samples)"
	# Two harts run as the host schedules them, so nothing makes their interrupts meet.
	[ "$1" = virt ] || expect_between "the nested interrupts" "$(logged overlaps)" 1 1000000000
}

expect_judges_read_all() {
	use_newest_judges
	expect_lcov_accepts reads --branch-coverage --gcov-tool "${cross}gcov"
	expect_match cov.info "^DA:$(marked_lines never | jq '.[0]'),0$"
	expect_silence gcovr --root "$root" --gcov-executable "${cross}gcov" --csv -- reads
	expect_match stdout '^selftests/firmware/load/work\.c,[0-9]+,[1-9]'
}
