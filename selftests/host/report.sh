#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# report in all its forms. lcov judges the coverage, and the program's clock is exact.

# shellcheck source=selftests/ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=selftests/judges.sh
. "$root/selftests/judges.sh"

work=$root/selftests/programs/report_work.c

# program SOURCE FLAG...: ./program, with coverage, timing and scopes
program() {
	gcc --coverage -fprofile-info-section=profbuf_objects -finstrument-functions -DPROFBUF_SCOPES \
		-I"$root/include" "${@:2}" -c "$1" -o work.o
	gcc -pthread -Wl,--build-id -o program work.o "$shared"/runtime/*.o
}

setup() {
	mkdir runtime
	(cd runtime && gcc -c -I"$root/include" -I"$root"/module/{core,ports/hosted} \
		"$root"/module/{core,ports/hosted}/*.c "$root/selftests/programs/report_main.c")
	program "$work"
	./program app 3 >three.pbuf
	./program app 0 0 >none.pbuf
	./program app 3 three 0 0 none >both.pbuf
}

report() {
	profbuf report --elf "$shared/program" "$@"
}

# expect_json FILTER EXPECTED: of the file stdout
expect_json() {
	expect_equal "$1" "$(jq -c "$1" stdout)" "$2"
}

test_coverage_is_lcovs() {
	use_newest_judges
	expect_exit 0 profbuf extract -o out "$shared/three.pbuf"
	expect_exit 0 lcov -q -c -d out/gcda --branch-coverage -o cov.info
	expect_exit 0 lcov --summary cov.info --branch-coverage
	sed -n 's/.*(\([0-9]*\) of \([0-9]*\) \(.*\))/\3 \1 \2/p' stdout stderr >expected
	expect_match expected '^functions 2 3$'
	report --json "$shared/three.pbuf" |
		jq -r '("lines", "functions", "branches") as $kind |
			.coverage[$kind] | "\($kind) \(.hit) \(.total)"' | diff expected -
}

test_counters_stand_in_for_a_missing_or_stale_gcno() {
	program "$work"
	./program app 3 >one.pbuf
	mkdir moved
	mv work.gcno moved
	expect_exit 0 profbuf report --json one.pbuf
	expect_match stderr 'work.gcno is missing'
	expect_json '.coverage | [.lines.total, .counters.hit > 0, .counters.hit < .counters.total]' \
		'[0,true,true]'
	expect_exit 0 profbuf report one.pbuf
	expect_match stdout 'show counters hit'
	expect_exit 0 profbuf report --json --build-dir moved one.pbuf
	expect_json '.coverage | [.functions.hit, .counters.total]' '[2,0]'

	program "$work" -frandom-seed=another -DSCOPE_NAME='"another"'
	./program app 3 >two.pbuf
	expect_exit 3 profbuf report --json --diff one.pbuf two.pbuf
	expect_match stderr 'one.pbuf: .*is from another build'
	expect_match stderr 'is not compared'
	expect_json .coverage.files '[]'
}

test_functions_and_timers_are_exact() {
	expect_exit 0 report --json "$shared/three.pbuf"
	expect_json '[.ranked_by, .totals.calls, .totals.self_ns, .hooks.calls]' '["self_ns",4,52300,4]'
	expect_json '[.functions[] | [.name, .calls, .self_ns, .total_ns]]' \
		'[["step",3,52000,52000],["job",1,300,52300],["main",0,null,null]]'
	expect_json '.functions[1] | [.callers[], .callees[] | [.name, .calls, .total_ns]]' \
		'[["main",1,52300],["step",3,52000]]'
	expect_json '.timers[] | [.name, .calls, .total_ns, .least_ns, .greatest_ns]' \
		'["step",3,52000,1000,50000]'
	expect_json '[.timers[].histogram[] | select(.calls > 0) | [.below_ns, .calls]]' \
		'[[1024,2],[65536,1]]'

	expect_exit 0 report <"$shared/three.pbuf"
	expect_match stdout '^ +99\.4% +52\.0 us +52\.0 us +3  step$'
	expect_match stdout ' 3 +from  job$'
	expect_match stdout ' 2 +under 1\.02 us +#{16}$'
	expect_exit 0 report --function 'jo*' "$shared/three.pbuf"
	expect_equal "the functions shown" "$(awk '/%/ { print $NF }' stdout)" job
}

test_losses_are_shown() {
	echo 'void spend(int); void job(int n) { spend(1); if (n) job(n - 1); }' >deep.c
	program deep.c
	./program app 19 >deep.pbuf
	expect_exit 0 profbuf report --json deep.pbuf
	expect_json '.losses[] | [.what, .count]' '["calls counted but not timed",4]'
	expect_exit 3 profbuf report --strict deep.pbuf
	expect_match stdout '^ +4  calls counted but not timed$'
}

test_diff_of_captures_and_of_labels_agree() {
	local line

	line=$(grep -n 'only with no steps' "$work" | cut -d: -f1)
	expect_exit 0 report --json --diff "$shared"/{three,none}.pbuf
	expect_json '.coverage.files[] | [.gained.functions, .lost.functions]' '[["rest"],["step"]]'
	expect_json ".coverage.files[] | [.gained, .lost | any(.lines[]; . == $line)]" '[true,false]'
	expect_json '[.functions[] | select(.name != "main") | [.name, .before.calls, .after.calls]]' \
		'[["job",1,2],["rest",0,2],["step",3,0]]'
	expect_json '.timers[] | [.before.total_ns, .after.total_ns]' '[52000,0]'
	report --json --diff three none "$shared/both.pbuf" | diff stdout -

	expect_exit 0 report --diff three none "$shared/both.pbuf"
	expect_match stdout 'gain  rest$'
	expect_match stdout ' 52\.0 us +0 ns +-52\.0 us +-100\.0%  step '
	expect_exit 0 report --json --diff "$shared"/{three,three}.pbuf
	expect_json .coverage.files '[]'
}

test_large_reports_are_bounded() {
	{
		echo 'void spend(int);'
		for i in {1..100}; do echo "void f$i(void) { spend($i); }"; done
		echo "void job(int n) { $(printf 'f%d(); ' {1..100})}"
	} >many.c
	program many.c
	./program app 1 >many.pbuf
	expect_exit 0 profbuf report --elf program many.pbuf
	expect_match stdout 'and 87 more; --all shows them'
	expect_exit 0 profbuf report --elf program --all many.pbuf
	expect_equal "callees shown" "$(grep -c ' calls f[0-9]' stdout)" 100
	expect_exit 0 profbuf report --elf program --html -o page.html many.pbuf
	expect_equal "nodes drawn" "$(grep -c 'class="node' page.html)" 28
	expect_equal "rows of functions" "$(grep -c '<tbody id=f' page.html)" 102
	# Only SVG's namespaces have the form of an address.
	expect_equal "addresses" "$(sed 's/xmlns[:a-z]*="[^"]*"//g' page.html |
		try_grep -cE '://|src=|url\(|@import')" 0
}

test_a_page_says_that_dot_is_missing() {
	expect_exit 0 env PATH="$PWD" "$build/profbuf" report --html "$shared/three.pbuf"
	expect_match stderr 'warning: cannot draw the call graph.*install Graphviz'
	expect_match stdout 'Cannot be drawn with dot'
	expect_match stdout 'Functions by self time'
}

# expect_text FILE: valid UTF-8 with no control character
expect_text() {
	iconv -f UTF-8 -t UTF-8 "$1" >/dev/null
	expect_equal "the lines of $1 with a control character" "$(try_grep -cP '(?!\t)[[:cntrl:]]' "$1")" 0
}

test_hostile_names_stay_text() {
	local name=$'<img>"\'\\N&lt;\e[2J\xffé\\' literal='"<img>\"'\''\\N&lt;\033[2J\377é\\"'
	local shown='<img>"'\''\N&lt;\x1b[2J\xffé'\\ form
	local html='&#60;img&#62;&#34;&#39;\N&#38;lt;\x1b[2J\xffé'\\

	mkdir "$name"
	cp "$work" "$name/work.c"
	program "$name/work.c" -DSCOPE_NAME="$literal"
	objcopy --redefine-sym "step=$name" program
	./program "$name" 3 "$name" 0 other >"$name.pbuf"
	for form in text json html; do
		set -- --elf program "--$form"
		[ "$form" != text ] || set -- --elf program
		profbuf report "$@" --label "$name" "$name.pbuf" >"one.$form"
		profbuf report "$@" --diff "$name" other "$name.pbuf" >"two.$form"
		expect_text "one.$form"
		expect_text "two.$form"
	done

	grep -qF "$shown/work.c" one.text
	grep -qF "calls $shown" one.text
	grep -qF "$shown/work.c ($shown)" two.text
	expect_equal "names in JSON" "$(jq -r '.functions[0].name, .timers[0].name,
		.coverage.images[0].name' one.json | uniq)" "$shown"
	expect_equal "markup" "$(cat {one,two}.html | try_grep -c '<img')" 0
	grep -qF "<h1>$html: $html</h1>" one.html
	grep -qF "<h1>From $html to other</h1>" two.html
	grep -qF "<code>$html</code>" one.html
	grep -qF '>&lt;img&gt;&quot;&#39;\N&amp;lt;\x1b[2J\xffé\</text>' one.html
	LC_ALL=C profbuf report --elf program --html --label "$name" "$name.pbuf" | cmp - one.html
}

test_mistakes_are_named_and_spare_the_output() {
	echo old >page.html
	expect_exit 1 report --html -o page.html /dev/null
	expect_equal "the old page" "$(cat page.html)" old
	expect_exit 1 report --diff three absent "$shared/both.pbuf"
	expect_match stderr "label.*absent"
	expect_exit 1 report --diff three none
	expect_match stderr 'for two labels, use --diff A B CAPTURE'
	expect_exit 1 report -o /dev/full "$shared/three.pbuf"
	expect_match stderr 'No space left'
	expect_exit 2 report --diff "$shared/three.pbuf"
	expect_exit 2 report --json --html "$shared/three.pbuf"
	expect_exit 2 report --limit 0 "$shared/three.pbuf"
}

run_tests "$@"
