#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Help, mistakes in a command line, and what "profbuf doctor" says of a build host.

# shellcheck source=selftests/ktap.sh
source "$(dirname "$0")/../ktap.sh"
# shellcheck source=selftests/compilers.sh
source "$root/selftests/compilers.sh"

kdir=$("$root/selftests/scripts/fetch-kernel.sh" default)/build

test_help_fits_a_screen() {
	profbuf --help >text
	[ "$(wc -l <text)" -le 23 ] && [ "$(wc -L <text)" -le 80 ] || fail "it is too large: $(wc -lL <text)"
}

test_every_command_has_help() {
	profbuf --help | awk '/^  [a-z]/ { print $1 }' | while read -r command; do
		profbuf "$command" --help >text
		expect_match text "^usage: profbuf $command"
		profbuf help "$command" | cmp - text
	done
}

# expect_advice REGEX ARGUMENT...
expect_advice() {
	expect_exit 2 profbuf "${@:2}"
	expect_match stderr "$1"
}

test_mistakes_get_advice() {
	expect_advice "did you mean 'extract'" extarct
	expect_advice "did you mean 'status'" --status
	expect_advice "did you mean 'snapshot'" snap
	expect_advice "'profbuf --help' lists them" $'\e[2Jbanana'
	expect_match stderr 'x1b'
	expect_advice "did you mean --coverage" build --coverge -- true
	expect_advice "did you mean --output" extract --ouput=x
	expect_advice "--strict takes no value" extract --strict=yes
	expect_advice "has no option --banana$" extract --banana
	expect_advice "--output needs a value" extract --output
}

# expect_check NAME RESULT: in the last JSON output, where all but "ok" must have a fix
expect_check() {
	expect_equal "the check of $1" \
		"$(jq -r ".checks[] | select(.name == \"$1\") | .result, .fix != null" stdout | xargs)" \
		"$2 $([ "$2" = ok ] && echo false || echo true)"
}

test_doctor_passes_a_good_host() {
	expect_exit 0 profbuf doctor --json --kdir "$kdir"
	for check in headers compiler gcov plugin; do
		expect_check $check ok
	done
}

test_doctor_names_what_is_missing() {
	expect_exit 1 profbuf doctor --json --kdir absent
	expect_check headers fail
	expect_exit 1 env PATH=/absent "$build/profbuf" doctor --json --kdir "$kdir"
	expect_check compiler fail
	use_another_gcc
	ln -s "$gcov" gcov
	PATH=$PWD:$PATH expect_exit 0 profbuf doctor --json --kdir "$kdir"
	expect_check gcov warn
	expect_match stdout "gcov-tool gcov-$(gcc -dumpversion)"
	expect_exit 1 profbuf doctor --kdir "$kdir" "$root/README.md"
	expect_match stdout 'README.md: not a kernel module'
}

run_tests "$@"
