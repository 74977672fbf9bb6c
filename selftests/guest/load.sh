#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Counts are exact, and no read shows code that never ran, while four tasks preempt each
# other on two CPUs. $READS says how many reads of each of four kinds are taken.

reads=${READS:-15}

# shellcheck source=selftests/modules/busy.sh
source "$(dirname "$0")/../modules/busy.sh"
# shellcheck source=selftests/judges.sh
source "$root/selftests/judges.sh"

guest_reads() {
	guest_snapshots
	for i in $(seq "$(guest_read_count)"); do
		echo "mark $i" >/dev/profbuf
		usleep 2000
	done
	keep marks
	mkdir out/resets
	for i in $(seq "$(guest_read_count)"); do
		echo reset >/dev/profbuf
		cat /dev/profbuf >"out/resets/$i.pbuf"
	done
	profbuf stream --interval 20ms --to out/stream.pbuf &
	until [ "$(grep -cs '^..'"$(printf '\1')" out/stream.pbuf)" -gt "$(guest_read_count)" ] 2>/dev/null; do
		sleep 0.2
	done
	kill $!
	wait $!
}

in_guest() {
	if [ -e crash ]; then
		guest_start_churn
		sleep 1
		echo c >/proc/sysrq-trigger
	fi
	profbuf start --calls pbtest
	act timer 500
	guest_on_both_cpus calls 5000000
	wait
	act timer 0
	cat /sys/module/pbtest/parameters/ticks >out/ticks
	keep exact
	profbuf stop

	guest_start_churn
	guest_reads
	guest_end_load
	keep at_rest
}

setup() {
	make_links
	boot --cpus 2 --module "$pbtest_coverage/pbtest.ko" --file links.tar
}

test_two_cpus_and_an_interrupt_lose_no_count() {
	local ticks

	ticks=$(cat "$shared/ticks")
	[ "$ticks" -gt 0 ]
	extract exact
	expect_hits target $((10000000 + ticks))
	expect_calls pbtest_target $((10000000 + ticks))
	expect_callers pbtest_target run_calls=10000000 "tick=$ticks"
}

test_no_read_shows_code_that_never_ran() {
	local i seals

	mapfile -t seals < <(LC_ALL=C grep -anP '^\xfb.\x01\x00\x00' "$shared/stream.pbuf" | cut -d : -f 1)
	mkdir reads
	profbuf extract --strict --split -o reads/marks "$shared/marks.pbuf"
	for ((i = 1; i <= reads; i++)); do
		profbuf extract --strict -o "reads/snapshot$i" "$shared/snapshots/$i.pbuf"
		profbuf extract --strict -o "reads/reset$i" "$shared/resets/$i.pbuf"
		head -n "${seals[i]}" "$shared/stream.pbuf" | profbuf extract --strict -o "reads/update$i"
	done
	expect_sound reads $((4 * reads))
	expect_judges_read reads
	expect_equal "consistent" "$(status_of marks .consistent)" true
}

test_nor_does_a_panic() {
	touch crash
	boot --cpus 2 --allow-bugs --append profbuf.dump_on_panic=1 --file crash \
		--module "$pbtest_coverage/pbtest.ko"
	profbuf extract --strict -o read console.log
	expect_sound read 1
	expect_judges_read read
}

# The reset came while as many as four tasks were in churn(), and they have left since.
test_a_count_is_off_by_no_more_than_the_tasks_inside() {
	local calls spins

	extract at_rest
	annotate pbtest >listing
	calls=$(awk '/^function churn called/ { print $4 }' listing)
	spins=$(marked churn <listing)
	((calls > 0 && spins >= calls && spins <= calls + 4)) || fail "$calls calls, and $spins spins"
}

run_tests "$@"
