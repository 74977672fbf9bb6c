#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The sample firmware's console, as terminals and CI save it, and as bad links damage it.

# shellcheck source=selftests/ktap.sh
. "$(dirname "$0")/../ktap.sh"

ids=(0 1)

# boot ID: the sample, which here reads its recording id from a word that QEMU sets
boot() {
	local qemu="qemu-system-arm -M mps2-an385 -device loader,addr=0x21000000,data=$1,data-len=4"

	MAKEFLAGS='' make -s -C Documentation/samples/firmware O="$shared/fw" QEMU="$qemu" run >"$1.log"
}

setup() {
	local id

	mkdir -p Documentation/samples
	cp -R "$root/Documentation/samples/firmware" Documentation/samples
	ln -s "$root"/{include,module,userspace} .
	sed -i 's/\(profbuf_init("sample", \)0/\1*(volatile uint32_t *)0x21000000/' \
		Documentation/samples/firmware/main.c
	for id in 0 1 2; do
		boot $id
		grep -a '^@pb' $id.log >$id.clean
		profbuf extract --strict --elf fw/firmware.elf -o $id $id.clean
	done
	profbuf inspect 1.log >facts
	expect_match facts '^recording 0000000000000001: snapshot ([2-9]|[1-9][0-9]+),'
}

# extract STATUS ARGUMENT...: into ./out
extract() {
	expect_exit "$1" profbuf extract --elf "$shared/fw/firmware.elf" -o out "${@:2}"
}

# same_after COMMAND...: a filter that must not change the result
same_after() {
	local id

	for id in "${ids[@]}"; do
		"$@" <"$shared/$id.log" >log
		extract 0 --strict log
		diff -r out "$shared/$id"
	done
}

# The sum of the lines' counts, and of the calls.
totals() {
	find "$1" -name '*.gcda' -exec arm-none-eabi-gcov --json-format --stdout {} + |
		jq -s '[.[].files[].lines[].count] | add'
	arm-none-eabi-gprof --brief --flat-profile "$1"/{symbols.elf,gmon.out} |
		awk 'NF == 7 && $4 + 0 { calls += $4 } END { print calls }'
}

# last_dump ID: the number of the line where it starts, with a record of type TARGET
last_dump() {
	grep -n '^@pb=EAI' "$shared/$1.clean" | sed -n '$s/:.*//p'
}

# last_counts ID: that of the line where the last record of type COUNTS starts
last_counts() {
	grep -n '^@pb[=[]EAU' "$shared/$1.clean" | sed -n '$s/:.*//p'
}

test_line_ends() {
	same_after cat
	same_after sed 's/$/\r/'
	same_after sed 's/$/\r\r/'
	same_after tr '\n' '\r'
	same_after head -c -1
}

test_prefixes_and_suffixes() {
	same_after sed 's/^/2026-01-31T12:00:00.1234567Z /'
	same_after sed 's/^/[00:00:01.250,000] <inf> user@pb: /'
	same_after jq -Rc '{ log: (. + "\r\n"), stream: "stdout" }'
}

test_colours_and_nul_bytes() {
	same_after sed 's/.*/\x1b[1;32m&\x1b[0m\x1b[K/'
	same_after sed 's/^@pb..../\x1b]0;title\x07&\x1b(B\x1b[m/'
	same_after sed 's/.../&\x00/g'
}

test_other_lines() {
	same_after sed -e '1i Welcome to minicom 2.8\n\n\xff\xfe\xfb\x00' -e 'a net: link up'
	same_after sed p
}

test_as_powershell_saves_it() {
	same_after iconv -t UTF-16
	same_after sed '1s/^/\xef\xbb\xbf/'
}

wrapped() {
	sed 's/^/[   12.345678] /' | fold -w "$1"
}

wrapped_and_stamped() {
	wrapped 80 | sed 's/^/[2026-01-31 12:00:00] /'
}

from_tmux() {
	local tmux=(tmux -S "$PWD/socket" -f /dev/null)

	sed 's/^/[   12.345678] /' >shown
	"${tmux[@]}" new-session -d -x 80 -y 3000 'cat shown; tmux wait-for -S shown; sleep 60'
	"${tmux[@]}" wait-for shown
	until "${tmux[@]}" capture-pane -p -S - | grep -qF "$(tail -n 1 shown | tr -d '\r' | cut -c -60)"; do sleep 0.1; done
	"${tmux[@]}" capture-pane -p -S -
	"${tmux[@]}" kill-server
	rm -f socket
}

test_wrapped_by_a_terminal() {
	local width

	# The last ones break the marker, and the line right after it.
	for width in 80 94 40 33 17 19; do
		if ((width < 33)); then
			same_after sed -E "s/^/[   12.345678] /; s/^.{$width}/&\n/"
		else
			same_after wrapped $width
		fi
	done
	same_after wrapped_and_stamped
	same_after from_tmux
}

escaped_json() {
	jq -Rc '{ log: ., n: 7 }' | sed 's|/|\\/|g; s/+/\\u002B/g; s/=/\\u003d/g; s/^/12:00:00 /'
}

# A slow UART's line reaches the runner in several parts.
from_gitlab() {
	sed -E 's/.{1,23}/\n+&/g; s/^\n\+/ /' | sed 's/^/2026-01-31T12:00:00.123456Z 01O/'
}

test_as_log_services_store_it() {
	same_after escaped_json
	same_after jq -Rc '{ _PID: "112", MESSAGE: (. + "\r" | explode) }'
	same_after from_gitlab
}

