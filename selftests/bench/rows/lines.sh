#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# From a capture to LCOV and to annotated HTML: against the newest lcov, genhtml and gcovr, and
# against itself at ten times the size. OBJECTS sets the first size.

# In memory, no wait for a disk slows the peers, which write thousands of files.
SCRATCH=${SCRATCH:-/dev/shm}
# shellcheck source=selftests/bench/native.sh
. selftests/bench/native.sh

source=$("$top/selftests/scripts/fetch-kernel.sh" default source)
plugin=$("$top/userspace/gcc-plugin/find.sh" "" gcc)
PATH=$("$top/selftests/scripts/fetch-judges.sh"):$PATH

files=(deflate.c deftree.c inffast.c inflate.c inftrees.c)
objects=${OBJECTS:-1000}
((objects > 0 && objects % ${#files[@]} == 0)) || die "OBJECTS must be a multiple of ${#files[@]}"

# compile_zlib SIZE FOLDER
compile_zlib() {
	(cd "$1/$2" && compile -I"$work/$1/include" -DCONFIG_HAVE_EFFICIENT_UNALIGNED_ACCESS \
		-include "$work/$1/include/kernel.h" -ftest-coverage -fprofile-info-section=profbuf_objects \
		-fplugin="$plugin" -fplugin-arg-profbuf-count=per-cpu -c "${files[@]}")
}

# make_tree SIZE OBJECTS: builds and runs zlib once, and copies the outcome to other folders.
make_tree() {
	local first=$1/copy00000 file

	mkdir -p "$first"
	cp -r include "$1"
	cp "$source"/lib/zlib_*/*.h "$first"
	for file in "${files[@]}"; do
		cp "$source"/lib/zlib_*/"$file" "$first"
	done
	compile_zlib "$1" copy00000
	link_program program "$first"/*.o codec.o core/*.o
	./program 1 2 one.pbuf <"$source/scripts/checkpatch.pl" >/dev/null
	"$build/selftests/bench/copies" $(($2 / ${#files[@]})) "$first"/*.{c,h,gcno} <one.pbuf >"$1/capture"
}

# timed SIZE COMMAND...: runs it in that tree, prints its milliseconds, and leaves its peak KiB.
timed() {
	local start=${EPOCHREALTIME/./}

	# lcov would read the user's settings.
	(cd "$1" && HOME=$work command time -f %M -o ../peak "${@:2}") >log 2>&1 || die "$(tail log)"
	echo $(((${EPOCHREALTIME/./} - start) / 1000))
}

# run_side SIZE-FORMAT
run_side() {
	local size=${1%-*} how=(export --format lcov)

	[ "${1#*-}" = info ] || how=(report --html)
	timed "$size" profbuf "${how[@]}" --strict --root . -o "../$1" capture
	((round == 0)) || record "$1-memory" "$(awk '{ print $1 / 1024 }' peak)"
}

# once SERIES MILLISECONDS: a peer is too slow to repeat, so its one run stands for every round.
once() {
	sed "s/.*/$2/" small-info.series >"$1.series"
}

# counts TRACEFILE: those of each line and branch, in a form that does not depend on the writer.
counts() {
	awk -F '[:,]' -v tree="$work/small/" '
		$1 == "SF" { file = index($2, tree) == 1 ? substr($2, length(tree) + 1) : $2 }
		$1 == "DA" { print file, $2, $3 }
		$1 == "BRDA" { print file, $2, "branch", seen[file, $2]++, $NF + 0 }' "$1" | sort
}

# sums TRACEFILE FACTOR: of the copies' own lines, how many ran and how many there are.
sums() {
	awk -F : '$1 == "SF" { own = $2 ~ /^copy/ } own && $1 == "LH" { hit += $2 }
		own && $1 == "LF" { all += $2 } END { print hit * times, all * times }' times="$2" "$1"
}

# page_sums PAGE PREFIX: the same, of the files whose names start so and whose source it holds.
page_sums() {
	sed -n '/^<script type=application.json id=index>/,/<.script>$/{s/<[^>]*script[^>]*>//g;p}' "$1" |
		jq -r --arg prefix "$2" '[.files[] | select(.problem == null and (.name | startswith($prefix))) |
			.hits[0]] | transpose | map(add) | join(" ")'
}

mkdir -p include/{asm,linux}
touch include/asm/unaligned.h include/linux/{bitops,bitrev,init,kernel,module,string,types}.h
cp "$source"/include/linux/{lz4,zconf,zlib,zutil}.h include/linux
cp "$programs/kernel.h" include
compile -Iinclude -DWITH_ZLIB -c "$programs/codec.c"
build_mains
make_tree small "$objects"
make_tree large $((10 * objects))

# A copy is what the compiler would have written there, but for the stamp in its first 12 bytes.
cp -r large/copy00001 copied
compile_zlib large copy00001
for file in "${files[@]}"; do
	cmp -i 12 {copied,large/copy00001}/"${file%c}gcno" >&2 || die "a copy differs from a real build"
done
cp copied/*.gcno large/copy00001

measure 3 run_side {small,large}-{info,html}

(cd small && profbuf extract --strict --in-place capture) 2>log || die "$(cat log)"
lcov=$(timed small lcov --capture --branch-coverage --directory . --output-file ../lcov.info)
genhtml=$(timed small genhtml --branch-coverage --output-directory ../genhtml ../lcov.info)
mv log genhtml.log
gcovr=$(timed small gcovr --lcov ../gcovr.info)
once lcov "$lcov"
once genhtml $((lcov + genhtml))
once gcovr "$gcovr"

counts small-info >ours
[ -s ours ] || die "the tracefile has no counts"
for peer in lcov gcovr; do
	counts $peer.info | cmp ours - >&2 || die "the counts of lines and branches differ from $peer's"
done
exact "the page's sum of lines" "$(page_sums small-html '')" \
	"$(sed -nE 's/^ *lines\.+:.*\(([0-9]+) of ([0-9]+) lines\)/\1 \2/p' genhtml.log)"
exact "the sum of lines at ten times the size" "$(sums large-info 1)" "$(sums small-info 10)"
exact "the page's sum at ten times the size" "$(page_sums large-html copy)" "$(sums small-info 10)"

title="${objects/%000/,000} objects"
compare "Capture to LCOV, $title" native ms small-info "\`lcov -c\`" lcov "at least 10"
compare "Capture to LCOV, $title" native ms small-info gcovr gcovr "at least 1"
compare "Capture to annotated HTML, $title" native ms small-html "\`lcov -c\` and genhtml" genhtml \
	"at least 10"
# gcovr's pages take it minutes more, on top of the same reading.
compare "Capture to annotated HTML, $title" native ms small-html "gcovr, only to LCOV" gcovr "at least 1"
for format in info:LCOV html:HTML; do
	title="Capture to ${format#*:} at ten times the size" format=${format%:*}
	compare "$title, time" native ms "large-$format" "the first size" "small-$format" "at most 12"
	compare "$title, peak memory" native MiB "large-$format-memory" "the first size" \
		"small-$format-memory" "at most 12"
done
