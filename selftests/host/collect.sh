#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# collect and keygen, with captures of a real program. The senders are bash, socat
# and OpenSSL's client, so that they share no code with the collector.

# shellcheck source=selftests/ktap.sh
. "$(dirname "$0")/../ktap.sh"

setup() {
	cp "$root"/selftests/programs/sieve/* .
	gcc --coverage -fprofile-info-section=profbuf_objects -c main.c sieve.c limit.c
	gcc -Wl,--build-id -o program main.o sieve.o limit.o -I"$root/include" \
		-I"$root"/module/{core,ports/hosted} "$root"/module/{core,ports/hosted}/*.c \
		"$root/selftests/programs/dump_at_exit.c"
	./program >one.pbuf
	./program >two.pbuf
	TEXT=1 ./program >text.log
	ANONYMOUS=1 ./program >anonymous.pbuf
	cp anonymous.pbuf reboot.pbuf
	ANONYMOUS=1 DUMPS=3 ./program >dumps.pbuf
}

# await COMMAND...
await() {
	local limit=$((SECONDS + 60))

	until "$@" &>/dev/null; do
		[ "$SECONDS" -lt "$limit" ] || fail "gave up waiting for $*:"$'\n'"$(tail log)"
		sleep 0.02
	done
}

# in_background COMMAND...: until the test ends
in_background() {
	"$@" &
	trap 'kill -KILL $(jobs -p) 2>/dev/null || true' EXIT
}

# collect OPTION...: sets $collector and $port
collect() {
	rm -f ready
	in_background profbuf collect -o runs --listen 127.0.0.1:0 "$@" >ready 2>>log
	collector=$!
	await grep -q '^listening on 127.0.0.1:[0-9]*$' ready
	port=$(cut -d: -f2 ready)
}

# stop SIGNAL STATUS
stop() {
	local status=0

	kill "-$1" "$collector"
	wait "$collector" || status=$?
	expect_equal "the collector's status" "$status" "$2"
}

# Sends standard input and prints the replies. The collector closes once all is on disk.
raw() {
	socat -t 60 - "TCP:127.0.0.1:$port"
}

# send NAME FILE...: prints the last reply
send() {
	cat <(echo "profbuf 1 $1") "${@:2}" | raw | tail -n 1
}

# expect_refusal REGEX NAME FILE...: the collector may close the link before all has been sent
expect_refusal() {
	send "${@:2}" >reply || true
	expect_match reply "^error $1"
}

# expect_reply FD REGEX
expect_reply() {
	local line

	read -r -t 60 -u "$1" line || fail "no reply, expected '$2'"
	[[ $line =~ ^$2$ ]] || fail "the reply is '$line', expected '$2'"
}

# connect NAME: sets $link
connect() {
	exec {link}<>"/dev/tcp/127.0.0.1/$port"
	echo "profbuf 1 $1" >&"$link"
	expect_reply "$link" ok
}

size() {
	cat "$@" | wc -c
}

# expect_capture NAME FILE...: it is free of damage, and means what the files mean
expect_capture() {
	rm -rf actual expected
	expect_exit 0 profbuf extract --strict -o actual "runs/$1.pbuf"
	expect_no_match stderr damaged
	profbuf extract -o expected "${@:2}"
	diff -r actual/gcda expected/gcda
}

expect_nothing_stored() {
	expect_equal "the folder's content" "$(ls -A runs)" ""
}

test_acks_whole_frames_and_is_readable_meanwhile() {
	collect
	connect board
	cat "$shared/one.pbuf" >&"$link"
	expect_reply "$link" "ack $(size "$shared/one.pbuf")"
	expect_capture board "$shared/one.pbuf"

	# A line with no frame counts, and half a frame does not.
	cat <(echo) <(head -c 10 "$shared/two.pbuf") >&"$link"
	expect_reply "$link" "ack $(($(size "$shared/one.pbuf") + 1))"
	cmp runs/board.pbuf "$shared/one.pbuf"
	tail -c +11 "$shared/two.pbuf" >&"$link"
	expect_reply "$link" "ack $(($(size "$shared"/{one,two}.pbuf) + 1))"
	stop TERM 0
	expect_capture board "$shared"/{one,two}.pbuf
}

test_takes_raw_streams_of_every_form() {
	collect
	expect_equal "the reply" "$(raw <"$shared/one.pbuf")" ""
	{ echo "profbuf demo 1.0"; sed 's/^/[  1.5] /; s/$/\r\nlogin: \r/' "$shared/text.log"; } | raw
	cat "$shared/two.pbuf" >"/dev/tcp/127.0.0.1/$port"
	await expect_size runs/127.0.0.1.pbuf "$(profbuf merge "$shared"/{one.pbuf,two.pbuf,text.log} | size)"
	expect_capture 127.0.0.1 "$shared"/{one.pbuf,two.pbuf,text.log}
}

expect_size() {
	[ "$(size "$1")" = "$2" ]
}

test_survives_a_kill_a_cut_file_and_a_cut_link() {
	collect
	send board "$shared/one.pbuf"
	stop KILL 137
	head -c 70 "$shared/two.pbuf" >>runs/board.pbuf
	echo unfinished >runs/.compacting
	collect
	send board "$shared/one.pbuf" <(head -c 100 "$shared/two.pbuf")
	send board "$shared"/{one,two}.pbuf
	expect_capture board "$shared"/{one,two}.pbuf
	expect_equal "the folder's content" "$(ls -A runs)" board.pbuf
}

is_small() {
	[ "$(size runs/board.pbuf)" -lt 70000 ]
}

test_size_follows_distinct_records() {
	cat "$shared"/{one,two}.pbuf >many
	for _ in {1..12}; do
		cat many many >twice
		mv twice many
	done
	collect
	send board "$shared/one.pbuf"
	chmod 640 runs/board.pbuf
	exec {reader}<runs/board.pbuf
	expect_equal "the last reply" "$(send board many)" "ack $(size many)"
	await is_small
	expect_capture board "$shared"/{one,two}.pbuf
	expect_equal "the mode" "$(stat -c %a runs/board.pbuf)" 640
	profbuf extract --strict -o early <(head -c "$(size "$shared/one.pbuf")" <&"$reader")
}

test_connections_with_one_name_share_a_capture() {
	collect
	connect board
	head -c 100 "$shared/one.pbuf" >&"$link"
	send board "$shared/two.pbuf"
	tail -c +101 "$shared/one.pbuf" >&"$link"
	await expect_size runs/board.pbuf "$(size "$shared"/{one,two}.pbuf)"
	expect_capture board "$shared"/{one,two}.pbuf
	expect_match log "shares its capture"
}

test_boots_without_an_id_add_up() {
	collect
	send board "$shared"/anonymous.pbuf{,}
	send board "$shared/anonymous.pbuf"
	expect_capture board "$shared"/{anonymous,reboot,dumps}.pbuf
	expect_match log "has no recording id"
}

test_a_boot_without_an_id_goes_on_in_a_new_connection() {
	local part

	collect
	split -n l/5 "$shared/dumps.pbuf" part
	for part in part*; do
		send board "$part"
	done
	expect_capture board "$shared/anonymous.pbuf"
	expect_match log "goes on where its last connection ended"
}

test_a_failed_write_is_not_acked() {
	collect
	connect board
	cat "$shared/one.pbuf" >&"$link"
	expect_reply "$link" "ack [0-9]+"
	prlimit --pid "$collector" --fsize=$(($(size "$shared/one.pbuf") + 100)):
	cat "$shared/two.pbuf" >&"$link"
	expect_reply "$link" "error cannot write board.pbuf: File too large"
	cmp runs/board.pbuf "$shared/one.pbuf"
	prlimit --pid "$collector" --fsize=unlimited:
	send board "$shared/two.pbuf"
	expect_capture board "$shared"/{one,two}.pbuf
	stop INT 1
}

test_a_capture_moved_away_makes_its_sender_start_again() {
	collect
	connect board
	cat "$shared/one.pbuf" >&"$link"
	expect_reply "$link" "ack [0-9]+"
	mv runs/board.pbuf kept
	cat "$shared/two.pbuf" >&"$link"
	expect_reply "$link" "error .* moved or changed it"
	send board "$shared/two.pbuf"
	cmp runs/board.pbuf "$shared/two.pbuf"
	cmp kept "$shared/one.pbuf"
}

test_names_never_leave_the_folder() {
	local name

	collect
	for name in ../up a/b .hidden -dash "" "a b" $'\e[2J' "$(printf %065d 0)" "$(printf %0999d 0)"; do
		expect_refusal 'a name is' "$name" "$shared/one.pbuf"
	done
	expect_match <(printf 'profbuf 1 a\0b\n' | raw) '^error a name is'
	expect_match <(echo "profbuf 2 board" | raw) '^error .*handshake'
	expect_nothing_stored
	echo precious >outside
	ln -s ../outside runs/link.pbuf
	expect_refusal '.*symbolic link' link "$shared/one.pbuf"
	expect_equal "the link's target" "$(cat outside)" precious
	expect_match <(send $'board\r' "$shared/one.pbuf") '^ack'
}

test_drops_idle_and_slow_senders() {
	collect --timeout 1
	exec {idle}<>"/dev/tcp/127.0.0.1/$port" {slow}<>"/dev/tcp/127.0.0.1/$port"
	printf '\xfb' >&"$slow"
	while printf x >&"$slow"; do sleep 0.1; done 2>/dev/null &
	expect_reply "$idle" "error .*--timeout"
	await grep -q 'dropped 127.0.0.1 .*--timeout' log
	expect_nothing_stored
}

test_drops_oversized_senders() {
	local name

	collect --max-size 1
	printf '\xfb' >endless
	truncate -s +17M endless
	expect_refusal '.* 16 MiB' big endless
	for name in a b c; do
		connect "$name"
		{ printf '\xfb'; head -c 12M /dev/zero; } >&"$link"
	done
	await grep -q 'dropped .* 32 MiB' log
	expect_nothing_stored

	# A frame of an unknown type, with a MiB of payload. gzip's trailer has the CRC-32.
	{ printf '\x10\x63\0\0\0'; head -c 1M /dev/zero; printf 'recorded\1\0\0\0'; } >frame
	{ printf '\xfb'; cat frame; gzip <frame | tail -c 8 | head -c 4; echo; } >large
	expect_equal "the last reply" "$(send full large)" "ack $(size large)"
	expect_refusal '.*--max-size' full "$shared/one.pbuf"
	expect_match <(send board "$shared/one.pbuf") '^ack'
}

test_refuses_senders_past_the_limit() {
	collect --max-senders 1
	connect first
	exec {second}<>"/dev/tcp/127.0.0.1/$port"
	expect_reply "$second" "error .*--max-senders"
	cat "$shared/one.pbuf" >&"$link"
	expect_reply "$link" "ack [0-9]+"
}

# tls OPTION...: sets $link and $replies
tls() {
	rm -f to from
	mkfifo to from
	openssl s_client -quiet -connect "127.0.0.1:$port" -psk_identity profbuf "$@" \
		<to >from 2>>client.log &
	exec {link}>to {replies}<from
	cat <(echo "profbuf 1 board") "$shared/one.pbuf" >&"$link" || true
}

test_only_the_right_key_stores() {
	profbuf keygen
	profbuf keygen -o other.key
	collect --key profbuf.key
	tls -psk "$(cat other.key)"
	expect_equal "the replies" "$(cat <&"$replies")" ""
	await grep -q 'dropped .* another key' log
	tls
	expect_equal "the replies" "$(cat <&"$replies")" ""
	exec {link}<>"/dev/tcp/127.0.0.1/$port"
	echo "profbuf 1 board" >&"$link"
	expect_reply "$link" "error .*needs TLS.*"
	raw <"$shared/one.pbuf" || true
	stop TERM 0
	expect_nothing_stored

	collect --key profbuf.key
	tls -psk "$(cat profbuf.key)"
	expect_reply "$replies" ok
	expect_reply "$replies" "ack $(size "$shared/one.pbuf")"
	expect_capture board "$shared/one.pbuf"

	stop TERM 0
	collect
	tls -psk "$(cat profbuf.key)"
	await grep -q 'dropped .* uses TLS' log
}

test_keys_are_private_and_never_replaced() {
	profbuf keygen key
	expect_equal "the mode" "$(stat -c %a key)" 600
	cp key copy
	expect_exit 1 profbuf keygen key
	cmp key copy
	chmod 644 key
	expect_exit 1 profbuf collect -o runs --key key
	expect_match stderr chmod
	expect_exit 1 profbuf collect -o runs --key "$shared/one.pbuf"
	expect_match stderr "is not a key"
}

# systemd's LoadCredential= gives a service's user such a file.
test_a_key_may_have_an_acl_for_its_user_alone() {
	local entry

	profbuf keygen key
	setfacl --set "u::r,u:$(id -u):r,g::-,o::-" key
	expect_equal "the mode" "$(stat -c %a key)" 440
	collect --key key
	stop TERM 0

	for entry in "u:$(($(id -u) + 1)):"{r,w} g::r "g:$(id -g):r" o::r; do
		setfacl --set "u::r,u:$(id -u):r,g::-,o::-" -m "$entry" key
		expect_exit 1 timeout 60 profbuf collect -o runs --listen 127.0.0.1:0 --key key
		expect_match stderr "open to other users"
	done
	setfacl --set u::r,g::r,o::- key
	expect_equal "the mode" "$(stat -c %a key)" 440
	expect_exit 1 timeout 60 profbuf collect -o runs --listen 127.0.0.1:0 --key key
	expect_match stderr "open to other users"
}

test_refuses_to_start_unsafely() {
	expect_exit 2 timeout 60 profbuf collect -o runs --listen 0.0.0.0:0
	expect_match stderr "--key FILE, or --insecure"
	expect_exit 2 profbuf collect -o runs --listen 7450
	collect
	expect_exit 1 profbuf collect -o runs --listen 127.0.0.1:0
	expect_match stderr "another collector"
	expect_exit 1 profbuf collect -o other --listen "127.0.0.1:$port"
	expect_match stderr "cannot listen on 127.0.0.1:$port"
}

# A pty called ttyX, and a collector on it. What the board prints is written to $link.
serial() {
	mkfifo board
	in_background socat -u PIPE:board,rdonly=1 PTY,link=ttyX
	exec {link}>board
	await test -e ttyX
	in_background profbuf collect -o runs --serial ttyX "$@" >console 2>log {link}>&-
	collector=$!
	await grep -q 'reading ttyX' log
}

console_ends_with() {
	[ "$(tail -c "${#1}" console)" = "$1" ]
}

test_serial_line_shows_text_and_stores_frames() {
	serial --baud 115200
	expect_equal "the speed" "$(stty -F ttyX speed)" 115200
	printf 'boot\r\n\e[1mme@pbx\e[0m\r\n' | tee shown >&"$link"
	cat "$shared/one.pbuf" <(sed 's/$/\r/' "$shared/text.log") >&"$link"
	printf 'login: @' | tee -a shown >&"$link"
	await cmp console shown
	await expect_size runs/ttyX.pbuf "$(profbuf merge "$shared"/{one.pbuf,text.log} | size)"
	expect_exit 1 profbuf collect -o other --serial ttyX
	expect_match stderr "in use"
	stop INT 0
	expect_capture ttyX "$shared"/{one.pbuf,text.log}
}

test_serial_line_outlives_resets_and_ends_at_hang_up() {
	serial --name board
	{ head -c 100 "$shared/one.pbuf"; printf '\0first boot\n'; } >&"$link"
	{ head -c 100 "$shared/text.log"; printf 'second boot\n\xfb\xff\0=> '; } >&"$link"
	await console_ends_with '=> '
	expect_match console '^first boot$'
	expect_match console 'second boot$'
	cat "$shared"/{one.pbuf,text.log,anonymous.pbuf,anonymous.pbuf} <(printf end) >&"$link"
	await console_ends_with end
	exec {link}>&-
	await grep -q 'ttyX closed' log
	wait "$collector"
	expect_capture board "$shared"/{one.pbuf,text.log,anonymous.pbuf,reboot.pbuf}
}

test_serial_line_must_be_one() {
	expect_exit 1 profbuf collect -o runs --serial "$shared/one.pbuf"
	expect_match stderr "not a serial device"
	expect_exit 2 profbuf collect -o runs --serial ttyX --baud 12345
	expect_exit 2 profbuf collect -o runs --serial ttyX --name ../up
	expect_exit 2 profbuf collect -o runs --serial ttyX --listen 127.0.0.1:0
}

run_tests "$@"