test_compressed() {
	local packer

	for packer in gzip xz zstd "zip -q - -"; do
		# shellcheck disable=SC2086 # a command with its arguments
		same_after $packer
	done
	gzip <"$shared/1.log" | extract 0 --strict
	diff -r out "$shared/1"
	{ head -c 4096 /dev/zero && cat "$shared/1.log"; } | extract 0 --strict

	{ cat "$shared/1.log" && seq 1000000; } | gzip | head -c -1000 >cut.gz
	extract 3 cut.gz
	expect_match stderr 'cannot read all of cut.gz: .*truncated'
	diff -r out "$shared/1"
}

test_two_targets_in_one_log() {
	extract 0 --strict "$shared"/{1,2}.log
	mv out apart
	paste -d '\n' "$shared"/{1,2}.clean | extract 0 --strict
	diff -r out apart
	sed 1,7d "$shared/1.clean" | paste -d '\n' "$shared/0.clean" - | extract 0
	expect_equal "with one id between them" "$(totals out)" \
		"$(paste <(totals "$shared/0") <(totals "$shared/1") | awk '{ print $1 + $2 }')"

	sed 1,7d "$shared/0.clean" | paste -d '\n' "$shared/0.clean" - | extract 1
	expect_match stderr 'two targets that have no recording id'
}

test_a_rotated_log_is_one_log() {
	local id size cut

	for id in "${ids[@]}"; do
		size=$(wc -c <"$shared/$id.clean")
		for cut in $(head -n $(($(last_dump "$id") - 1)) "$shared/$id.clean" | wc -c) \
			$((size / 2)) $((size - 500)); do
			head -c $((size / 4)) "$shared/$id.clean" | gzip >u.2.gz
			head -c "$cut" "$shared/$id.clean" | tail -c +$((size / 4 + 1)) >u.1
			tail -c +$((cut + 1)) "$shared/$id.clean" >u.0
			extract 0 --strict u.2.gz u.1 u.0
			diff -r out "$shared/$id"
			extract 0 --strict u.*
			diff -r out "$shared/$id"
		done
	done
}

test_damage_spares_the_other_objects() {
	local id start edit file lost

	for id in "${ids[@]}"; do
		start=$(last_dump "$id")
		for edit in d 's/./?/20' 's/^.\{20\}/&radio: packet\n/' 'y/A/B/'; do
			sed -e "1,$((start - 1))d" -e "$(last_counts "$id")$edit" "$shared/$id.clean" >log
			extract 3 log
			lost=0
			for file in "$shared/$id/gcda$shared"/fw/app/*.gcda; do
				if [ -e "out/${file#"$shared/$id"}" ]; then
					# The summary, which ends at byte 32, is over the intact objects.
					cmp -i 32 "$file" "out/${file#"$shared/$id"}"
				else
					expect_match stderr "app/${file##*/}"
					lost=$((lost + 1))
				fi
			done
			expect_equal "objects lost to $edit" "$lost" 1
		done
	done
}

test_any_lost_line_is_noticed() {
	local line status

	tail -n +"$(last_dump 0)" "$shared/0.clean" >last
	for ((line = $(wc -l <last); line > 0; line--)); do
		status=0
		sed "${line}d" last | profbuf extract -o out 2>stderr || status=$?
		expect_equal "the status without line $line" "$status" 3
	done
}

test_two_boots_add_up() {
	local twice

	twice=$(totals "$shared/0" | awk '$1 > 0 { print 2 * $1 }')
	cat "$shared"/{0,0}.log | extract 0 --strict
	expect_equal "two boots with no id" "$(totals out)" "$twice"
	tail -n +"$(last_dump 0)" "$shared/0.clean" >last
	cat last last | extract 0 --strict
	expect_equal "two boots of one dump each" "$(totals out)" "$twice"
	cp last again
	extract 0 --strict last again
	expect_equal "the same in two files" "$(totals out)" "$twice"
	cat "$shared"/{1,2,1}.log | extract 0 --strict
	expect_equal "two boots, and a copy of one" "$(totals out)" \
		"$(paste <(totals "$shared/1") <(totals "$shared/2") | awk '{ print $1 + $2 }')"
}

# Both take the count of boots for their id.
test_a_bootloader_and_its_application_share_an_id() {
	local both

	cp -a "$shared"/{Documentation,include,module,userspace} .
	sed -i 's/profbuf_init("sample"/profbuf_init("loader"/' Documentation/samples/firmware/main.c
	shared=$PWD boot 1
	for both in "1.log $shared/1.log" "$shared/1.log 1.log" "1.log $shared/1.log 1.log $shared/1.log"; do
		# shellcheck disable=SC2086 # a list of files
		cat $both >log
		extract 0 --strict --image sample log
		diff -r out "$shared/1"
		profbuf inspect --strict --json log >facts
		expect_equal "the images" "$(jq -c '[.images[].name] | sort' facts)" '["loader","sample"]'
	done
}

test_two_dumps_of_one_boot_do_not() {
	local id

	for id in "${ids[@]}"; do
		tail -n +"$(last_dump "$id")" "$shared/$id.clean" | extract 0 --strict
		diff -r out "$shared/$id"
	done
}

test_an_earlier_dump_fills_holes() {
	local id

	for id in "${ids[@]}"; do
		sed "$(last_counts "$id")d" "$shared/$id.clean" >log
		extract 0 log
		expect_match stderr 'warning: .*earlier snapshots fill holes'
		diff <(cd out && find . | sort) <(cd "$shared/$id" && find . | sort)
		extract 3 --strict log
	done
}

run_tests "$@"
