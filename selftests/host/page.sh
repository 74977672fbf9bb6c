#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The page's tree of folders and annotated source, in a real browser. gcov judges the counts.
# shellcheck disable=SC2119,SC2120 # page and in_browser need no arguments

# shellcheck source=selftests/ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=selftests/compilers.sh
. "$root/selftests/compilers.sh"
# shellcheck source=selftests/programs/listing/lib.sh
. "$root/selftests/programs/listing/lib.sh"

setup() {
	build_runtime
}

page() {
	profbuf report --html --root . --elf program -o page.html "$@" capture
}

# A file too long to be drawn at once, whose only code is on its last line.
write_long_file() {
	mkdir -p lib/deep/er
	{
		seq -f '/* %g */' 4999
		echo 'int far_away(void) { return 0; }'
	} >lib/deep/er/long.c
}

test_a_reader_finds_the_misses() {
	copy_work
	write_long_file
	link_covered src/work.c lib/deep/er/long.c
	./program 1 small 5 large 0 empty >capture
	profbuf extract --in-place capture
	gcov --json-format --stdout -b work.gcda >gcov.json
	printf '%s\n' '--- a/src/work.c' '+++ b/src/work.c' '@@ -28,0 +29 @@' $'+\t\tunused();' >patch.diff
	expect_exit 4 page --fail-under 99 --patch - <patch.diff

	in_browser <<-'END'
		import json
		def place(): return page.value("location.hash")
		def walk(key, times): return [page.press(key) or place().split("/")[-1] for _ in range(times)]
		lines = json.load(open("gcov.json"))["files"][0]["lines"]
		ran = sum(line["count"] > 0 for line in lines)

		page.open("page.html")
		expect(page.texts("h2")[:4], ["Thresholds", "Coverage of the patch", "Sources", "Coverage by image"])
		expect(page.texts("#sources .tree code"), ["lib/deep/er/", "long.c", "src/", "work.c"])
		expect(page.texts("#sources summary .figure:nth-child(2) small"), ["0/1", f"{ran}/{len(lines)}"])
		page.click("#sources summary", "lib/")
		expect(page.texts("#sources .tree code"), ["lib/deep/er/", "src/", "work.c"])

		page.click("#sources a", "work.c")
		expect(page.texts(".line > code"), open("src/work.c").read().splitlines())
		counts, branches = page.texts(".block .count"), page.texts(".block .branches")
		expect({n: text for n, text in enumerate(counts, 1) if text},
		       {line["line_number"]: str(line["count"]) for line in lines})
		expect({n: text for n, text in enumerate(branches, 1) if text},
		       {line["line_number"]: f"{sum(b['count'] > 0 for b in line['branches'])}/{len(line['branches'])}"
		        for line in lines if line["branches"]})
		expect(page.texts(".line.partly .number"), ["25", "27"])
		expect(page.texts(".line.patched .number"), ["29"])

		page.click("[data-line='24'] code")
		expect(place(), "#file=src/work.c&line=24")
		expect(sorted(page.texts("footer .tests .chip")), ["large", "small"])
		page.click("[data-line='26'] .number")
		expect(page.texts("footer .tests .chip"), ["large"])
		page.click("[data-line='27'] code")
		expect(page.texts("footer .branches .chip"), ["0: never taken", "1: taken 3 times"])

		expect(walk("n", 4), ["work.c&line=28", "long.c&line=5000", "work.c&line=15", "work.c&line=25"])
		expect(walk("p", 2), ["work.c&line=15", "long.c&line=5000"])
		expect(page.in_view(".chosen"), True)
		expect(page.texts("aside [aria-current] code"), ["long.c"])
		page.value("stops.value = 'lines'")
		expect(walk("n", 2), ["work.c&line=15", "work.c&line=28"])
		page.value("stops.value = 'patch'")
		expect(walk("n", 2), ["work.c&line=29", "work.c&line=29"])
		page.value("new Promise(done => { onhashchange = () => done(); history.back(); })")
		expect(page.texts("#viewer h2 code"), ["lib/deep/er/long.c"])

		page.press("/", *"UNUSED(")
		expect(page.texts("aside .result small"), ["src/work.c:15", "src/work.c:29"])
		page.press("Enter")
		expect(page.texts("footer .function .chip"), ["unused never ran"])
		page.press("Escape")
		expect(page.texts("#viewer"), [])
		page.click("table a", "src/work.c:15")
		expect(page.texts(".chosen .number"), ["15"])
		page.press("Escape")
		page.click(".detail a", "29")
		expect(page.texts(".chosen .number"), ["29"])

		page.open("page.html", "#file=lib/deep/er/long.c&line=2500")
		expect((page.texts(".chosen code"), page.in_view(".chosen")), (["/* 2500 */"], True))
		expect(page.texts("[data-line='4000']"), [])
		page.value("pane.scrollTop += 1500 * 20")
		page.settle()
		page.settle()  # the browser tells of a block only after the frame that shows it
		expect(page.texts("[data-line='4000'] code"), ["/* 4000 */"])

		page.resize(380, 700)
		page.open("page.html", "#file=src/work.c&line=28")
		expect(page.value("Math.max(pane.scrollWidth, document.body.scrollWidth) <= innerWidth"), True)
		expect(page.texts("aside"), [])
		page.click("#show-files")
		page.click("aside a", "long.c")
		expect((page.texts("#viewer h2 code"), page.texts("aside")), (["lib/deep/er/long.c"], []))
	END
}

