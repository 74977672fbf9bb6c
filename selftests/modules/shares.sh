# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2034 # the tests use the path
#
# For tests of stacks, which compare a report with what pbshares.ko has measured itself.

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

pbshares=$kernel_out/pbshares/pbshares.ko

# guest_steps NAME ROUNDS STEP...: takes them, and saves the time of each and a capture
guest_steps() {
	name=$1
	shift
	echo "$*" >/proc/pbshares
	cat /proc/pbshares >"out/$name.truth"
	keep "$name"
}

# report_on NAME [OPTION...]: into report.json, with nothing to warn of
report_on() {
	profbuf report --json --strict "${@:2}" "$shared/$1.pbuf" >report.json
}

# query FILTER: of report.json
query() {
	jq -r 'def inclusive($name): [.functions[] | select(.name == $name).inclusive][0] // {};
		def time: .cpu_ns + .blocked_ns + .runnable_ns;
		def lost($cause): [.losses[] | select(.cause == $cause).count] | add // 0;
		'"$1" report.json
}

# expect_true FILTER
expect_true() {
	expect_equal "'$1'" "$(query "$1")" true
}

# expect_near WHAT NUMBER EXPECTED MARGIN
expect_near() {
	awk -v a="$2" -v b="$3" -v margin="$4" 'BEGIN { exit !(a - b <= margin && b - a <= margin) }' ||
		fail "$1 is $2, and should be within $4 of $3"
}

# expect_true_shares NAME: each step's time in report.json is within 3 points of the truth
expect_true_shares() {
	local whole step time share truth

	whole=$(awk '{ sum += $2 } END { printf "%.0f", sum }' "$shared/$1.truth")
	[ "$whole" -gt 0 ]
	while read -r step time; do
		share=$(query "(inclusive(\"$step\") | time) * 100 / $whole")
		truth=$(jq -n "$time * 100 / $whole")
		printf '# %-14s %5.1f%%, and truly %5.1f%%\n' "$step" "$share" "$truth"
		expect_near "the share of $step" "$share" "$truth" 3
	done <"$shared/$1.truth"
}
