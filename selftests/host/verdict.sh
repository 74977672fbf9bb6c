#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# From a repository to a verdict: which sources count, thresholds, patches, commits and tests.

# shellcheck source=selftests/programs/verdict/lib.sh
. "$(dirname "$0")/../programs/verdict/lib.sh"

calc='.coverage.images[].files[] | select(.name == "src/calc.c")'

test_missed_lines_and_functions_are_listed() {
	repository
	measure one=5
	expect_exit 0 profbuf report --json capture
	expect_json "$calc | .missed" "$(printf '{"lines":[%d,%d,%d,%d],"functions":["unused"],"not_linked":[]}' \
		"$(line negative)" "$(line inside)" $(($(line never) - 2)) "$(line never)")"
	cd src
	expect_exit 0 profbuf report ../capture
	cd ..
	expect_match src/stdout "miss +lines $(line negative), $(line inside), [0-9]+-$(line never)\$"
	expect_match src/stdout '^  unused \(src/calc.c:[0-9]+\)$'
}

test_only_own_sources_count_by_default() {
	repository
	printf '#include <byteswap.h>\nint swap(int x) { return bswap_32(x); }\n' >src/swap.c
	measure one=5
	expect_exit 0 profbuf report --json capture
	expect_json '[.coverage.images[].files[].name]' '["src/calc.c","src/calc.h","src/swap.c"]'
	expect_exit 0 profbuf report --json --all-sources --exclude 'calc.*' capture
	expect_json '[.coverage.images[].files[].name | sub(".*/"; "")]' '["byteswap.h","swap.c"]'
	expect_exit 0 profbuf report --json --include byteswap.h capture
	expect_json .coverage.functions.total 1
	expect_exit 1 profbuf report --exclude typo.c capture
	expect_match stderr "no source matches 'typo.c'"
}

test_a_build_of_a_copy_or_a_moved_tree_gets_the_repositorys_names() {
	repository
	mkdir -p ../elsewhere.$$/copy
	cp -r src ../elsewhere.$$/copy
	build obj "$(realpath ../elsewhere.$$/copy/src/calc.c)"
	obj/program one=5 >capture
	sed -i 's/$/\r/' src/calc.c
	expect_exit 0 profbuf report --strict --json capture
	expect_json '[.coverage.images[].files[].name]' '["src/calc.c","src/calc.h"]'
	rm -r ../elsewhere.$$
	expect_exit 0 profbuf report --json --root src capture
	expect_json '[[.coverage.images[].files[].name], .findings]' '[["calc.c","calc.h"],[]]'
}

test_a_changed_source_is_named_and_a_touched_one_is_not() {
	repository
	measure one=5
	touch -d tomorrow src/calc.c
	expect_exit 0 profbuf report --strict capture
	sed -i 's/value + 1/value + 2/' src/calc.c
	touch -d yesterday src/calc.c
	expect_exit 3 profbuf report --strict capture
	expect_match stderr 'src/calc.c has changed since the build'
}

