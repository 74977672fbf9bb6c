#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Every link in the manual leads to a file and a heading, and the README lists every page.

# shellcheck source=selftests/ktap.sh
source "$(dirname "$0")/../ktap.sh"

# prose PAGE: without its code blocks
prose() {
	# shellcheck disable=SC2016 # these are Markdown's backquotes
	sed '/^```/,/^```$/d' "$1"
}

# anchors PAGE: of its headings, as GitHub makes them
anchors() {
	prose "$1" | sed -nE '/^#+ / { s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p }'
}

# expect_links_work PAGE
expect_links_work() {
	local links link file

	links=$(prose "$1" | grep -oP '(\]\(|src=")\K[^)"]+') || fail "$1 has no links"
	for link in $links; do
		[[ $link != *://* ]] || continue
		file=${1%/*}/${link%%#*}
		[[ $link != '#'* ]] || file=$1
		[ -e "$file" ] || fail "$1 links to $link, which does not exist"
		[[ $link == *'#'* ]] || continue
		anchors "$file" >headings
		[ "$(grep -cxF -- "${link#*#}" headings)" = 1 ] ||
			fail "$1 links to $link, and not exactly one heading has that name"
	done
}

test_links_lead_somewhere() {
	local page

	for page in "$root"/README.md "$root"/Documentation/*.md; do
		expect_links_work "$page"
	done
}

test_the_readme_lists_every_page() {
	local page

	for page in "$root"/Documentation/*.md; do
		expect_match "$root/README.md" "^\| \[[^]]+\]\(Documentation/${page##*/}\) \|"
	done
}

run_tests "$@"
