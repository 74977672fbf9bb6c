# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Judges times by what "profbuf report" makes of them.

# report ARGUMENT...: leaves ./report.json for the functions below
report() {
	profbuf report --json "$@" >report.json
}

# figure functions|timers NAME KEY: one line for each of that name
figure() {
	jq --arg name "$2" ".$1[] | select(.name == \$name) | .$3" report.json
}

# expect_figures functions|timers NAME KEY=VALUE...
expect_figures() {
	local pair

	for pair in "${@:3}"; do
		expect_equal "${pair%=*} of $2" "$(figure "$1" "$2" "${pair%=*}")" "${pair#*=}"
	done
}

# expect_ms functions|timers NAME KEY MILLISECONDS: within 5%
expect_ms() {
	local ns

	ns=$(figure "$1" "$2" "$3")
	echo "$3 of $2 is $ns"
	((ns >= $4 * 950000 && ns <= $4 * 1050000)) || fail "that is not within 5% of $4 ms"
}

# expect_timed_callers FUNCTION CALLER=COUNT...: all of them, in the order of their names
expect_timed_callers() {
	expect_equal "the callers of $1" \
		"$(figure functions "$1" 'callers[] | "\(.name)=\(.calls)"' | sort | xargs)" "${*:2}"
}

# expect_losses UNTIMED UNENDED: and no others
expect_losses() {
	local sums='def sum(f): [.losses[] | select(.what | f).count] | add // 0;
		"\(sum(test("not timed"))) \(sum(test("never returned"))) \(sum(true))"'

	expect_equal "untimed calls, unended calls and all losses" "$(jq -r "$sums" report.json)" \
		"$1 $2 $(($1 + $2))"
}

# What spins.h does
expect_spins() {
	local ms

	for ms in 1 2 4; do
		expect_ms functions "flat_$ms" self_ns $ms
		expect_ms functions "nested_$ms" self_ns $ms
		expect_ms functions "nested_$ms" total_ns $((2 * ms - 1))
	done
	expect_timed_callers nested_1 nested_2=1
	expect_ms timers "four ms" total_ns 4
	expect_figures functions recurse calls=4
	expect_ms functions recurse self_ns 4
	expect_ms functions recurse total_ns 4
}
