#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The page's flame graphs in a real browser, and the comparison of stacks in text and JSON.
# selftests/programs/stacks.c lists the stacks that all the expected figures come from.
# shellcheck disable=SC2119 # in_browser needs no arguments

# shellcheck source=selftests/ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=selftests/programs/listing/lib.sh
. "$root/selftests/programs/listing/lib.sh"

setup() {
	local kind

	gcc -D_GNU_SOURCE -I"$root"/{include,module,userspace} -o stacks \
		"$root/selftests/programs/stacks.c" "$build/userspace/lib.a" -lz
	for kind in plain hostile timed large; do
		./stacks $kind >$kind.pbuf
	done
}

# page KIND OPTION...: writes KIND.html
page() {
	profbuf report --html -o "$1.html" "${@:2}" "$shared/$1.pbuf"
}

# in_flame: as in_browser, with functions that read the graph as it is drawn
in_flame() {
	cat - /dev/fd/3 3<&0 <<-'END' | in_browser
		FRAME = "#flame-graph > [role=treeitem]"
		def frames(fact="width"):
		    """By the path of names down to each frame, as its place on the screen gives that."""
		    return page.value("""(whole => {
		        const all = [...document.querySelectorAll("%s")].map(one => ({ one, box: one.getBoundingClientRect() }));
		        const over = (a, b) => a.y <= b.y && a.left < b.left + 1 && a.right > b.right - 1;
		        return Object.fromEntries(all.map(({ one, box }) => [
		            all.filter(other => over(other.box, box)).slice(1).map(other => other.one.ariaLabel).join(" "),
		            { width: Math.round(100 * box.width / whole), colour: getComputedStyle(one).backgroundColor,
		              text: [...one.children].map(part => part.textContent) }["%s"]]));
		    })(document.getElementById("flame-graph").clientWidth)""" % (FRAME, fact))
		def colours(): return {path: [int(part) for part in text[4:-1].split(",")] for path, text in frames("colour").items()}
		def details(): return page.texts("#flame-details > div > *")
		def found(): return page.texts("#flame-found")
	END
}

test_widths_are_the_known_shares() {
	page plain
	page timed
	page hostile
	in_flame <<-'END'
		page.open("plain.html")
		expect(page.texts("h2")[0], "Where the time goes")
		# The call graph has only the functions of the arcs.
		expect(page.value("document.querySelectorAll('svg .node').length"), 6)
		expect(page.texts("#flame-views button"), ["CPU time", "Waiting"])
		cpu = {"": 100, "drv_write": 56, "drv_write memcpy": 30, "drv_write drv_alloc": 18,
		       "drv_write drv_alloc kmalloc": 8, "drv_write drv_alloc kmalloc memset": 8,
		       "drv_read": 36, "drv_read drv_walk": 16, "drv_read drv_walk drv_walk": 12,
		       "drv_read drv_walk drv_walk drv_walk": 8, "drv_read drv_alloc": 8, "drv_read drv_new": 8,
		       "drv_read drv_old": 4, "drv_timer": 8}
		expect(frames(), cpu)
		texts = frames("text")
		expect(texts["drv_write drv_alloc"], ["drv_alloc", "18.0%", "450 ms", "6,000 calls"])
		expect(texts["drv_read drv_walk"], ["drv_walk", "16.0%", "400 ms", "1,000 calls"])
		# The 3,000 calls from itself are those of two frames together.
		expect(texts["drv_read drv_walk drv_walk"], ["drv_walk", "12.0%", "300 ms"])
		for theme in "dark", "light":
		    page.theme(theme)
		    own, other = (max(rgb) - min(rgb) for rgb in map(colours().get, ["drv_write", "drv_write memcpy"]))
		    expect((own > 3 * other, min(colours()["drv_write memcpy"]) < 128), (True, theme == "dark"))

		page.hover(FRAME, "drv_alloc")
		expect(details(), ["drv_alloc", "driver", "450 ms (18.0%)", "250 ms self", "450 samples",
		                   "6,000 calls from drv_write", "6,500 calls in all"])
		page.click(FRAME, "drv_alloc")
		expect(frames(), {"": 100, "drv_write": 100, "drv_write drv_alloc": 100,
		                  "drv_write drv_alloc kmalloc": 44, "drv_write drv_alloc kmalloc memset": 44})
		page.click("#flame-details a")
		expect(page.texts("tbody:target code"), ["drv_alloc", "drv_write", "drv_read"])
		page.click(FRAME, "all")
		expect(frames(), cpu)

		page.press("ArrowDown", "ArrowRight", "ArrowDown", "Enter")
		expect(frames()["drv_read drv_walk drv_walk"], 75)
		page.press("ArrowUp", "ArrowDown", "ArrowDown")
		expect(details()[:3], ["drv_walk", "driver", "300 ms (12.0%)"])
		page.press("Escape")
		expect(frames(), cpu)

		page.press("/", *"WALK")
		expect((found(), len(page.texts(".match"))), (["Matched: 400 ms (16.0%)"], 3))
		page.press("x")
		expect((found(), page.texts(".match")), (["No match"], []))
		page.click(FRAME, "drv_timer")
		page.press("/", *"alloc", "Enter")
		expect((found(), details()[2]), (["Matched: 650 ms (26.0%)"], "450 ms (18.0%)"))
		page.press("Enter")
		expect(details()[2], "200 ms (8.0%)")

		page.open("plain.html")
		page.click("#flame-callers")
		expect(frames()["ksys_write vfs_write drv_write memcpy"], 30)
		page.click("#flame-callers")
		page.value("document.getElementById('flame-actors').focus()")
		page.press("ArrowDown")
		expect({path: width for path, width in frames().items() if " " not in path},
		       {"": 100, "dd": 56, "cat": 36, "<softirq>": 8})
		page.press("ArrowDown", "ArrowDown")
		expect(frames("text")["drv_read drv_walk"], ["drv_walk", "44.4%", "400 ms"])
		page.press(*["ArrowUp"] * 3)

		page.click("#flame-views button", "Waiting")
		widths, rgb = frames(), colours()
		expect([widths[path] for path in ("blocked", "blocked drv_write mutex_lock", "blocked drv_read msleep",
		                                  "runnable", "runnable drv_write", "runnable drv_read drv_walk")],
		       [80, 48, 32, 20, 8, 12])
		expect(rgb["blocked drv_write"] != rgb["runnable drv_write"], True)
		expect(frames("text")["blocked drv_write"], ["drv_write", "48.0%", "600 ms", "60 sleeps"])

		page.open("timed.html")
		expect(page.texts("#flame-views button, #flame label"), ["Measured time"])
		expect(frames("text")["ksys_write vfs_write drv_write memcpy"], ["memcpy", "30.0%", "750 ms", "75 calls"])

		page.resize(360, 700)
		page.open("hostile.html")
		expect(page.value("document.getElementById('flame').scrollWidth <= innerWidth"), True)
		image, odd = "</script><img src=x onerror=\"document.title='taken'\">", r"a;b c\x0a\x1b[2J\xff\&amp;"
		widths = frames()
		expect([widths[path] for path in (f"drv_write {image}", "drv_write <!--<script>", f"drv_read {odd}", "__proto__")],
		       [18, 30, 16, 8])
		page.click(FRAME, "<img")
		expect(details()[0], image)
		expect(page.texts("#flame-actors")[0].count(r'<b>c;t" \x0a1'), 1)
		expect(page.value("[document.images.length, document.title]"), [0, "driver - profbuf report"])
	END
}

