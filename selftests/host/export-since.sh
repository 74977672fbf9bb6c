#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# export --since, and the manual's script for Pyroscope. selftests/programs/export/growing.c says
# what figures its N stands for.

# shellcheck source=selftests/ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=selftests/programs/export/lib.sh
. "$root/selftests/programs/export/lib.sh"

export TZ=UTC

setup() {
	local flags=(-I"$root"/{include,module/core,module/ports/hosted})

	build_generator export/growing
	gcc -pg -c "$root"/selftests/programs/core/{work,arguments}.c
	gcc "${flags[@]}" -Wl,--build-id -o script "$root/selftests/programs/core/script.c" ./*.o \
		"$root"/module/{core,ports/hosted}/*.c
}

# update ARGUMENT...: appends a snapshot to ./board.pbuf, as a collector does
update() {
	"$shared/growing" "$@" >>board.pbuf
}

# replace ARGUMENT...: makes it the only one, as in /dev/profbuf
replace() {
	"$shared/growing" "$@" >board.pbuf
}

# next FORMAT [OPTION...]: leaves ./as.FORMAT
next() {
	rm -f "as.$1"
	expect_exit 0 profbuf export --since state -o "as.$1" --format "$@" board.pbuf
}

# expect_new N
expect_new() {
	local expected=

	next folded
	[ "$1" = 0 ] || expected="$1,$((2 * $1)),$((4 * $1))"
	expect_equal "the new samples" "$(sed -E 's/.* (.*)000000$/\1/' as.folded | paste -sd ,)" "$expected"
}

# expect_span SECONDS DURATION: of ./as.pprof; the first is after the generator's start
expect_span() {
	pprof -raw >raw
	expect_match raw "^Time: $(date -d "@$((1800000000 + $1))" '+%F %T') "
	expect_match raw "^Duration: $2\$"
}

test_each_export_has_what_is_new() {
	update 1 1 10 a=10
	next pprof
	expect_span 0 10s
	update 1 2 25 a=13
	next pprof
	expect_span 10 15s
	expect_equal "samples" "$(pprof_flat samples | paste -sd ,)" "12 memcpy,9 drv_write"
	expect_equal "calls" "$(pprof_flat calls)" "18 drv_write"
	expect_equal "waiting" "$(pprof_flat blocked_time)" "15000000 drv_write"
	expect_match stderr '^profbuf: warning: 3 samples dropped'
	update 1 3 30 a=14
	next callgrind
	expect_match as.callgrind '^totals: 7 5000000 6$'
}

test_nothing_new_is_an_empty_profile() {
	update 1 1 10 a=10
	expect_new 10
	expect_new 0
	update 1 2 20 a=10
	next pprof --strict --task dd --image drv
	expect_span 10 10s
	expect_equal "samples" "$(pprof_flat samples)" ""
}

test_a_reset_or_a_reboot_counts_from_zero() {
	replace 1 1 10 a=10
	expect_new 10
	replace 2 1 30 a=20
	next pprof
	expect_span 10 20s
	expect_equal "calls" "$(pprof_flat calls)" "120 drv_write"

	# A collector also has the end of the recording before.
	update 2 2 35 a=21
	update 3 1 40 a=2
	expect_new 3
}

test_a_rebuilt_module_has_both_builds() {
	update 1 1 10 a=10
	next pprof
	update 1 2 20 a=11 b=5
	next pprof
	expect_equal "the old build's" "$(pprof_flat samples -tagfocus=build=^61$ | paste -sd ,)" "3 drv_write,4 memcpy"
	expect_equal "the new build's" "$(pprof_flat calls -tagfocus=build=^62$)" "30 drv_write"
	expect_equal "the module's" "$(pprof_flat samples -tagfocus=image=^drv$ | paste -sd ,)" "18 drv_write,24 memcpy"

	# To a server, the addresses in a function are one place. That leaves four stacks for each build.
	pprof -raw >raw
	expect_equal "the samples" "$(grep -c 'host:\[board\]' raw)" 8
}

test_intervals_make_no_difference() {
	replace 1 1 10 a=10
	expect_new 10
	MARK=first replace 1 2 20 a=12
	expect_new 2
	FOLDED=1 replace 1 3 30 a=15
	expect_new 3
}

test_compacting_and_old_copies_repeat_nothing() {
	update 1 1 10 a=10
	cp board.pbuf old
	update 1 2 20 a=12
	expect_new 12
	profbuf merge -o board.pbuf board.pbuf
	expect_new 0
	cp old board.pbuf
	expect_new 0
	update 1 3 30 a=13
	expect_new 1
}

test_many_recordings_may_leave_and_come_back() {
	local id builds=()

	# These are too many for the tool to keep in memory.
	for id in {1..60}; do
		builds+=("$id=1")
	done
	for id in {1..60}; do
		update "$id" 1 "$id" "${builds[@]}"
	done
	next callgrind
	expect_match as.callgrind "^totals: $((7 * 3600)) "
	mv board.pbuf all
	replace 99 1 70 a=1
	expect_new 1
	cat all >>board.pbuf
	expect_new 0

	replace 99 1 70 a=1
	expect_new 0
	update 8 2 80 1=3
	update 9 2 80 1=30
	expect_exit 3 profbuf export --format callgrind --since state -o last board.pbuf
	expect_match stderr 'recording 0+9 was missing from earlier exports'
	expect_match last '^totals: 14 '
}

test_half_an_update_waits_once() {
	update 1 1 10 a=10
	expect_new 10
	"$shared/growing" 1 2 20 a=15 >whole
	head -n -3 whole >>board.pbuf
	expect_new 0
	expect_match stderr 'left for the next export'
	tail -n 3 whole >>board.pbuf
	expect_new 5

	# Here the target crashes before its seal.
	"$shared/growing" 1 3 30 a=17 | head -n -1 >>board.pbuf
	expect_new 0
	expect_new 2
	expect_new 0
	expect_no_match stderr .
}

test_firmware_adds_up_wherever_its_log_is_read() {
	local steps=(calls 16 work 3 dump quiet work 5 mark one work 7 mark two work 1 dump quiet) lines

	"$shared/script" "${steps[@]}" >whole
	for ((lines = 1; lines <= $(wc -l <whole); lines++)); do
		head -n "$lines" whole >board.pbuf
		profbuf export --format callgrind --since state -o "$lines.out" board.pbuf || [ $? = 3 ]
	done
	sed -n 's/^totals: \([1-9]\)/\1/p' ./*.out >calls
	(($(wc -l <calls) >= 4)) || fail "the four snapshots gave only $(cat calls)"
	expect_equal "the calls" "$(paste -sd + calls | bc)" "$(profbuf report --json whole | jq .totals.calls)"

	ID=0 "$shared/script" "${steps[@]}" >board.pbuf
	expect_exit 1 profbuf export --format pprof --since state -o new board.pbuf
	expect_match stderr 'a recording has no id'
}

test_a_failure_leaves_the_state_alone() {
	local export=(profbuf export --format pprof --since state)

	update 1 1 10 a=10
	expect_exit 1 "${export[@]}" -o ./state board.pbuf
	expect_match stderr 'name the same file'
	expect_new 10
	update 1 2 20 a=11
	expect_exit 1 "${export[@]}" -o as.folded board.pbuf
	expect_match stderr 'may hold a change that has not been sent'
	expect_exit 1 "${export[@]}" -o missing/new board.pbuf
	expect_exit 1 "${export[@]}" -o new --image other board.pbuf
	prlimit --fsize=40 "${export[@]}" -o new board.pbuf 2>&1 | cat >stderr || [ $? = 1 ]
	expect_match stderr 'File too large'
	expect_exit 2 "${export[@]}" board.pbuf
	expect_exit 2 "${export[@]}" -o new --label first board.pbuf
	expect_exit 2 "${export[@]}" -o new <board.pbuf
	expect_match stderr 'name it with --host'
	expect_exit 2 profbuf export --format json --since state -o new board.pbuf
	[ ! -e new ] || fail "a failed export left its output"
	expect_new 1
}

test_a_damaged_state_is_refused() {
	local damaged

	update 1 1 10 a=10
	expect_new 10
	head -n -1 state >short
	LC_ALL=C sed '2s/^./x/' state >changed
	: >empty
	cp board.pbuf capture
	for damaged in short changed empty capture; do
		cp "$damaged" before
		expect_exit 1 profbuf export --format pprof --since "$damaged" -o new board.pbuf
		expect_match stderr "cannot use --since $damaged: it is damaged"
		cmp before "$damaged"
	done
}

test_exports_at_once_share_the_change() {
	local number pids=()

	update 1 1 10 a=10
	for number in {1..6}; do
		profbuf export --format folded --since state -o "$number.txt" board.pbuf &
		pids+=($!)
	done
	for number in "${pids[@]}"; do
		wait "$number"
	done
	expect_equal "the lines" "$(cat ./*.txt | wc -l)" 3
}

test_the_manuals_script_loses_nothing() {
	local port status snapshot=0

	sed -n '/^# send-profile /,/^```/p' "$root/Documentation/time.md" | head -n -1 >send-profile
	mkdir received
	mkfifo ready
	python3 "$root/selftests/programs/export/ingest.py" >ready &
	trap 'kill $(jobs -p)' EXIT
	read -r port <ready
	for status in 200 503 302 422 200; do
		echo "$status" >status
		((++snapshot))
		update 1 "$snapshot" "$snapshot" "a=$((snapshot * snapshot))"
		no_proxy=127.0.0.1 sh send-profile board.pbuf queue "http://127.0.0.1:$port"
	done
	expect_equal "what is left" "$(ls -A queue)" state
	go tool pprof -proto received/{0..4}.pprof >as.pprof
	expect_equal "samples" "$(pprof_flat samples -tagfocus=host=board | paste -sd ,)" "100 memcpy,75 drv_write"
}

run_tests "$@"
