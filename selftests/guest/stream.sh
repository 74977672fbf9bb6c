#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# profbuf stream and profbuf snapshot. stream/target.sh runs the senders in one
# guest, and what each delivered must equal what the device gives.

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"

declare -A collectors

# collect NAME [OPTION...]: starts a collector, which stores in ./NAME
collect() {
	profbuf collect --listen 127.0.0.1:0 -o "$@" >"$1.address" 2>>"$1.collector" &
	collectors[$1]=$!
	until [ -s "$1.address" ]; do
		kill -0 "${collectors[$1]}"
		sleep 0.05
	done
}

obey() {
	local order

	while read -r order; do
		case $order in
		kill)
			kill -KILL "${collectors[killed]}"
			wait "${collectors[killed]}" || true
			rm killed.address
			;;
		restart) collect killed ;;
		esac
	done
}

setup() {
	local folder=${KERNEL%/*} name vm port=0 nic=user,model=virtio-net-pci,restrict=on
	local uart=isa-serial,index=1 tty=/dev/ttyS1 guest_seconds=$((500 * ${SLOWDOWN:-1}))

	# shellcheck source=Documentation/samples/fat/prepare.sh
	source "$root/Documentation/samples/fat/prepare.sh" "${folder##*/}" run
	profbuf keygen -o lab.key
	profbuf keygen -o other.key
	trap 'kill "${collectors[@]}"; wait' EXIT
	collect tls --key lab.key
	collect killed
	collect cut

	ln -s "$root/selftests/stream/link.sh" .
	for name in tls killed cut mute; do
		nic+=",guestfwd=tcp:10.0.2.100:$((++port))-cmd:./link.sh $name"
	done
	mkfifo orders
	! kernel_has ARM64 || uart=pci-serial tty=/dev/ttyS0
	profbuf vm "${guest[@]}" -o .. --no-unload --module virtio_net \
		--file "$root/selftests/stream/target.sh" --file "$pbtest_coverage/pbtest.ko" \
		--file lab.key --file other.key --qemu-arg -nic --qemu-arg "$nic" \
		--qemu-arg -chardev --qemu-arg file,id=line,path=../serial.pbuf \
		--qemu-arg -device --qemu-arg "$uart,chardev=line" -- ./target.sh $tty >orders &
	vm=$!
	obey <orders
	wait "$vm"
	cp tls/*.pbuf killed/*.pbuf cut/*.pbuf ..
}

# The frames of closed intervals, which have the detail flag and never change
intervals() {
	profbuf merge "$shared/$1.pbuf" | LC_ALL=C grep -a $'^\xfb\x12' | LC_ALL=C sort
}

# expect_same NAME [REFERENCE]: captures that give the same files, and the same intervals
expect_same() {
	local reference=${2-device}

	extract "$reference"
	mv out expected
	extract "$1"
	diff -r expected out
	intervals "$reference" >expected.intervals
	intervals "$1" | cmp expected.intervals -
	rm -r expected
}

# expect_delivered NAME [REFERENCE]
expect_delivered() {
	expect_match "$shared/$1.log" '^status 0$'
	expect_same "$@"
}

# expect_failure NAME STATUS REGEX
expect_failure() {
	expect_match "$shared/$1.log" "^status $2\$"
	expect_match "$shared/$1.log" "$3"
}

test_a_stream_over_tls_equals_the_device() {
	expect_delivered steady
	expect_no_match "$shared/steady.log" 'trying again'
	expect_equal "the number of objects" "$(find out -name '*.gcda' | wc -l)" 8
	expect_calls vfat_fill_super 2
}

test_nothing_is_lost_when_the_collector_is_killed() {
	expect_delivered killed
	expect_equal "connections" "$(grep -c connected "$shared/run/killed.collector")" 2
}

test_nothing_is_lost_when_the_link_is_cut_in_a_frame() {
	expect_match "$shared/run/cut.collector" 'damaged or cut: 1$'
	expect_delivered cut
}

test_nothing_is_lost_in_a_netlink_overrun() {
	awk 'NR > 1 { drops += $9 } END { exit !drops }' "$shared/netlink.txt"
	expect_delivered overrun
}

test_files_pipes_and_serial_lines_get_the_same() {
	local name

	for name in file stdout fifo serial; do
		expect_delivered "$name"
	done
}

test_snapshot_equals_the_device_in_both_forms() {
	expect_same snapshot
	expect_same text
	expect_no_match "$shared/text.pbuf" '^@pb.{1,76}$' -v
	expect_failure unloaded 1 'profbuf.ko is not loaded'
}

test_an_idle_update_is_under_100_bytes() {
	local bytes updates

	read -r bytes updates < <(awk '{ b = $1 - b; u = $2 - u } END { print b, u }' "$shared/idle.txt")
	((bytes > 0 && bytes < 100 * updates)) || fail "$updates updates took $bytes bytes, with TLS"
}

test_the_backlog_outlives_a_reset_and_a_reload() {
	expect_match "$shared/held.log" '^status 0$'
	expect_exit 0 profbuf extract -o out "$shared/held.pbuf"
	expect_hits target 975
	intervals recordings >expected.intervals
	intervals held | cmp expected.intervals -
}

test_every_update_is_consistent() {
	profbuf inspect --json "$shared/held.pbuf" >held.json
	expect_equal "which recordings are consistent" \
		"$(jq -c '[.recordings[].consistent]' held.json)" '[true,true,true]'
}

test_resets_and_unloading_take_no_count() {
	expect_match "$shared/resets.log" '^status 0$'
	extract resets
	expect_hits target $((10 * 1001 + 70))
	expect_hits exit 1
	extract resets --label "round 9"
	expect_hits target 1000
}

test_a_refusal_during_unloading_takes_no_count() {
	expect_match "$shared/unload.log" '^status 0$'
	profbuf report --json "$shared/unload.pbuf" >report.json
	expect_equal "the calls of misc_deregister" \
		"$(jq '.functions[] | select(.name == "misc_deregister") | .calls' report.json)" 1
}

test_a_full_backlog_says_what_it_dropped() {
	expect_failure small 3 'dropped intervals 1 to [0-9]+ of recording'
	expect_match "$shared/small.log" 'dropped the last totals of recording'
}

test_a_line_repeats_everything_for_a_late_listener() {
	expect_exit 0 profbuf extract -o out "$shared/late.pbuf"
	expect_hits target 900
}

test_a_sender_without_the_key_stores_nothing() {
	expect_failure wrong-key 1 'another key'
	expect_failure no-key 1 'needs TLS'
	expect_equal "the captures" "$(cd "$shared/run/tls" && echo *.pbuf)" \
		"idle.pbuf overrun.pbuf steady.pbuf"
}

test_a_silent_peer_is_noticed() {
	expect_failure mute 1 'the last snapshot did not reach'
}

test_a_missing_collector_is_explained_and_a_second_signal_gives_up() {
	expect_failure stranger 1 "is not 'profbuf collect'"
	expect_failure absent 1 'Connection refused'
}

test_mistakes_are_refused_at_once() {
	expect_failure no-insecure 2 'beyond loopback'
	expect_failure bad-name 2 'a name is'
	expect_failure no-device 1 'No such file'
	expect_exit 2 profbuf stream --to file --interval soon
	expect_exit 2 profbuf stream --to file --key lab.key
	expect_exit 2 profbuf stream --to file --baud 12345
}

run_tests "$@"
