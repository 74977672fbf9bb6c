#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# extract, inspect and merge on captures of a real program, judged by libgcov and gcov.

# shellcheck source=selftests/ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=selftests/compilers.sh
. "$root/selftests/compilers.sh"

# compile CC FLAG...: the sources in this folder.
compile() {
	"$@" --coverage -c main.c sieve.c limit.c
}

# build CC FLAG...: ./program, which prints its capture
build() {
	compile "$@" -fprofile-info-section=profbuf_objects
	"$1" -Wl,--build-id -o program main.o sieve.o limit.o "$shared"/runtime/*.o
}

setup() {
	mkdir runtime tree
	(cd runtime && gcc -c -I"$root/include" -I"$root"/module/{core,ports/hosted} \
		"$root"/module/{core,ports/hosted}/*.c "$root/selftests/programs/dump_at_exit.c")
	cd tree
	cp "$root"/selftests/programs/sieve/* .
	build gcc
	./program >../one.pbuf
	./program >../two.pbuf
	profbuf extract --strict -o ../good ../one.pbuf
}

# hits FOLDER [TREE]: how often gcov says that a prime was counted; 1229 for each run
hits() {
	local tree=${2:-$shared/tree} out=$PWD/$1

	(cd "$tree" && gcov -t "$out/gcda$tree/sieve.gcda") | awk -F: '/primes\+\+/ { print $1 + 0 }'
}

# same_as_libgcov RELEASE FLAG. With a seed, both builds get the same stamp.
same_as_libgcov() {
	local name

	use_gcc "$1"
	cp "$root"/selftests/programs/sieve/* .
	compile "$gcc" "$2" -frandom-seed=1
	"$gcc" --coverage -o reference main.o sieve.o limit.o
	./reference
	mkdir libgcov
	mv ./*.gcda libgcov
	build "$gcc" "$2" -frandom-seed=1
	./program | profbuf extract --strict -o out
	expect_equal "the files" "$(cd "out/gcda$PWD" && echo *.gcda)" "$(cd libgcov && echo *.gcda)"
	for name in main sieve; do
		(cd libgcov && "$gcov_dump" -l "$name.gcda") >expected
		(cd "out/gcda$PWD" && "$gcov_dump" -l "$name.gcda") >actual
		expect_match expected COUNTERS
		diff expected actual
		cmp "libgcov/$name.gcda" "out/gcda$PWD/$name.gcda"
	done
}

test_same_as_libgcov_with_the_oldest_gcc() {
	same_as_libgcov "$oldest_release" -O0
}

test_same_as_libgcov_with_the_default_gcc() {
	same_as_libgcov "$default_release" -O2
}

test_runs_add_up_and_copies_do_not() {
	profbuf extract -o out "$shared"/{one,one}.pbuf
	diff -r out "$shared/good"
	cat "$shared"/{one,two,one}.pbuf | profbuf extract -o out
	expect_equal "two runs" "$(hits out)" 2458
	profbuf extract -o out "$shared/one.pbuf"
	diff -r out "$shared/good"
}

test_console_log_with_two_anonymous_boots() {
	ANONYMOUS=1 TEXT=1 "$shared/tree/program" >boot
	cat boot boot | sed -e 'i eth0: link up' -e 's/.*/[ 1.5] \x1b[32m&\x1b[0m\r/' -e p | head -c -1 >log
	expect_exit 0 profbuf extract --strict -o out log
	expect_match stderr 'no recording id'
	expect_equal "two boots" "$(hits out)" 2458
	profbuf merge -o merged log
	profbuf extract -o out merged merged
	expect_equal "two boots, merged" "$(hits out)" 2458
	ln -s log latest
	profbuf extract -o out log latest ./log
	expect_equal "one log under three names" "$(hits out)" 2458
}

test_merge_keeps_meaning() {
	cp "$shared/one.pbuf" all
	profbuf merge -o all all "$shared"/{two,one}.pbuf
	cat "$shared"/{one,two}.pbuf | cmp - all
	TEXT=1 "$shared/tree/program" >text
	profbuf merge text | profbuf merge --text | cmp - text
	head -c -1 all | expect_exit 3 profbuf merge -o cut
}

test_newest_build_alone() {
	local old

	cp "$root"/selftests/programs/sieve/* .
	build gcc
	./program >old.pbuf
	profbuf extract -o out old.pbuf
	old=$(profbuf inspect --json old.pbuf | jq -r '.images[0].build_id')
	sed -i 's/number <= 100/number < 101 \&\& primes/' sieve.c
	build gcc
	./program >new.pbuf
	expect_exit 0 profbuf extract --strict -o out old.pbuf new.pbuf
	expect_match stderr "older $old"
	expect_equal "the new build" "$(hits out "$PWD")" 1229

	expect_exit 3 profbuf extract -o out --build "${old:0:8}" old.pbuf new.pbuf
	expect_match stderr 'sieve.gcno is from another build \(stamp [0-9a-f]{8}, capture has'
	expect_equal "the files" "$(cd "out/gcda$PWD" && echo *)" "main.gcda sieve.gcda"
}

test_select() {
	local id

	id=$(profbuf inspect --json "$shared/one.pbuf" | jq -r '.recordings[0].id')
	profbuf extract -o out --image program --recording "${id:0:12}" "$shared"/{two,one}.pbuf
	diff -r out "$shared/good"
	expect_exit 1 profbuf extract -o out --image other "$shared/one.pbuf"
	expect_match stderr "no image matches 'other'"
	expect_exit 2 profbuf extract --build xyz
	diff -r out "$shared/good"
}

test_moved_tree() {
	local gone=(--remap "$shared/tree=/no/such")

	expect_exit 0 profbuf extract -o out "${gone[@]}" "$shared/one.pbuf"
	expect_match stderr 'warning: /no/such/sieve.gcno is missing'
	expect_exit 3 profbuf extract -o out --strict "${gone[@]}" "$shared/one.pbuf"
	cp -r "$shared/tree" moved
	profbuf extract -o out --strict "${gone[@]}" --build-dir moved "$shared/one.pbuf"
	diff -r out/gcda/no/such "$shared/good/gcda$shared/tree"

	rm moved/main.gcno
	expect_exit 0 profbuf extract --in-place --build-dir moved "$shared/one.pbuf"
	cmp moved/sieve.gcda out/gcda/no/such/sieve.gcda
	[ ! -e moved/main.gcda ]
	[ ! -e profbuf-out ]
}

test_only_its_own_files() {
	profbuf extract -o out --remap "$shared/tree=/first" "$shared/one.pbuf"
	echo mine >out/gcda/notes.gcda
	profbuf extract -o out --remap "$shared/tree=../../second" "$shared/one.pbuf"
	expect_equal "the files" "$(echo out/gcda/* out/gcda/*/*)" \
		"out/gcda/notes.gcda out/gcda/second out/gcda/second/main.gcda out/gcda/second/sieve.gcda"

	mkdir outside
	mv out/gcda/second/main.gcda outside
	rm -r out/gcda/second
	ln -s "$PWD/outside" out/gcda/second
	expect_exit 1 profbuf extract -o out --remap "$shared/tree=/second" "$shared/one.pbuf"
	expect_match stderr 'symbolic link is in the way'
	expect_equal "the other folder" "$(echo outside/*)" outside/main.gcda

	echo mine >out/gcda/main.gcda
	expect_exit 1 profbuf extract -o out --remap "$shared/tree=" "$shared/one.pbuf"
	expect_match stderr 'main.gcda: profbuf did not make'
	expect_match out/gcda/main.gcda '^mine$'
}

test_unchanged_files_are_left_alone() {
	local gcno=out/gcda$shared/tree/sieve.gcno gcda=out/gcda$shared/tree/sieve.gcda

	profbuf extract -o out "$shared/one.pbuf"
	ln "$gcno" old.gcno
	ln "$gcda" old.gcda
	profbuf extract -o out "$shared"/{one,two}.pbuf
	[ "$gcno" -ef old.gcno ]
	expect_equal "two runs" "$(hits out)" 2458
	cmp old.gcda "$shared/good/${gcda#out/}"

	printf X | dd of="$gcno" bs=1 seek=100 conv=notrunc status=none
	profbuf extract -o out "$shared/one.pbuf"
	diff -r out "$shared/good"
}

# Every byte is tried in selftests/unit/damage.c; this tries the command on some.
test_damage_is_never_silent() {
	local capture=$shared/one.pbuf at byte file bad status

	for ((at = 1; at < $(wc -c <"$capture"); at += 23)); do
		head -c "$at" "$capture" >cut.pbuf
		byte=$(od -An -tu1 -j "$at" -N 1 "$capture")
		{
			cat cut.pbuf
			printf '%b' "\\0$(printf %o $((byte ^ 0x41)))"
			tail -c +$((at + 2)) "$capture"
		} >changed.pbuf
		for bad in cut changed; do
			status=0
			profbuf extract -o "$bad$at" "$bad.pbuf" 2>stderr || status=$?
			[[ $status = [13] && -s stderr ]] || fail "$bad at $at gave status $status"
			for file in "$bad$at/gcda$shared/tree"/*.gcda; do
				# The summary, which ends at byte 32, is over the intact objects.
				[ ! -e "$file" ] || cmp -i 32 "$file" "$shared/good/${file#*/}"
			done
		done
	done
}

test_empty_capture_says_what_to_check() {
	expect_exit 1 profbuf extract -o out
	expect_match stderr 'standard input is empty; check that profbuf.ko is loaded'
	[ ! -e out ]
}

test_inspect() {
	expect_exit 0 profbuf inspect --objects "$shared/one.pbuf"
	expect_match stdout '^recording [0-9a-f]{16}: snapshot 1, complete, consistent'
	expect_match stdout "^object .*/sieve.gcda: GCC $default_release"
	head -c -1 "$shared/one.pbuf" | expect_exit 3 profbuf inspect --json
	expect_equal "the facts" "$(jq -c '[.recordings[0].state, .images[0].objects]' stdout)" '["partial",2]'
}

# Captures that users have stored must stay readable. These files never change.
test_stored_version_1_captures() {
	local stored=$root/selftests/captures/v1-sieve form

	# GCC 12.2 made them, and gcov-dump remarks on any other minor version.
	use_gcc 12
	for form in pbuf log; do
		profbuf extract -o "$form" "$stored.$form"
		(cd "$form/gcda/src" && "$gcov_dump" -l main.gcda sieve.gcda) |
			grep -v ':warning:current version is' | diff - "$stored.gcov-dump"
	done
}

run_tests "$@"
