#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# The guest's side of guest/stream.sh. Many senders watch one workload, each over a
# link with a fault of its own. A line on standard output is an order to the host.

set -eu

tls=10.0.2.100:1 killed=10.0.2.100:2 cut=10.0.2.100:3 mute=10.0.2.100:4
tty=$1 # a spare serial line
tracing=/sys/kernel/tracing

await() {
	for _ in $(seq 1200); do
		! "$@" || return 0
		usleep 100000
	done
	echo "gave up waiting for: $*" >&2
	tail out/*.log >&2
	exit 1
}

# await_log NAME TEXT
await_log() {
	await grep -q "$2" "out/$1.log"
}

# send NAME OPTION...
send() {
	local name=$1

	shift
	case $* in *--timeout*) ;; *) set -- --timeout 1m "$@" ;; esac
	profbuf stream "$@" >"/tmp/$name.stdout" 2>"out/$name.log" &
	echo $! >"/tmp/$name.pid"
}

pid() {
	cat "/tmp/$1.pid"
}

# finish NAME...: ends those senders, and adds each one's status to its log
finish() {
	local name status

	for name; do
		kill "$(pid "$name")"
	done
	for name; do
		status=0
		wait "$(pid "$name")" || status=$?
		echo "status $status" >>"out/$name.log"
	done
}

# attempt NAME COMMAND...
attempt() {
	local name=$1 status=0

	shift
	"$@" >"out/$name.log" 2>&1 || status=$?
	echo "status $status" >>"out/$name.log"
}

# A sender that is attached calls sendmsg() once for each snapshot, and for nothing else.
snapshots() {
	grep -c -- "-$(pid "$1") " $tracing/trace || true
}

took() {
	[ "$(snapshots "$1")" -ge "$2" ]
}

# await_snapshot NAME...: until each has taken one, from start to end
await_snapshot() {
	local name

	: >$tracing/trace
	for name; do
		await took "$name" 2
	done
}

written() {
	sed -n 's/^wchar: //p' "/proc/$(pid "$1")/io"
}

# TLS's handshake alone is less.
sent_snapshot() {
	[ "$(written "$1")" -gt 2000 ]
}

mark() {
	echo "mark $1" >/dev/profbuf
}

# The bytes and the snapshots so far, with the sender held so that they belong together
sample_idle() {
	kill -STOP "$(pid idle)"
	echo "$(written idle) $(snapshots idle)" >>out/idle.txt
	kill -CONT "$(pid idle)"
}

measure_idle() {
	send idle --to $tls --key lab.key --name idle --interval 20ms
	await sent_snapshot idle
	await_snapshot idle
	sample_idle
	await took idle $(($(snapshots idle) + 30))
	sample_idle
	finish idle
}

try_refusals() {
	attempt wrong-key profbuf stream --to $tls --key other.key --name wrong-key
	attempt no-insecure profbuf stream --to $killed
	attempt bad-name profbuf stream --to $killed --insecure --name ../escape
	attempt no-device profbuf stream --to /dev/ttyUSB9
	send no-key --to $tls --insecure --name no-key --timeout 2s
	send mute --to $mute --insecure --timeout 500ms
	await_log no-key 'needs TLS'
	await_log mute 'no answer'
	finish no-key mute
}

# A server in the guest that is no collector, and leaves after one connection
meet_stranger() {
	nc -l -p 7450 -e sh -c 'read -r hello; echo welcome' &
	await grep -q ':1D1A ' /proc/net/tcp /proc/net/tcp6
	send stranger --to 127.0.0.1:7450
	await_log stranger refused
	send absent --to 127.0.0.1:7450 --key lab.key
	await_log absent 'trying again'
	kill -INT "$(pid stranger)" "$(pid absent)"
	await_log stranger 'second signal'
	await_log absent 'second signal'
	finish stranger absent
}

start_senders() {
	mkfifo /tmp/fifo
	send steady --to $tls --key lab.key --name steady
	send overrun --to $tls --key lab.key --name overrun
	send killed --to $killed --insecure --name killed
	send cut --to $cut --insecure --name cut --interval 500ms
	send file --to out/file.pbuf
	send stdout --to -
	send fifo --to /tmp/fifo
	send serial --to "$tty" --baud 115200 --text --interval 1h
}

overrun_events() {
	kill -STOP "$(pid overrun)"
	for i in $(seq 200); do
		echo "mark $i"
	done >/dev/profbuf
	cp /proc/net/netlink out/netlink.txt
	kill -CONT "$(pid overrun)"
	await_log overrun 'too fast'
}

watch_workload() {
	profbuf start --calls --samples --rate 100 vfat >&2
	start_senders
	# The FIFO's first reader leaves in the middle of a frame.
	head -c 100 /tmp/fifo >/dev/null
	await_log fifo 'Broken pipe'
	cat /tmp/fifo >out/fifo.pbuf &

	./workload.sh &
	workload=$!
	await sent_snapshot killed
	echo kill
	await_log killed 'trying again'
	mark "while the collector is down"
	echo restart
	await_log killed 'sending again'
	wait $workload
	await_log cut 'sending again'
	profbuf stop
	overrun_events

	rmmod vfat fat
	finish steady overrun killed cut file stdout fifo serial
	wait
	mv /tmp/stdout.stdout out/stdout.pbuf
	cat /dev/profbuf >out/device.pbuf
	profbuf snapshot -o out/snapshot.pbuf
	profbuf snapshot --text >out/text.pbuf
}

# Nothing reads these FIFOs until the kernel has forgotten two recordings.
outlive_recordings() {
	profbuf reset
	insmod pbtest.ko
	mkfifo /tmp/held /tmp/small
	send held --to /tmp/held --interval 50ms
	send small --to /tmp/small --interval 50ms --backlog 1
	await_log held 'trying again'
	await_log small 'trying again'

	echo calls 5 >/proc/pbtest
	for i in $(seq 10); do
		mark "held $i"
	done
	await_snapshot held small
	cat /dev/profbuf >out/recordings.pbuf
	profbuf reset
	echo calls 70 >/proc/pbtest
	rmmod pbtest
	await_snapshot held small
	cat /dev/profbuf >>out/recordings.pbuf

	# A dump in progress holds the module.
	await rmmod profbuf
	await_log held 'not loaded'
	attempt unloaded profbuf snapshot -o /tmp/none
	insmod /lib/modules/profbuf.ko
	insmod pbtest.ko
	echo calls 900 >/proc/pbtest
	cat /tmp/held >out/held.pbuf &
	cat /tmp/small >out/small.pbuf &
	finish held small
	wait
	cat /dev/profbuf >>out/recordings.pbuf
}

# No update comes by itself, and the sender is suspended for half of the resets.
reset_and_unload() {
	profbuf reset
	send resets --to out/resets.pbuf --interval 1h
	await test -s out/resets.pbuf
	for round in $(seq 10); do
		[ "$round" != 6 ] || kill -STOP "$(pid resets)"
		echo calls 1000 >/proc/pbtest
		mark "round $round"
		echo calls 1 >/proc/pbtest
		echo reset >/dev/profbuf
	done
	kill -CONT "$(pid resets)"
	echo calls 70 >/proc/pbtest
	rmmod pbtest
	await rmmod profbuf
	insmod /lib/modules/profbuf.ko
	finish resets
}

# Only the last snapshot can hold the call that profbuf.ko makes as it unloads. Stopping
# ftrace delays that snapshot, so the sender is refused several times before it is kept.
unload_between_updates() {
	profbuf start --calls --functions misc_deregister
	send unload --to out/unload.pbuf --interval 10ms
	await test -s out/unload.pbuf
	await rmmod profbuf
	insmod /lib/modules/profbuf.ko
	finish unload
}

resent() {
	[ "$(grep -ac 'pbtest\.gcda' /tmp/late.pbuf)" -ge 6 ]
}

# A listener that missed the first snapshot, of a target that never sends a last one
listen_late() {
	mkfifo /tmp/late
	: >/tmp/late.pbuf
	cat /tmp/late >>/tmp/late.pbuf &
	send late --to /tmp/late --interval 20ms --resend 100ms
	await resent
	kill -KILL "$(pid late)"
	wait
	tail -n +6 /tmp/late.pbuf >out/late.pbuf
}

ip address add 10.0.2.15/24 dev eth0
ip link set eth0 up
sendmsg=sendmsg
if [ "$(uname -m)" = i686 ]; then
	sendmsg=socketcall # as the C library sends it there
	echo 'call == 16' >$tracing/events/syscalls/sys_enter_socketcall/filter
fi
echo sys_enter_$sendmsg >$tracing/set_event
measure_idle
try_refusals
meet_stranger
watch_workload
outlive_recordings
listen_late
reset_and_unload
unload_between_updates
