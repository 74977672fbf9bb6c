#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# perf and profbuf sample the same work in one guest, and must give each function the same share.

# shellcheck source=selftests/modules/shares.sh
source "$(dirname "$0")/../modules/shares.sh"

in_guest() {
	work="100 own_code kernel_callee long_path short_path nap contend"

	profbuf start --samples --rate 9973 pbshares
	guest_steps profbuf "$work"
	profbuf stop

	export LD_LIBRARY_PATH=/work/perf
	perf/perf record -q -B -N -g -e cpu-clock -F 9973 -o /tmp/perf.data \
		sh -c "echo $work >/proc/pbshares"
	perf/perf script -i /tmp/perf.data -F ip,sym >out/perf.txt
}

setup() {
	case ${SYSROOT-} in
	"") install -D "$(command -v perf)" perf/perf ;;
	*) ln -s "$("$root/selftests/scripts/fetch-perf.sh" "${SYSROOT##*/}")" perf ;;
	esac
	boot --icount --module "$pbshares" --file perf
}

# perf_samples FUNCTION: how many have it on their stack, below the module's entry
perf_samples() {
	awk -v RS= -v name="$1" '/ run(\n|$)/ && $0 ~ " " name "(\n|$)" { n++ } END { print n + 0 }' \
		"$shared/perf.txt"
}

test_perf_gives_the_same_shares() {
	local name ours theirs whole

	whole=$(perf_samples run)
	((whole > 1000)) || fail "perf has only $whole samples in the module"
	report_on profbuf
	for name in own_code kernel_callee vsnprintf long_path short_path shared nap contend; do
		ours=$(query "(inclusive(\"$name\").samples // 0) * 100 / inclusive(\"run\").samples")
		theirs=$(jq -n "$(perf_samples "$name") * 100 / $whole")
		printf '# %-14s %5.1f%%, and by perf %5.1f%%\n' "$name" "$ours" "$theirs"
		expect_near "the share of $name" "$ours" "$theirs" 3
	done
}

run_tests "$@"