test_thresholds_have_a_status_of_their_own() {
	local kind hit total

	repository
	measure one=5
	for kind in lines functions branches; do
		read -r hit total < <(profbuf report --json capture | jq -r ".coverage.$kind | \"\(.hit) \(.total)\"")
		kind=${kind#lines}
		expect_exit 0 profbuf report "--fail-under${kind:+-}$kind" "$(bc <<<"scale=3; 100 * $hit / $total")" capture
		expect_exit 4 profbuf report "--fail-under${kind:+-}$kind" "$(bc <<<"scale=3; 100 * $hit / $total + .001")%" capture
		expect_match stderr "^profbuf: $hit of $total ${kind:-lines} ran, which is under"
	done
	expect_exit 4 profbuf report --fail-under 100 --html -o page.html capture
	expect_match page.html FAIL
	expect_exit 4 profbuf report --fail-under-conditions 0 capture
	expect_exit 2 profbuf report --fail-under 101 capture
	expect_exit 2 profbuf report --fail-under-patch 50 capture

	rm obj/calc.gcno
	expect_exit 4 profbuf report --fail-under 0 capture
}

# A branch that adds a line that runs, one that does not, and a comment. main has moved on.
make_patch() {
	repository
	git checkout -qb topic
	sed -i -e 's|^\treturn 0; /\* outside \*/|\t/* note */\n\tif (value == 7) /* new test */\n\t\treturn 7; /* new miss */\n&|' src/calc.c
	git commit -qam patch
	git checkout -q main
	sed -i 's/value + 1/value + 3/' src/calc.c
	git commit -qam later
	git checkout -q topic
	measure "$@"
}

test_a_patch_from_git_agrees_with_diff_cover() {
	make_patch one=5
	git config diff.noprefix true
	git config color.ui always
	expect_exit 0 profbuf report --json --patch main --fail-under-patch 50 capture
	expect_json .patch '{"hit":1,"total":2,"files":[{"name":"src/calc.c","hit":1,"total":2,"missed":['"$(line 'new miss')"']}]}'
	expect_exit 4 profbuf report --patch main --fail-under-patch 51 capture
	expect_match stdout "miss +lines $(line 'new miss')\$"
	expect_exit 0 profbuf report --patch HEAD --fail-under-patch 100 capture
	expect_exit 1 profbuf report --patch no-such-branch capture
	expect_exit 1 profbuf report --patch --output=written capture
	[ ! -e written ]

	git config --remove-section color
	profbuf export --format cobertura -o coverage.xml capture
	xmllint --noout coverage.xml
	diff-cover --compare-branch main --json-report verdict.json coverage.xml >/dev/null
	expect_equal "diff-cover's figures" \
		"$(jq -c '[.total_num_lines, .src_stats["src/calc.c"].violation_lines]' verdict.json)" "[2,[$(line 'new miss')]]"
}

test_diffs_as_people_save_them_give_one_result() {
	local form

	make_patch one=5
	profbuf report --json --patch main capture >expected
	git diff main...topic >plain
	git diff --color=always main...topic >coloured
	git diff --no-prefix main...topic >bare
	git format-patch --stdout -1 >mail
	sed 's/$/\r/' plain >windows
	sed 's/^ $//' mail >trimmed
	printf '\xef\xbb\xbf' | cat - plain >marked
	for form in plain coloured bare mail windows trimmed marked; do
		profbuf report --json --patch - capture <$form | diff expected -
	done
	head -n -2 plain >short
	expect_exit 1 profbuf report --patch - capture <short
	expect_match stderr 'ends in the middle of a hunk'
	expect_exit 1 profbuf report --patch - capture <src/calc.c
	expect_match stderr 'not a unified diff'
	expect_exit 2 profbuf report --patch - <plain
}

test_a_stale_build_cannot_pass_a_patch() {
	repository
	measure one=5
	sed -i 's/return value; /return value * 1; /' src/calc.c
	expect_exit 3 profbuf report --patch main --fail-under-patch 100 capture
	expect_match stderr "src/calc.c: the patch's lines are not those that were built"
}

test_odd_names_stay_text() {
	# shellcheck disable=SC2016 # the name has backticks
	local name='caf'$'\303\251'' "<b>&`@x`|.c' label=$'<i>`@all`|\e[2J'

	repository
	echo 'int odd(void) { return 1; }' >"src/$name"
	git add src
	measure "$label=5"
	expect_exit 0 profbuf report --json --patch main capture
	expect_equal "the patched file" "$(jq -r '.patch.files[].name' stdout)" "src/$name"
	profbuf export --format cobertura capture | xmllint --xpath 'string(//class[starts-with(@name, "caf")]/@filename)' - >name
	expect_equal "the name in the XML" "$(<name)" "src/$name"
	expect_exit 0 profbuf report --markdown --reaching magnitude --patch main capture
	cmark-gfm --unsafe -e table -e autolink stdout >page.html
	expect_no_match page.html $'<[bi]>|\e'
	expect_match page.html 'by <code>&lt;i&gt;\\x60@all\\x60\\x7c\\x1b\[2J</code></td>'
}

test_lines_are_followed_from_a_saved_result() {
	repository
	measure one=-5,50
	profbuf export --format json -o base.json capture
	sed -i -e '1a /* one more line */' -e 's/return -value;/return 0 - value;/' src/calc.c
	rm -r obj
	measure one=-5,50
	expect_exit 0 profbuf report --strict --json --base base.json capture
	expect_json '.coverage.files[] | [.gained.lines, .lost.lines, .gained.branches]' "[[$(line negative)],[],[]]"
	measure one=-5
	expect_exit 0 profbuf report --json --base base.json capture
	expect_json '.coverage.files[] | select(.name == "src/calc.c") | .lost.lines' \
		"[$(line positive),$(line inside)]"

	profbuf report --json capture >other.json
	expect_exit 1 profbuf report --base other.json capture
	expect_match stderr "other.json: it is not what 'profbuf export --format json' writes"
}

test_lines_are_followed_between_two_checkouts() {
	mkdir old new
	(cd old && repository && measure one=5)
	(cd new && repository && sed -i '1a /* one more line */' src/calc.c && measure one=5)
	expect_exit 0 profbuf report --strict --json --diff {old,new}/capture
	expect_json '[.coverage.files, .coverage.gained.lines, .after.coverage.lines.hit > 0]' '[[],0,true]'
}

test_configurations_add_up_by_line() {
	repository
	build a -O1 "$PWD/src/calc.c"
	build b -Os "$PWD/src/calc.c"
	a/program one=-5 >a.pbuf
	b/program one=50 >b.pbuf
	measure one=-5,50
	profbuf export --format lcov capture >expected
	profbuf export --format lcov a.pbuf b.pbuf | diff expected -

	profbuf report --json capture | jq .coverage >expected
	profbuf export --format json -o a.json a.pbuf
	profbuf export --format json -o b.json b.pbuf
	rm -r a
	profbuf report --json --saved a.json b.pbuf | jq .coverage | diff expected -
	profbuf report --json --saved a.json --saved b.json --saved ./a.json | jq .coverage | diff expected -
}

test_other_text_is_not_added() {
	repository
	measure one=-5
	mv capture old.pbuf
	profbuf export --format json -o old.json old.pbuf
	sed -i 's/return -value;/return ~value;/' src/calc.c
	measure one=5
	expect_exit 0 profbuf report --json old.pbuf capture
	expect_json "$calc | .missed.lines[0]" "$(line negative)"
	expect_exit 3 profbuf report --json --saved old.json capture
	expect_json "$calc | .missed.lines[0]" "$(line negative)"
	expect_match stderr 'src/calc.c had other text in a saved result'
}

test_tests_are_found_by_what_they_reach() {
	make_patch small=5 again=5 minus=-5 all=-50,5 seven=7
	expect_exit 0 profbuf report --json --reaching "calc.c:$(line negative)" --reaching twice capture
	expect_json '[.reaching[] | [.function, .count, [.tests[].label]]]' '[[null,2,["all","minus"]],["twice",1,["all"]]]'
	expect_exit 0 profbuf report --json --tests capture
	expect_json '[.tests[] | select(.needed).label]' '["all","seven"]'
	expect_exit 0 profbuf report --tests --patch main capture
	expect_match stdout '^ +2 +1  seven$'
	expect_match stdout 'as much as all 5 tests, and no fewer do'
	expect_exit 1 profbuf report --reaching calc.c:1 capture
	measure
	expect_exit 1 profbuf report --tests capture
}

run_tests "$@"
