#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Takes Debian's acpi-call-dkms, unedited, from source to a verdict and a page in two commands.
# Its tests are in Python and use the host's tools, and neither command has any privilege.

# shellcheck source=selftests/ktap.sh
source "$(dirname "$0")/../ktap.sh"

# Root gives up its id and its capabilities, but can still read its own checkout and cache.
as_user() {
	if [ "$EUID" = 0 ]; then
		unshare --map-user=1000 --map-group=1000 "$@"
	else
		"$@"
	fi
}

test_goes_from_source_to_a_verdict_in_two_commands() {
	local kernel package

	kernel=$("$root/selftests/scripts/fetch-kernel.sh" default)
	"$root/userspace/vm/fetch-virtiofsd.sh" >/dev/null # apt needs a user who has a name
	package=$("$root/selftests/scripts/fetch-driver.sh" acpi-call-dkms)
	cp -R "$package"/usr/src/acpi-call-*/. "$root/selftests/programs/test_acpi_call.py" .

	as_user profbuf build --coverage -- make -s -C "$kernel/build" M="$PWD"
	expect_exit 4 as_user profbuf vm --module acpi_call.ko -o run --label-tests --timeout 400 \
		--report '--fail-under 99 --html -o "the page.html"' -- \
		/usr/bin/python3 -m pytest --junitxml run/junit.xml

	expect_match stdout ' 4 passed'
	expect_match run/junit.xml 'tests="4"'
	expect_match "the page.html" 'acpi_call\.c'
	profbuf report --fail-under 30 run/capture.pbuf >summary

	profbuf extract --strict -o all run/capture.pbuf
	gcov --stdout --branch-probabilities "all/gcda$PWD/acpi_call.gcda" >all.gcov
	expect_match all.gcov '^function acpi_proc_write called 4 '
	expect_match all.gcov '^function unload_acpi_call called 2 '
	profbuf extract --strict --label test_acpi_call.py::test_reload -o one run/capture.pbuf
	gcov --stdout --branch-probabilities "one/gcda$PWD/acpi_call.gcda" >one.gcov
	expect_match one.gcov '^function acpi_proc_write called 1 '
	expect_match one.gcov '^function unload_acpi_call called 1 '
	profbuf inspect run/capture.pbuf >listing
	expect_match listing 'test_an_unknown_method\[X+~[0-9a-f]{8}'
}

run_tests "$@"
