#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The line of progress. The input is a FIFO that lasts as long as a test needs.

# shellcheck source=selftests/ktap.sh
source "$(dirname "$0")/../ktap.sh"

capture=$root/selftests/captures/v1-sieve.pbuf
fifo=$'slow\e[31m'

# feed: a console log with a capture, which ends once the file "terminal" shows progress
feed() {
	local deadline=$((SECONDS + 120))

	cat "$capture"
	until grep -qs "profbuf: read" terminal || ((SECONDS > deadline)); do
		echo "chatter"
		sleep 0.05
	done
}

# on_terminal COLUMNS COMMAND: leaves what it sent to a pty in the file "terminal"
on_terminal() {
	mkfifo "$fifo"
	feed >"$fifo" &
	FIFO=$fifo script -qfc "stty cols $1; profbuf $2 \"\$FIFO\"" /dev/null >terminal || true
	wait
}

# What stays to be seen once each carriage return has had its effect
visible() {
	awk -F '\r' '{
		line = ""
		for (i = 1; i <= NF; i++)
			line = $i substr(line, length($i) + 1)
		sub(/ +$/, "", line)
		print line
	}' terminal
}

# expect_no_trace COMMAND...: the terminal ends up with just what a pipe gets
expect_no_trace() {
	rm "$fifo"
	cp "$capture" "$fifo"
	profbuf "$@" "$fifo" &>plain || true
	diff <(sort plain) <(visible | sort)
}

test_a_terminal_shows_it_and_keeps_none_of_it() {
	on_terminal 80 "extract -o out"
	expect_match terminal 'profbuf: read [0-9]+ KiB of slow\\x1b\[31m'
	expect_equal "escape codes" "$(tr -cd '\033' <terminal)" ""
	expect_no_trace extract -o out
}

test_it_is_gone_before_standard_output() {
	on_terminal 80 check
	expect_match terminal "profbuf: read"
	expect_no_trace check
}

test_it_fits_a_narrow_terminal() {
	on_terminal 20 inspect
	expect_equal "its length" "$(tr '\r' '\n' <terminal | awk '/^profbuf: read/ { print length }' |
		sort -u)" 19
}

# The one on a terminal starts later, so its progress shows that the other has run long enough.
test_a_pipe_gets_none() {
	mkfifo piped
	profbuf extract -o piped-out piped 2>&1 | cat >log &
	exec 3>piped
	cat "$capture" >&3
	head -c 200000 /dev/zero | tr '\0' '\n' >&3
	(on_terminal 80 inspect)
	echo "chatter" >&3
	exec 3>&-
	wait
	expect_match terminal "profbuf: read"
	expect_match log "wrote .* .gcda"
	expect_no_match log $'\r|profbuf: read'
}

run_tests "$@"
