# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Follows a tutorial of the manual as a reader would: it runs the commands in the page's
# "console" blocks, and compares what they print with what the page shows.

# shellcheck source=selftests/ktap.sh
source "$(dirname "${BASH_SOURCE[0]}")/ktap.sh"

# blocks PAGE LANGUAGE: the lines of the page's code blocks in that language, a regex
blocks() {
	sed -nE "/^\`\`\`($2)\$/,/^\`\`\`\$/ { /^\`\`\`/!p }" "$root/Documentation/$1"
}

# Prints a regex for the output that a page shows. There, "..." stands for any text within
# a line, and a line of only "..." for any number of lines.
pattern_of() {
	sed -E 's/[][\\.*+?(){}|^$]/\\&/g; s/^(\\\.){3}$/(.*\n)?\x01/; s/(\\\.){3}/[^\n]*/g' |
		sed -z 's/\x01\n//g'
}

# expect_output COMMAND SHOWN: runs it in this shell, so that "cd" and variables last
expect_output() {
	local output pattern status=0

	eval "$1" >"$TMPDIR/output" 2>&1 </dev/null || status=$?
	[ "$status" = 0 ] || fail "'$1' gave status $status:"$'\n'"$(tail -n 40 "$TMPDIR/output")"

	# The dots keep the last newline.
	output=$(sed 's/ *$//' "$TMPDIR/output" && echo .)
	pattern=$(printf %s "$2" | pattern_of && echo '\.')
	[[ $output =~ ^$pattern$ ]] || fail "'$1' printed:"$'\n'"${output%.}The page shows:"$'\n'"$2"
}

# follow PAGE: starts in the checkout, as the reader does, and ends in the page's own folder
follow() {
	local lines line command='' shown=''

	lines=$(blocks "$1" console)
	[[ $lines == '$ '* ]] || fail "$1 shows no command"
	export TMPDIR=$PWD
	# shellcheck disable=SC2317 # the page's commands call it; a reader has a terminal
	ls() { command ls -C -T 0 -w 100 "$@"; }
	cd "$root" || return

	while IFS= read -r line; do
		if [[ $command == *\\ ]]; then
			command+=$'\n'$line
		elif [[ $line == '$ '* ]]; then
			[ ! "$command" ] || expect_output "$command" "$shown"
			command=${line#'$ '} shown=''
		else
			shown+=$line$'\n'
		fi
	done <<<"$lines"
	expect_output "$command" "$shown"
}

# expect_quoted FILE TEXT: the file of a sample still has the lines that a page quotes from it
expect_quoted() {
	[[ $2 && $(<"$root/Documentation/samples/$1") == *"$2"* ]] || fail "$1 lacks:"$'\n'"$2"
}
