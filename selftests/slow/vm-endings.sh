#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What "profbuf vm" keeps of a guest that hangs or crashes, and a guest on a terminal.
# The hangs have to wait for their timeouts.
# shellcheck disable=SC2016 # the guest's shell expands these

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"

# fail_after_some_work GUEST SCRIPT: the counts and the file from before the script must be kept
fail_after_some_work() {
	expect_exit 1 profbuf vm --kernel "$KERNEL" --guest "$1" --module "$pbtest_coverage/pbtest.ko" \
		--disk 8M --module vfat --module nls_cp437 --module nls_ascii \
		--timeout $((${HANG_SECONDS:-40} * ${SLOWDOWN:-1})) -o run --report '--json -o report.json' -- \
		sh -ec "echo written >out/file; $2"
	expect_match run/file '^written$'
	expect_match report.json 'pbtest\.c'
	profbuf extract -o out run/capture.pbuf
	annotate pbtest >listing
	expect_match listing '^function pbtest_init called 1 '
	expect_no_match stderr '@pb'
}

# A write to a frozen file system blocks, and no signal can end it.
block='busybox mke2fs /dev/vda; mount -t ext4 /dev/vda /mnt; fsfreeze --freeze /mnt; mkdir /mnt/folder'

test_a_blocked_task_leaves_its_stack() {
	fail_after_some_work host "$block"
	expect_match stderr 'stopped after'
	expect_match stderr 'init: task [0-9]+ \(mkdir\)'
	expect_match run/console.log 'task:mkdir +state:D'
	expect_no_match run/console.log 'Kernel panic'
}

test_the_busybox_guest_sends_its_files_at_the_timeout() {
	fail_after_some_work busybox 'sleep 1000'
	expect_match stderr 'nanosleep'
}

test_a_guest_that_does_not_answer_is_made_to_panic() {
	fail_after_some_work host "kill -STOP -1; $block"
	expect_match stderr 'stopped after'
	expect_no_match stderr 'reported the bug'
	expect_match run/console.log 'task:mkdir +state:D'
	expect_match run/console.log 'Kernel panic'
}

test_a_panic_keeps_the_files() {
	fail_after_some_work host 'echo c >/proc/sysrq-trigger'
	expect_match stderr 'reported the bug'
}

# on_screen REGEX: waits for it, as long as the guest runs
on_screen() {
	until tmux -S socket capture-pane -p >screen && grep -qE "$1" screen; do
		[ ! -e status ] || fail "no '$1' on the screen: $(cat screen)"
		sleep 0.2
	done
}

test_a_shell_has_a_terminal() {
	trap 'tmux -S socket kill-server' EXIT
	tmux -S socket -f /dev/null new-session -d -x 91 -y 33 \
		"PATH='$PATH' '$build/profbuf' vm --kernel '$KERNEL' --timeout 200 -o run --shell; echo \$? >status; sleep 100"
	on_screen '#$'
	tmux -S socket send-keys 'stty size >out/size; (echo sleeping; exec sleep 1000)' Enter
	on_screen '^sleeping'
	tmux -S socket send-keys C-c
	on_screen '\^C'
	tmux -S socket send-keys 'exit 7' Enter
	until [ -s status ]; do
		sleep 0.2
	done
	expect_equal "the status and the size" "$(cat status run/size | xargs)" "7 33 91"
}

run_tests "$@"