test_text_stays_text_and_stale_text_is_not_shown() {
	local odd=$'<img src=x>&line=1#%41 "\'\e\xffé'

	copy_work
	mkdir "$odd"
	printf '%b\r\n' '/* </script><script>document.title = "taken"</script><!--<script> */' \
		'/* \033[2J \0 \0377 é \0342\0200\0256 \\ &amp; */' 'int odd(void) { return 0; }' >"$odd/odd.c"
	echo 'int gone(void) { return 0; }' >gone.c
	link_covered src/work.c "$odd/odd.c" gone.c
	./program 1 "$odd" >capture
	page
	mv page.html fresh.html
	sed -i '1i /* an added line */' src/work.c
	rm gone.c
	page
	expect_no_match page.html 'an added line|sample_here\('
	iconv -f UTF-8 -t UTF-8 fresh.html >/dev/null

	in_browser <<-'END'
		odd = "<img src=x>&line=1#%41 \"'\\x1b\\xffé"
		page.open("fresh.html", "#file=src/work.c&line=22")
		expect(page.texts("footer .tests .chip"), [odd])
		page.click("aside a", "odd.c")
		expect(page.texts("#viewer h2 code"), [odd + "/odd.c"])
		expect(page.texts(".line > code"), [
		    '/* </script><script>document.title = "taken"</script><!--<script> */',
		    r"/* \x1b[2J \x00 \xff é \xe2\x80\xae \ &amp; */", "int odd(void) { return 0; }"])
		page.press("/", *"<img")
		expect(page.texts("aside .results code"), [odd + "/odd.c"])
		expect(page.value("[document.images.length, document.title]"), [0, "program - profbuf report"])
		page.open("fresh.html", "#file=<img src=x>%&line=-1")
		expect(page.texts("#listing"), ["<img src=x>% is not in this report."])

		page.open("page.html")
		expect(sorted(page.texts("#sources .tag")), ["changed", "missing"])
		page.click("#sources a", "work.c")
		expect(page.texts("#listing")[0].split(",")[0], "src/work.c has changed since the build")
		expect(page.texts(".line"), [])
		page.click("aside a", "gone.c")
		expect("gone.c was not found" in page.texts("#listing")[0], True)
		page.press("n")
		expect(page.texts(".chosen code"), ["int odd(void) { return 0; }"])
	END
}

conditions_are_named() {
	copy_work
	link_covered -fcondition-coverage src/work.c
	./program 1 5 >capture
	page
	in_browser <<-'END'
		page.open("page.html", "#file=src/work.c&line=25")
		expect(page.texts(".chosen .conditions"), ["3/4"])
		expect(page.texts("footer .conditions .short"), ["term 1 false: not covered"])
	END
}
for_each_gcc 14 conditions_are_named

run_tests "$@"
