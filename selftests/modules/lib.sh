# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2034 # the tests use the paths
#
# For tests that run the test modules in a guest. A boot takes seconds, so a
# script boots once, in its setup, and leaves a capture for each of its tests to
# judge with gcov and gprof.

# shellcheck source=selftests/ktap.sh
source "$(dirname "${BASH_SOURCE[0]}")/../ktap.sh"

: "${KERNEL:?is the image to boot}" "${KDIR:?holds its headers}"
[ -s "$KDIR/include/config/auto.conf" ] || fail "$KDIR holds no configured headers"
kernel_out=$build/kernel/$(cut -d '"' -f 2 "$KDIR/include/generated/utsrelease.h")
pbtest_plain=$kernel_out/pbtest-plain
pbtest_coverage=$kernel_out/pbtest-${COUNTERS:-coverage} # or atomic

# kernel_has OPTION...: any of them
kernel_has() {
	local IFS='|'

	grep -qxE "CONFIG_($*)=y" "$KDIR/include/config/auto.conf"
}

# kernel_preempts: a task can lose its CPU anywhere in the kernel, and not only in a call
kernel_preempts() {
	kernel_has PREEMPT PREEMPT_LAZY PREEMPT_RT
}

# In the guest: act ACTION N [CPU] runs a workload of pbtest.ko.
act() {
	if [ $# = 3 ]; then
		taskset -c "$3" sh -c "echo $1 $2 >/proc/pbtest"
	else
		echo "$1 $2" >/proc/pbtest
	fi
}

# In the guest: keep NAME saves a capture, and the status that goes with it.
keep() {
	cat /dev/profbuf >"out/$1.pbuf"
	profbuf status --json >"out/$1.json"
}

# In the guest: attempt NAME COMMAND... saves what it prints, and then its status.
attempt() {
	local name=$1 status=0

	shift
	"$@" >"out/$name.txt" 2>&1 || status=$?
	echo "status $status" >>"out/$name.txt"
}

# boot [VM_OPTION...]: runs the script's function in_guest there, under BusyBox's
# "sh -e", with the script's functions named guest_*. Its ./out comes back to ".".
# The modules stay as the function left them.
boot() {
	local helpers

	mapfile -t helpers < <(compgen -A function | try_grep ^guest_)
	profbuf vm --kernel "$KERNEL" --timeout "${boot_seconds:-$((300 * ${SLOWDOWN:-1}))}" -o . \
		--guest busybox --no-unload "$@" -- \
		sh -ec "$(declare -f act keep attempt in_guest "${helpers[@]}"); in_guest"
}

# extract NAME [OPTION...]: into ./out, with nothing to warn of
extract() {
	profbuf extract --strict -o out "${@:2}" "$shared/$1.pbuf"
}

# status_of NAME FILTER: a value from the status, by jq
status_of() {
	jq -r "$2" "$shared/$1.json"
}

# annotate FILE [FOLDER]: gcov's listing of FILE.c, from ./out or FOLDER
annotate() {
	local gcda

	gcda=$(find "${2-out}/gcda" -name "$1.gcda")
	[ "$gcda" ] || fail "there is no $1.gcda"
	gcov --stdout --branch-probabilities --branch-counts "$gcda" 2>gcov.errors
	[ ! -s gcov.errors ] || fail "gcov complains: $(cat gcov.errors)"
}

# marked MARK: the counts, in such a listing, of the lines with "mark: MARK"
marked() {
	awk -F : -v mark="/* mark: $1 */" \
		'index($0, mark) { gsub(/[ *]/, "", $1); sub(/#####/, 0, $1); print $1 }' | paste -sd ' '
}

# expect_hits MARK COUNT [FILE]: by default in pbtest.c
expect_hits() {
	local hits

	hits=$(annotate "${3-pbtest}" | marked "$1")
	expect_equal "gcov's count of '$1'" "$hits" "$2"
}

flat_profile() {
	gprof --brief --flat-profile out/symbols.elf out/gmon.out
}

# expect_calls FUNCTION COUNT
expect_calls() {
	local calls

	calls=$(flat_profile | awk -v name="$1" 'NF == 7 && $7 == name { n = $4 } END { print n + 0 }')
	expect_equal "gprof's count of calls to $1" "$calls" "$2"
}

# expect_callers FUNCTION CALLER=COUNT...: all that the call graph has, in any order
expect_callers() {
	local callers

	callers=$(gprof --brief --graph out/symbols.elf out/gmon.out | awk -v name="$1" '
		/^-+$/ { above = "" }
		/^\[/ && $(NF - 1) == name { printf "%s", above }
		/^ / && $3 ~ /\// { above = above $4 "=" ($3 + 0) "\n" }' | sort)
	expect_equal "the callers of $1" "$callers" "$(printf '%s\n' "${@:2}" | sort)"
}
