#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# export --format lcov. The judge is the newest lcov, on what extract writes for the same run.

# shellcheck source=selftests/programs/verdict/lib.sh
. "$(dirname "$0")/../programs/verdict/lib.sh"

extra=("$root"/selftests/programs/{flow,statements}.c)

# link_extra: copies of programs with many kinds of statement, which run before main()
link_extra() {
	local file name

	for file in "${extra[@]}"; do
		name=$(basename "$file" .c)
		sed "s/^int main(/__attribute__((constructor)) int main_$name(/" "$file" >"src/$name.c"
	done
}

lines_and_branches_equal_lcovs() {
	local flags=()

	((release < 14)) || flags=(-fcondition-coverage)
	repository
	link_extra
	build obj "${flags[@]}" "$PWD"/src/*.c
	obj/program one=5 two=-50,500 >capture </dev/null
	expect_export_equals_lcovs capture --gcov-tool "$gcov" ${flags[0]:+--mcdc-coverage}
	((release < 14)) || expect_match ours '^src/statements.c MCDC [0-9]+ 2 f 0 1$'
}
for_each_gcc 11 lines_and_branches_equal_lcovs

test_clangs_lines_and_branches_equal_lcovs() {
	repository
	link_extra
	mkdir obj
	(cd obj && clang -w --coverage -include "$root/module/clang.h" -c "$OLDPWD"/src/*.c)
	make -s -f "$root/module/firmware/profbuf.mk" CC=clang PROFBUF_OUT=lib lib/libprofbuf.a
	clang -no-pie -Wl,--build-id -o program obj/*.o "$shared/main.o" lib/libprofbuf.a
	./program one=5 two=-50,500 >capture </dev/null
	# llvm-cov gives no last line for a function, and counts a line whose condition is skipped.
	expect_export_equals_lcovs capture --gcov-tool llvm-cov,gcov --rc check_data_consistency=0 \
		--rc geninfo_intermediate=0 --ignore-errors unsupported
}

test_markers_exclude_what_lcov_excludes() {
	repository
	sed -i -e 's|/\* negative|& LCOV_EXCL_LINE|' -e 's|/\* range|& LCOV_EXCL_BR_LINE|' \
		-e 's|^int unused|/* LCOV_EXCL_START */\n&|' -e '$a /* LCOV_EXCL_STOP */' src/calc.c
	measure one=5
	expect_export_equals_lcovs capture
	expect_no_match ours "unused|DA $(line negative) |BRDA $(line range) "
	mv ours lcovs

	sed -i -e 's/LCOV_/GCOVR_/' -e 's/GCOVR_EXCL_ST[A-Z]*//' -e 's|^int unused.*|& /* GCOVR_EXCL_FUNCTION */|' src/calc.c
	measure one=5
	profbuf export --strict --format lcov capture | tracefile_facts | diff lcovs -

	sed -i '1a /* LCOV_EXCL_START */' src/calc.c
	measure one=5
	expect_exit 3 profbuf export --strict --format lcov capture
	expect_match stderr 'src/calc.c:2: this marker starts a region that never stops'
}

test_each_label_is_a_test_that_genhtml_accepts() {
	repository
	measure 'first test=5' second=-50,-5 =-1
	expect_exit 0 profbuf export --strict --format lcov -o cov.info capture
	expect_equal "the counts of a line" "$(awk -F '[:,]' -v line="$(line negative)" '$1 == "TN" { test = $2 }
		$1 == "SF" { own = $2 == "src/calc.c" } own && $1 == "DA" && $2 == line { print test "=" $3 }' cov.info |
		xargs)" "=1 second=2"
	expect_match cov.info '^TN:first_test'
	expect_exit 0 genhtml --branch-coverage --show-details -o old cov.info
	use_newest_judges
	expect_exit 0 genhtml --branch-coverage --show-details -o new cov.info
	expect_equal "what genhtml warns of" "$(sed -n 's/.*WARNING: \(.*\) not supported.*/\1/p; /WARNING/p' stderr)" \
		"(unsupported) Function begin/end line exclusions"
	expect_match new/src/index-detail.html second
}

run_tests "$@"
