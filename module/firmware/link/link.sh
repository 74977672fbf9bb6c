#!/bin/sh
# SPDX-License-Identifier: GPL-2.0 OR MIT
#
# Stands between the compiler and the linker, which it runs on copies of the firmware's linker
# scripts that have profbuf's sections in them. -B leads here: GCC looks for the link real-ld
# beside this file, and Clang for ld.lld.
set -eu
here=$(dirname "$0")

# find_program NAME FOLDERS: the first of that name, other than this script
find_program() (
	IFS=:
	set -f
	for folder in $2; do
		if [ -x "$folder/$1" ] && [ ! -d "$folder/$1" ] && [ ! -e "$folder/link.sh" ]; then
			echo "$folder/$1"
			break
		fi
	done
)

if [ "${0##*/}" = real-ld ]; then
	name=$(echo "${COLLECT_GCC_OPTIONS-}" | sed -n "s/.*'-fuse-ld=\([a-z]*\)'.*/.\1/p")
	name=ld$name
	linker=$(find_program "$name" "${COMPILER_PATH-}")
	[ "$linker" ] || linker=$(find_program "$("$COLLECT_GCC" -dumpmachine)-$name" "$PATH")
else
	# Clang does not say where it would have looked. The build does, in an option that LLD ignores.
	name=ld.lld
	linker=$(find_program $name "$(printf '%s\n' "$@" | sed -n 's/^-rpath-link=//p' | tr '\n' :)")
fi
[ "$linker" ] || linker=$(find_program "$name" "$PATH")
if [ ! "$linker" ]; then
	echo "profbuf: cannot find the linker $name; add its folder to PATH" >&2
	exit 1
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
LC_ALL=C awk -f "$here/arguments.awk" -f "$here/script.awk" -f "$here/place.awk" \
	"$work" "$linker" "$here/../profbuf.ld" "$@"

status=0
"$linker" "@$work/arguments" 2>"$work/errors" || status=$?

# Messages and the list of dependencies must name the user's scripts, and not the copies.
sed -f "$work/names.sed" "$work/errors" >&2
if [ $status = 0 ] && [ -e "$work/dependency-file" ]; then
	file=$(cat "$work/dependency-file")
	sed -f "$work/names.sed" "$file" >"$work/dependencies"
	cat "$work/dependencies" >"$file"
fi
exit $status
