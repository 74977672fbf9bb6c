#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The verdict of "profbuf vm", which every guest test trusts. The host reaches it,
# and each case takes a boot, so the first of $KERNELS is enough.

# shellcheck source=selftests/ktap.sh
source "$(dirname "$0")/../ktap.sh"

read -r version _ <<<"${KERNELS:-default}"

vm() {
	profbuf vm --kernel "$version" --guest busybox "$@"
}

test_fails_on_a_warning() {
	expect_exit 1 vm -- sh -c 'echo "WARNING: CPU: 0 PID: 1 at planted" >/dev/kmsg'
	expect_match stderr 'at planted'
}

# The kernel logs its command line, and then finds no init.
test_boots_once_more_after_a_stale_breakpoint() {
	expect_exit 1 vm --append 'loglevel=6 rdinit=/none "int3: 0000 [#1]"' -- true
	expect_equal "the further boots" "$(grep -c 'boots once more' stderr)" 1
}

test_never_repeats_the_command() {
	expect_exit 1 vm -- sh -c 'echo ran; echo "int3: 0000 [#1] SMP" >/dev/kmsg'
	expect_equal "the runs" "$(cat stdout)" ran
	expect_match stderr 'int3: 0000'
	expect_match stderr "may be QEMU's fault"
}

test_keeps_the_counts_and_the_log_of_an_allowed_panic() {
	mkdir out
	echo stale >out/capture.pbuf
	expect_exit 0 profbuf vm --kernel "$version" --icount --allow-bugs -o out -- \
		sh -c 'profbuf mark before; echo c >/proc/sysrq-trigger'
	expect_match stderr 'only BusyBox, because'
	expect_match out/console.log 'Kernel panic'
	profbuf inspect out/capture.pbuf >listing
	expect_match listing before
}

test_fails_when_a_module_does_not_load() {
	expect_exit 1 vm --module loop --append loop.max_loop=many -o out -- true
	expect_match stderr "insmod: .*loop"
	expect_match stderr 'a module did not load'
	test -s out/capture.pbuf
}

test_stops_at_the_timeout() {
	mkdir out
	echo stale >out/capture.pbuf
	expect_exit 1 vm --timeout 1 --append 'rdinit=/none rootdelay=1000' -o out -- true
	expect_match stderr 'stopped after 1 s'
	test ! -e out/capture.pbuf
}

test_refuses_bad_input() {
	echo text >text.ko
	expect_exit 2 vm
	expect_exit 2 vm --icount --cpus 2 -- true
	expect_exit 2 vm --shell
	expect_match stderr 'needs a terminal'
	expect_exit 2 vm --env 'A;B=1' -- true
	expect_exit 2 vm --label-tests -- true
	expect_exit 2 profbuf vm --guest other -- true
	expect_exit 2 vm --report --no-such-option -- true
	expect_match stderr no-such-option
	expect_exit 1 vm --report "'open" -- true
	expect_match stderr 'quote is not closed'
	expect_exit 1 vm --disk missing -- true
	expect_match stderr 'neither a size'
	expect_exit 1 profbuf vm --kernel "$version" --guest host --qemu-arg -numa -- true
	expect_match stderr "cannot have the host's files"
	expect_exit 1 vm --file missing -- true
	expect_match stderr 'missing: no such file'
	expect_exit 1 vm --module text.ko -- true
	expect_match stderr 'not a kernel module'
	expect_exit 1 vm --module absent -- true
	expect_match stderr 'has no module absent'
	expect_exit 1 profbuf vm --kernel text.ko -- true
	expect_match stderr 'not an x86 bzImage'
	expect_exit 1 vm --memory plenty -- true
	expect_match stderr 'QEMU ended'
}

run_tests "$@"
