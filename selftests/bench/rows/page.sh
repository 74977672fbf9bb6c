#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How long Chromium takes to open a page with 200,000 lines of source and 20 tests, from the
# request until it has drawn the page. The lines are in 1,000 files, and then all in one.

# shellcheck source=selftests/bench/lib.sh
. selftests/bench/lib.sh
root=$top shared=$work
# shellcheck source=selftests/programs/listing/lib.sh
. selftests/programs/listing/lib.sh

# write_sources FILES: 10,000 functions of 20 lines. job() calls most, and each misses some lines.
write_sources() {
	mkdir -p src/{0..9}/{0..9}
	awk -v files="$1" 'BEGIN {
		for (i = 0; i < 10000; i++) {
			n = int(i * files / 10000)
			file = sprintf("src/%d/%d/part%d.c", n / 100, n / 10 % 10, n)
			if (file != last)
				close(last)
			last = file
			printf "/*\n * Step %d of the work, with a comment of the usual length above it.\n */\n", i >file
			printf "int step%d(int size)\n{\n\tint sum = %d;\n\n", i, i >file
			printf "\tif (size < 0) {\n\t\tsum = -size * 22 + (sum << 2);\n\t\treturn sum;\n\t}\n" >file
			printf "\t/* Each test takes this loop a different number of times. */\n" >file
			printf "\tfor (int turn = 0; turn < size; turn++)\n\t\tsum += turn * size;\n" >file
			printf "\tif (size %% 7 == %d && sum > 3)\n\t\tsum ^= 0x5a5a;\n\n\treturn sum;\n}\n\n", i % 7 >file
			if (i % 5)
				printf "int step%d(int);\n", i >"job.c"
		}
		print "void job(int size) {" >"job.c"
		for (i = 0; i < 10000; i++)
			if (i % 5)
				printf "step%d(size);\n", i >"job.c"
		print "}" >"job.c"
	}'
	exact "the number of lines" "$(cat src/*/*/*.c | wc -l)" 200000
}

# time_page FILES LAST_FILE: the series FILES-report and FILES-line
time_page() {
	local steps

	mkdir "$work/$1"
	cd "$work/$1"
	write_sources "$1"
	gcc -c job.c
	link_covered -g0 src/*/*/*.c
	read -ra steps < <(seq 20 | sed 's/.*/& test&/' | xargs)
	./program "${steps[@]}" >capture
	profbuf report --html --root . -o page.html capture
	in_browser "$work/$1" "#file=$2&line=$((200000 / $1 - 2))" "${ROUNDS:-5}" <<-'END'
		series, link, rounds = sys.argv[1:]
		for _ in range(int(rounds)):
		    print(page.open("page.html"), file=open(f"{series}-report.series", "a"))
		    expect(len(page.texts("#sources .tree .row")) > 1, True)
		    print(page.open("page.html", link), file=open(f"{series}-line.series", "a"))
		    expect((page.texts(".chosen code"), page.in_view(".chosen")), (["\treturn sum;"], True))
	END
}

cd "$work"
build_runtime
time_page 1000 src/9/9/part999.c
time_page 1 src/0/0/part0.c
title="Opening a page of 200,000 lines in Chromium"
figure "$title, 1,000 files" native ms 1000-report "at most 2000"
figure "$title, 1,000 files, at a link to a line" native ms 1000-line "at most 2000"
figure "$title, one file, at a link to a line" native ms 1-line "at most 2000"
