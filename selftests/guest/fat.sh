#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The demo: a real driver, unedited, gives files that the usual tools accept.

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"
# shellcheck source=selftests/judges.sh
source "$root/selftests/judges.sh"
# shellcheck source=selftests/programs/listing/lib.sh
source "$root/selftests/programs/listing/lib.sh"

# A capture holds the paths of its objects, so its size depends on where they are built.
export TMPDIR=/tmp

setup() {
	local folder=${KERNEL%/*}

	expect_exit 0 "$root/Documentation/samples/fat/demo.sh" "${folder##*/}" demo
}

test_demo_gives_a_report_and_no_warning() {
	cat "$shared"/std{out,err} >said
	sed -Ei "/$partial_line_warning/d" said
	expect_no_match said warning -i
	expect_match "$shared/stdout" '^Flat profile'
	test -s "$(sed -n 's/^Coverage report: *//p' "$shared/stdout")"
}

test_gcov_reads_every_file() {
	local files

	mapfile -t files < <(find "$shared/demo/out/gcda" -name '*.gcda')
	expect_equal "the number of objects" "${#files[@]}" 8
	expect_exit 0 gcov --json-format --stdout "${files[@]}"
	expect_equal "gcov's standard error" "$(cat stderr)" ""
	expect_equal "negative counts" "$(jq -s '[.[].files[].lines[] | select(.count < 0)] | length' stdout)" 0
	# The workload mounts its volume twice.
	expect_equal "calls of fat_fill_super in gcov" \
		"$(jq '.files[].functions[] | select(.name == "fat_fill_super").execution_count' stdout)" 2
}

test_newest_lcov_accepts_the_kernels_headers_too() {
	use_newest_judges
	expect_lcov_accepts "$shared/demo/out/gcda"
	expect_match cov.info '^SF:.*/include/linux/fs\.h$'
}

test_newest_lcov_accepts_the_branches() {
	use_newest_judges
	expect_lcov_accepts "$shared/demo/out/gcda" --branch-coverage
	expect_match cov.info '^BRH:[1-9][0-9]+$'
}

# gcovr always reads branches. With gcov 14 or later, gcovr 8.7 crashes as it leaves out a C
# function whose name begins with "__", on libgcov's files too. So there it must read those as well.
test_newest_gcovr_reads_every_file() {
	local options=()

	(($(gcov --version | sed -nE '1s/.*\) ([0-9]+)\..*/\1/p') < 14)) || options=(--include-internal-functions)
	use_newest_judges
	expect_silence gcovr --root "$shared/demo/fat" "${options[@]}" --csv -- "$shared/demo/out/gcda"
	expect_match stdout '^namei_vfat\.c,[0-9]+,[1-9][0-9]+,'
}

test_report_agrees_with_lcov() {
	sed -n 's/^  [a-z]*\.*: .*(\([0-9]*\) of \([0-9]*\) \(.*\))/\3 \1 \2/p' "$shared/stdout" >expected
	profbuf report --json --include "$shared/demo/fat/*" "$shared/demo/capture.pbuf" |
		jq -r '("lines", "functions", "branches") as $kind |
			.coverage[$kind] | "\($kind) \(.hit) \(.total)"' | diff expected -
	expect_match "$(sed -n 's/^Flame graph: *//p' "$shared/stdout")" 'class="node heat4"'
}

test_the_page_has_a_flame_graph() {
	expect_match "$shared/stdout" '^Hottest paths'
	in_browser "$shared/demo/report.html" <<-'END'
		page.open(sys.argv[1])
		expect(page.texts("#flame-views button"), ["CPU time", "Waiting"])
		expect(page.texts(".headlines span:not(.bar)")[3:], ["calls", "on a CPU", "waiting"])
		expect(page.value("document.querySelectorAll('#flame-graph .own[aria-label^=fat_]').length > 0"), True)
	END
}

test_the_lcov_export_equals_lcovs() {
	cd "$shared/demo/fat" || return
	expect_export_equals_lcovs ../capture.pbuf
}

test_the_kernels_headers_count_only_on_request() {
	profbuf report --json "$shared/demo/capture.pbuf" | jq -r '.coverage.images[].files[].path' >own
	expect_match own '/fat/fat\.h$'
	expect_no_match own /include/
	profbuf report --json --all-sources "$shared/demo/capture.pbuf" >all
	expect_match all '/include/linux/'
}

test_gprof_counts_the_mounts() {
	expect_exit 0 gprof --brief --flat-profile "$shared"/demo/out/{symbols.elf,gmon.out}
	expect_equal "calls of fat_fill_super in gprof" \
		"$(awk '$NF == "fat_fill_super" { print $4 }' stdout)" 2
}

# The demo also has calls and samples: the records whose type, their third byte, is 6 to 9 or 15.
test_text_is_a_fifth_of_a_hex_dump() {
	local text hex

	LC_ALL=C grep -avP '^\xfb.[\x06-\x09\x0f]' "$shared/demo/capture.pbuf" >counters.pbuf
	expect_exit 3 profbuf merge --text -o counters.log counters.pbuf
	expect_exit 3 profbuf extract -o out counters.log
	diff -r out/gcda "$shared/demo/out/gcda"
	text=$(wc -c <counters.log)
	hex=$(find out -name '*.gcda' -exec xxd -p {} \; | wc -c)
	echo "text: $text bytes; xxd -p: $hex bytes"
	((5 * text <= hex))
}

run_tests "$@"
