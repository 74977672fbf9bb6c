#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "profbuf top" under tmux, in a guest that has no terminfo files. Each step waits for
# the screen that it expects, and saves it for the tests.

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"

guest_match() {
	./tmux capture-pane -p >"out/$1" && grep -qE -- "$2" "out/$1"
}

# guest_see NAME REGEX [KEY...]: presses the keys, and saves the first screen that matches
guest_see() {
	local name=$1 regex=$2 deadline=$(($(date +%s) + 60))

	shift 2
	[ $# = 0 ] || ./tmux send-keys "$@"
	# A picture may be caught half drawn, so the one that is saved is a second match.
	until guest_match "$name" "$regex" && usleep 20000 && guest_match "$name" "$regex"; do
		if [ "$(date +%s)" -gt $deadline ]; then
			echo "no '$regex' in:" | cat - "out/$name" >&2
			exit 1
		fi
		usleep 50000
	done
}

# The pane's script. It runs top again after each Enter.
guest_pane() {
	while :; do
		stty -g >out/modes.before
		profbuf top --interval 200ms
		echo "top gave $?"
		stty -g >out/modes.after
		echo "ready"
		read -r _
		clear
	done
}

guest_terminal_state() {
	./tmux display -p '#{alternate_on} #{cursor_flag} #{keypad_cursor_flag}' >"out/$1.state"
	cmp out/modes.before out/modes.after >>"out/$1.state" 2>&1 || true
}

guest_work() {
	echo "$1" >/sys/module/pbtop/parameters/run
}

guest_views() {
	guest_see empty 'No calls or samples'
	guest_see empty 'Up/Down select'
	insmod pbtop.ko
	guest_work 1000
	guest_see totals ' 3,000  top_step' t
	guest_see sorted 'by calls' Left Left
	guest_see details '^top_request' Down Down
	guest_see scopes 'greatest' 2
	guest_see images 'counters' Tab
	guest_see losses 'Nothing has been lost' Tab
	./tmux display -p '#{pane_title}' >out/title

	guest_see paused 'PAUSED' 1 p
	guest_work 1
	profbuf mark one
	cat /dev/profbuf >out/same.pbuf
	guest_see still ', by name' s
	guest_see resumed ' 3,003  top_step' p
	guest_see idle 'last .* s' t
	guest_see idle 'No new calls'

	./tmux resize-window -x 1 -y 1
	guest_see dot ''
	./tmux resize-window -x 30 -y 5
	guest_see tiny 'self/s +function'
	./tmux resize-window -x 100 -y 24
	guest_see large 'q quit'
}

guest_changes() {
	profbuf reset
	guest_see reset 'A new recording'
	guest_work 2
	guest_see after_reset ' 6  top_step' t
	rmmod pbtop
	# A reading holds the module for a moment.
	until rmmod profbuf 2>/dev/null; do :; done
	guest_see gone 'profbuf.ko has gone'
	guest_see quit '^ready' q
	guest_terminal_state quit
	guest_see no_module 'not loaded' Enter
	guest_see no_module '^ready'

	insmod /lib/modules/profbuf.ko timing_depth=2
	guest_see again 'No calls or samples' Enter
	insmod pbtop.ko
	guest_work 10
	guest_see lost '40 calls counted but not timed'
	guest_see remedy 'deeper stacks' 4
	./tmux send-keys 1
	rmmod pbtop
	until rmmod profbuf 2>/dev/null; do :; done
	insmod /lib/modules/profbuf.ko
	insmod pbtest.ko
	profbuf start --calls --samples pbtest
	echo "burn 1000000000" >/proc/pbtest &
	guest_see rates 'samples/s' # the first reading of a recording has only totals
	guest_see rates '[1-9][0-9,]* +[0-9.]+% +[1-9][0-9,]* +[1-9][0-9.]* m?s  burn_most'
	guest_see paths '[1-9][0-9.]* m?s  burn_most < ' 5
	kill $!
	guest_see idle_paths ' 0 ns  burn_most < '

	insmod pbtop.ko
	profbuf start --waits pbtop
	echo 5 >/sys/module/pbtop/parameters/nap
	guest_see waits 'msleep < top_nap' t
	guest_see waits 'by blocked' s
	cat /dev/profbuf >out/waits.pbuf
	guest_see waiting 'waiting +function' 1
	kill "$(pidof profbuf)"
	guest_see killed '^ready'
	guest_terminal_state killed
}

in_guest() {
	export LOCPATH=/work LANG=C.utf8
	mkdir /dev/pts
	mount -t devpts devpts /dev/pts
	./tmux new-session -d -x 80 -y 24 'sh pane.sh'
	guest_views
	guest_changes

	attempt no_terminal profbuf top
	echo 'nobody:x:65534:65534::/:/bin/sh' >/etc/passwd
	./tmux new-window "su nobody -c 'profbuf top'; echo top gave \$?; cat"
	guest_see not_root 'top gave'
}

setup() {
	local tmux

	tmux=$(PATH=${SYSROOT:+$SYSROOT/usr/bin:}$PATH command -v tmux)
	cp -r "$root/selftests/modules/pbtop" .
	MAKEFLAGS='' profbuf build --timing --coverage -- make -C "$KDIR" M="$PWD/pbtop" modules
	"${CROSS_COMPILE-}objcopy" --redefine-sym top_renamed=$'top\e[2Jname' pbtop/pbtop.ko
	echo "$(declare -f guest_pane); guest_pane" >pane.sh
	boot --file "$tmux" --file /usr/lib/locale/C.utf8 --file pane.sh \
		--file pbtop/pbtop.ko --file "$pbtest_plain/pbtest.ko"
}

# shows SCREEN REGEX...
shows() {
	local regex

	for regex in "${@:2}"; do
		expect_match "$shared/$1" "$regex"
	done
}

test_an_empty_screen_says_how_to_record_and_has_the_keys() {
	shows empty 'profbuf start --calls' 'q quit +Tab view +s sort +t totals +p pause'
}

test_figures_are_those_of_report() {
	local name self total calls

	profbuf report "$shared/same.pbuf" >figures
	for name in top_step top_request; do
		read -r self total calls < <(awk -v name=$name \
			'/%/ && $7 == name { print $2 "." $3, $4 "." $5, $6 }' figures)
		shows resumed "^ *$self +[0-9.]+% +$total +$calls  $name "
	done
}

test_sorting_puts_the_greatest_first() {
	expect_equal "the first row" "$(awk 'NR == 4 { print $(NF - 1) }' "$shared/sorted")" top_step
}

test_the_selected_function_has_callers_and_callees() {
	shows details 'caller .* callee' '^ +[0-9.]+ .?s +1,000  top_run ' ' 3,000  top_step$'
}

test_scopes_and_counters() {
	shows scopes ' 3,000 .* step' ' at .*pbtop.c:[0-9]+' '%  #+'
	shows images '^ +[1-9][0-9]* +[1-9][0-9]* +[0-9.]+% .* pbtop'
}

test_names_stay_text() {
	shows totals 'top\\x1b\[2Jname'
	shows scopes 'step\\x1b\]2;owned\\x07\\x0a%s' 'Größe 計測'
	[ "$(cat "$shared/title")" != owned ]
}

test_losses_are_announced_and_explained() {
	shows lost 'not timed; see view 4'
	shows remedy '^ +40 .* calls counted but not timed'
}

test_pause_holds_the_figures() {
	shows still ' 3,000  top_step'
}

test_rates_are_of_the_last_period() {
	shows idle ' 0  top_step'
	shows rates 'samples/s +% +calls/s +inclusive/s +function'
}

test_paths_show_where_the_time_goes() {
	shows paths 'CPU/s +function < its callers' 'each step' 'm?s  pbtest_write$'
	shows idle_paths ' 0 ns  burn_rest < '
}

test_waiting_is_that_of_report() {
	local blocked runnable

	profbuf report "$shared/waits.pbuf" >figures
	read -r blocked runnable < <(sed -n '/^Paths that wait/,/^$/p' figures |
		awk '/top_nap > msleep$/ { print $2 "." $3, $4 "." $5 }')
	shows waits " $blocked +$runnable  msleep < top_nap" " $blocked +[0-9.]+ .?s  top_nap$"
	shows waiting ' [1-9][0-9.]* m?s  top_nap '
}

test_a_tiny_terminal_keeps_the_names() {
	shows tiny 'top_request'
	shows large 'calls/s +function +image'
}

test_the_last_figures_outlive_the_module() {
	shows gone ' 6  top_step'
}

test_the_terminal_is_given_back() {
	expect_equal "its state after q" "$(cat "$shared/quit.state")" "0 1 0"
	expect_equal "its state after SIGTERM" "$(cat "$shared/killed.state")" "0 1 0"
	shows quit 'top gave 0'
}

test_refusals_say_why() {
	shows no_terminal.txt 'needs a terminal' '^status 1'
	shows no_module 'profbuf.ko is not loaded' 'top gave 1'
	shows not_root 'privileged' 'top gave 1'
}

run_tests "$@"