test_a_comparison_colours_what_changed() {
	page plain --diff before after
	in_flame <<-'END'
		page.open("plain.html")
		widths, texts = frames(), frames("text")
		expect([widths[path] for path in ("drv_write memcpy", "drv_read drv_old", "drv_read drv_new")], [30, 4, 8])
		expect(texts["drv_write memcpy"], ["memcpy", "+550 ms", "+550.0%"])
		expect(texts["drv_read drv_new"], ["drv_new", "+200 ms", "new"])
		for theme in "dark", "light":
		    page.theme(theme)
		    redness = {path: red - blue for path, (red, _, blue) in colours().items()}
		    expect([round(redness[path] / 100) for path in ("drv_write memcpy", "drv_read drv_new", "drv_timer")], [1, 1, 0])
		    expect(redness["drv_read drv_old"] < redness["drv_write drv_alloc"] < redness["drv_timer"] - 30, True)
		page.hover(FRAME, "drv_old")
		expect(details()[2], "100 ms → 0 ns (-100 ms, gone)")
		page.press("/", *"alloc")
		expect(found(), ["Matched: 400 ms → 250 ms (-150 ms, -37.5%)"])
		page.click("#flame-views button", "Waiting")
		expect(frames("text")["blocked drv_write"], ["drv_write", "-400 ms", "-80.0%"])
	END
}

test_a_large_tree_draws_only_what_can_be_seen() {
	page large --limit 1
	in_flame <<-'END'
		page.open("large.html")
		expect(details()[2], "100 s (100.0%)")
		expect(500 < page.value("document.getElementById('flame-graph').children.length") < 2500, True)
		# These frames are all too narrow to draw, until a zoom.
		page.press("/", *"drv_996")
		expect((page.texts(FRAME + ".match"), len(page.texts(".rest.match")) > 0), ([], True))
		page.press("Enter")
		expect((details()[0], page.in_view("#flame-chosen.match")), ("drv_996", True))
	END
}

test_text_and_json_compare_inclusive_time() {
	profbuf report --diff before after "$shared/plain.pbuf" >text
	expect_match text '^ +1.00 s +1.50 s +\+500 ms +\+50.0%  on a CPU$'
	expect_match text '^ +700 ms +300 ms +-400 ms +-57.1%  blocked$'
	sed -n '/changes in CPU time/,/^$/p' text >cpu
	expect_match cpu '^ +500 ms +900 ms +\+400 ms +\+80.0%  drv_write '
	expect_match cpu '^ +0 ns +200 ms +\+200 ms +new  drv_new '
	expect_no_match cpu 'vfs_write|drv_walk'
	sed -n '/changes in waiting/,/^$/p' text >waiting
	expect_match waiting '^ +550 ms +150 ms +-400 ms +-72.7%  drv_write '
	profbuf report --diff --function memcpy before after "$shared/plain.pbuf" >text
	expect_match text '^ +100 ms +650 ms .* memcpy \(vmlinux\)'

	profbuf report --json --diff before after "$shared/plain.pbuf" >json
	expect_equal "the figures in milliseconds" "$(jq -c '[.before.stacks.totals.cpu_ns,
		(.functions[] | select(.name == "drv_write") | .before, .after |
			.inclusive.cpu_ns, .inclusive.blocked_ns, .innermost.cpu_ns) | . / 1e6]' json)" \
		'[1000,500,500,100,900,100,100]'
}

test_what_one_capture_did_not_record_is_no_change() {
	expect_exit 0 profbuf report --diff "$shared"/{large,plain}.pbuf
	expect_match stdout 'changes in CPU time'
	expect_no_match stdout 'waiting|blocked'
	expect_match stderr 'only the second capture has waits'
}

run_tests "$@"
