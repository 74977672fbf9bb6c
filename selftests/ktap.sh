# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# KTAP for tests written in bash. A script sources this, defines functions named
# test_*, and calls run_tests. Each test runs under "set -e" in a folder of its
# own. A function named setup runs once before them, in the folder $shared.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${PROFBUF_BUILD:-$root/build}
PATH=$build:$PATH
export LC_ALL=C.UTF-8

fail() {
	echo "$*" >&2
	exit 1
}

# expect_equal WHAT ACTUAL EXPECTED
expect_equal() {
	[ "$2" = "$3" ] || fail "$1 is '$2', expected '$3'"
}

# expect_match FILE REGEX
expect_match() {
	grep -qE -- "$2" "$1" || fail "no '$2' in $1:"$'\n'"$(head -n 40 "$1")"
}

# expect_exit STATUS COMMAND...: leaves the output in the files stdout and stderr
expect_exit() {
	local expected=$1 status=0

	shift
	"$@" >stdout 2>stderr || status=$?
	[ "$status" = "$expected" ] ||
		fail "$* gave status $status, expected $expected:"$'\n'"$(tail -n 40 stderr)"
}

# run_in FOLDER FUNCTION: prints the function's output as diagnostics if it fails
run_in() {
	local status

	mkdir -p "$1"
	(
		set -eEo pipefail
		trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: failed: $BASH_COMMAND" >&2' ERR
		cd "$1"
		"$2"
	) </dev/null >"$1.log" 2>&1
	status=$?
	[ "$status" = 0 ] || tail -n 60 "$1.log" | sed 's/^/# /'
	return "$status"
}

# run_tests [NAME...]: all tests, or those named. With KEEP=1 their files stay.
run_tests() {
	local names=("$@") name number=0 result=0 ready=0 status

	[ $# -gt 0 ] || mapfile -t names < <(compgen -A function test_ | cut -c 6-)
	scratch=$(mktemp -d)
	shared=$scratch/setup
	trap 'if [ "${KEEP-}" ]; then echo "# files are in $scratch"; else rm -rf "$scratch"; fi' EXIT

	echo "KTAP version 1"
	echo "1..${#names[@]}"
	if declare -F setup >/dev/null; then
		run_in "$shared" setup
		ready=$?
	fi
	for name in "${names[@]}"; do
		number=$((number + 1))
		status=$ready
		if [ "$ready" = 0 ]; then
			run_in "$scratch/$name" "test_$name"
			status=$?
		fi
		if [ "$status" = 0 ]; then
			echo "ok $number $name"
		else
			echo "not ok $number $name"
			result=1
		fi
	done
	return "$result"
}
