# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For tests that take snapshots while both CPUs run pbtest.ko. The guest needs links.tar.

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

: "${snapshots:?is how many to take}"

# The preemption models that this kernel can run with. PREEMPT_RT and lazy count as full.
if kernel_has PREEMPT_DYNAMIC && ! kernel_has PREEMPT_LAZY; then
	models=(voluntary full)
elif kernel_preempts; then
	models=(full)
else
	models=(voluntary)
fi
eval "guest_models() { echo ${models[*]}; }"

# One cp then takes all the snapshots: a process costs more than a snapshot.
make_links() {
	mkdir links
	for i in $(seq "$snapshots"); do
		ln -s /dev/profbuf "links/$i.pbuf"
	done
	tar -cf links.tar links
}

# guest_on_both_cpus ACTION N: starts it, and sets $jobs. The reader keeps priority.
guest_on_both_cpus() {
	jobs=
	for cpu in 0 1; do
		taskset -c $cpu sh -c "echo $1 $2 >/proc/pbtest" &
		renice -n 19 -p $!
		jobs="$jobs $!"
	done
}

# guest_snapshots PREEMPTION_MODEL
guest_snapshots() {
	[ "$(guest_models)" = "$1" ] || echo "$1" >/sys/kernel/debug/sched/preempt
	tar -xf links.tar
	profbuf reset
	mkdir "out/$1"
	guest_on_both_cpus churn 4000000000
	cp -L links/* "out/$1"
	# shellcheck disable=SC2086 # a list of process ids
	kill $jobs
	wait
	keep "$1"
}

# judge MODEL: a line for each snapshot, with extract's verdict, gcov's, and the rounds so far
judge() {
	local flag verdict

	for i in $(seq "$snapshots"); do
		flag=unflagged verdict=sound
		expect_exit 0 profbuf extract -o out "$shared/$1/$i.pbuf"
		[[ $(<stderr) != *consistent* ]] || flag=flagged
		annotate pbtest >listing
		if [ "$(marked never <listing)" != "0 0" ] ||
			grep -qE '(^ *|taken |returned )(-[0-9]|[0-9]{19})' listing; then
			verdict=torn
		fi
		echo "$flag $verdict $(marked churn <listing)"
	done
}

expect_consistent_snapshots() {
	judge voluntary >verdicts
	expect_equal "the number of sound snapshots" "$(grep -c '^unflagged sound' verdicts)" "$snapshots"
	[ "$(sort -u verdicts | wc -l)" -gt $((snapshots / 2)) ] || fail "the load did not run"
	expect_equal "consistent" "$(status_of voluntary .consistent)" true
}

expect_flagged_snapshots() {
	judge full >verdicts
	expect_equal "the number of flagged snapshots" "$(grep -c ^flagged verdicts)" "$snapshots"
	expect_match verdicts torn
	expect_exit 3 profbuf extract --strict -o out "$shared/full/1.pbuf"
	expect_match stderr "$preemption_warning"
	expect_equal "consistent" "$(status_of full .consistent)" false
}

# add_snapshot_test MODEL
# shellcheck disable=SC2317 # run_tests calls them
add_snapshot_test() {
	case $1 in
	voluntary) test_snapshots_under_load_are_consistent() { expect_consistent_snapshots; } ;;
	full) test_full_preemption_tears_snapshots_and_flags_them() { expect_flagged_snapshots; } ;;
	esac
}
