# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# KTAP for tests written in bash. A script sources this, defines functions named
# test_*, and calls run_tests. Each test runs in a folder of its own. A function
# named setup runs once before them, in the folder $shared.
#
# Any command that fails, even inside $(...), <(...) or a pipeline, fails its test.
# The shell reports no failure in a condition: after "!", "if" or "while", or before
# "&&" or "||". So keep the command under test out of those, and use expect_exit
# or expect_no_match for one that should fail.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${PROFBUF_BUILD:-$root/build}
PATH=$build:$PATH
export LC_ALL=C.UTF-8 WERROR=-Werror

# The reason why each test that leave_out has named does not run.
declare -A left_out

# A subshell's exit status can be lost, so a test's failures are collected in a file.
note_failure() {
	if [ "${failure_file-}" ]; then
		echo "$*" >>"$failure_file"
	else
		echo "$*" >&2
	fi
}

fail() {
	note_failure "$*"
	exit 1
}

# try_grep ARGUMENT...: like grep, but only an error is a failure, and finding nothing is not
try_grep() {
	grep "$@" || [ $? = 1 ]
}

# expect_equal WHAT ACTUAL EXPECTED
expect_equal() {
	[ "$2" = "$3" ] || fail "$1 is '$2', expected '$3'"
}

# expect_match FILE REGEX
expect_match() {
	grep -qE -- "$2" "$1" || fail "no '$2' in $1:"$'\n'"$(head -n 40 "$1")"
}

# expect_no_match FILE REGEX [GREP_OPTION...]: the file exists, and no line of it matches
expect_no_match() {
	local found status=0

	found=$(grep -aE -m 40 "${@:3}" -- "$2" "$1" 2>&1) || status=$?
	[ "$status" = 1 ] || fail "expected nothing from 'grep ${*:3} $2' in $1:"$'\n'"$found"
}

# expect_exit STATUS COMMAND...: leaves the output in the files stdout and stderr
expect_exit() {
	local expected=$1 status=0

	shift
	"$@" >stdout 2>stderr || status=$?
	[ "$status" = "$expected" ] ||
		fail "$* gave status $status, expected $expected:"$'\n'"$(tail -n 40 stderr)"
}

# leave_out REASON NAME...: those tests cannot run here, and the output says why
leave_out() {
	local name

	for name in "${@:2}"; do
		unset -f "test_$name"
		left_out[$name]=$1
	done
}

# run_in FOLDER FUNCTION: prints the function's output as diagnostics if it fails
run_in() {
	local failure_file=$1.failures status

	mkdir -p "$1"
	: >"$failure_file"
	(
		set -eEo pipefail
		shopt -s inherit_errexit
		trap 'note_failure "${BASH_SOURCE[0]##*/}:$LINENO: status $?: $BASH_COMMAND"' ERR
		cd "$1"
		"$2"
	) </dev/null >"$1.log" 2>&1
	status=$?
	[ ! -s "$failure_file" ] || status=1
	[ "$status" = 0 ] || { tail -n 60 "$1.log" && head -n 60 "$failure_file"; } | sed 's/^/# /'
	return "$status"
}

# fail_lost_tests SCRIPT: a test that the script's text has must run, or be left out by name
fail_lost_tests() {
	local count name

	while read -r count name; do
		if ((count > 1)); then
			eval "$name() { fail 'this test is defined $count times'; }"
		elif ! declare -F "$name" >/dev/null && [ ! "${left_out[${name#test_}]-}" ]; then
			eval "$name() { fail 'a condition dropped this test; use leave_out'; }"
		fi
	done < <(grep -oP '\btest_\w+(?=\(\))' "$1" | sort | uniq -c)
}

# run_tests [NAME...]: all tests, or those named. With KEEP=1 their files stay.
run_tests() {
	local names=("$@") name number=0 result=0 ready=0 status

	fail_lost_tests "${BASH_SOURCE[1]}"
	[ $# -gt 0 ] || mapfile -t names < <(compgen -A function test_ | cut -c 6-)
	scratch=$(mktemp -d)
	shared=$scratch/setup
	trap 'if [ "${KEEP-}" ]; then echo "# files are in $scratch"; else rm -rf "$scratch"; fi' EXIT

	echo "KTAP version 1"
	echo "1..${#names[@]}"
	for name in "${!left_out[@]}"; do
		echo "# left out: $name: ${left_out[$name]}"
	done | sort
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
