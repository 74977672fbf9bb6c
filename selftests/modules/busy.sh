# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For tests that read the counters while both CPUs run pbtest.ko. The guest needs links.tar.

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

: "${reads:?is how many to take}"
eval "guest_read_count() { echo $reads; }"

# One cp then takes all the snapshots: a process costs more than a snapshot.
make_links() {
	mkdir links
	for i in $(seq "$reads"); do
		ln -s /dev/profbuf "links/$i.pbuf"
	done
	tar -cf links.tar links
}

# guest_on_both_cpus ACTION N: starts it, and adds to $jobs. The reader keeps priority.
guest_on_both_cpus() {
	for cpu in 0 1; do
		taskset -c $cpu sh -c "echo $1 $2 >/proc/pbtest" &
		renice -n 19 -p $!
		jobs="${jobs-} $!"
	done
}

# Four tasks, under the most preemption that the kernel has
guest_start_churn() {
	[ ! -e /sys/kernel/debug/sched/preempt ] || echo full >/sys/kernel/debug/sched/preempt
	jobs=
	guest_on_both_cpus churn 4000000000
	guest_on_both_cpus churn 4000000000
}

guest_end_load() {
	# shellcheck disable=SC2086 # a list of process ids
	kill $jobs
	wait
}

guest_snapshots() {
	tar -xf links.tar
	mkdir out/snapshots
	cp -L links/* out/snapshots
}

# expect_sound FOLDER COUNT: by gcov, no pbtest.gcda in it has a false hit or a negative count
expect_sound() {
	local source=$root/selftests/modules/pbtest/pbtest.c

	find "$1" -name pbtest.gcda -exec sh -c 'for f; do gcov -b --json-format -t "$f"; done' - {} + |
		jq -c --argjson never "[$(grep -n 'mark: never' "$source" | cut -d : -f 1 | paste -sd ,)]" '
			(.files[] | select(.file | endswith("pbtest.c"))) as $own | {
				never: [$own.lines[] | select(.line_number | IN($never[])).count],
				not_taken: [$own.lines[] | select(.line_number + 1 | IN($never[])) |
					[.branches[].count] | min],
				negative: [.. | numbers | select(. < 0 or . > 1e15)],
				rounds: ($own.functions[] | select(.name == "churn").execution_count) }' >verdicts
	expect_equal "the number of sound reads" \
		"$(grep -cF '{"never":[0,0],"not_taken":[0,0],"negative":[],' verdicts)" "$2"
	[ "$(grep -v ':0}' verdicts | sort -u | wc -l)" -gt $(($2 / 2)) ] || fail "the load did not run"
}

# expect_judges_read FOLDER: lcov 2, genhtml and gcovr take every read in it
#
# lcov adds up what it has for a source before it checks that, so each read gets another name.
expect_judges_read() {
	local gcno name count=0

	use_newest_judges
	expect_exit 0 gcovr --root "$pbtest_coverage" --include-internal-functions --csv -- "$1"
	expect_match stdout 'pbtest\.c,[0-9]+,[1-9]'
	mkdir sources
	while read -r gcno; do
		printf -v name 'p%05d.c' $((count += 1))
		LC_ALL=C sed -i "s/pbtest\\.c/$name/g" "$gcno"
		ln -s "$root/selftests/modules/pbtest/pbtest.c" "sources/$name"
	done < <(find "$1" -name pbtest.gcno)
	expect_silence lcov -c -d "$1" -o cov.info --substitute "s|.*/(p\\d+\\.c)|$PWD/sources/\$1|"
	expect_equal "the sources that lcov read" "$(grep -c "^SF:$PWD/sources" cov.info)" "$count"
	expect_silence genhtml --no-sourceview -o html cov.info
}
