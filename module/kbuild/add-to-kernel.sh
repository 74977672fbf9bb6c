#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Adds profbuf to a kernel's source tree, so that it can be built in, or removes it again.

set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")
usage="usage: ${0##*/} [--remove] KERNEL_SOURCE"

# The line to add to each file. A headers package has scripts/ without profbuf/, hence "-include".
# shellcheck disable=SC2016 # make expands these
declare -A hooks=(
	[Kconfig]='source "profbuf/Kconfig"'
	[Kbuild]='obj-$(CONFIG_PROFBUF) += profbuf/'
	[scripts/Makefile.lib]='-include $(srctree)/profbuf/module/kbuild/in-tree.mk'
)

die() {
	printf 'profbuf: %s\n' "$@" >&2
	exit 1
}

help() {
	cat <<-EOF
		$usage

		Copies profbuf to KERNEL_SOURCE/profbuf, and adds a line each to Kconfig, Kbuild
		and scripts/Makefile.lib there. Run it again to update the copy. --remove
		undoes it all.
	EOF
}

# Files that are the same keep their times, so that Kbuild rebuilds only what changed.
add() {
	local file

	(cd "$root" && find Kbuild Kconfig include module/{*.h,*.mk,core,kbuild,linux} userspace/gcc-plugin -type f) |
		while read -r file; do
			cmp -s "$root/$file" "profbuf/$file" || install -D -m 644 "$root/$file" "profbuf/$file"
		done
	# Kbuild builds every source that it finds, so those of an older copy must go.
	find profbuf/module -name '*.[ch]' | while read -r file; do
		[ -e "$root/${file#profbuf/}" ] || rm "$file"
	done
	for file in "${!hooks[@]}"; do
		grep -qxF -- "${hooks[$file]}" "$file" || echo "${hooks[$file]}" >>"$file"
	done
}

remove() {
	local file line

	for file in "${!hooks[@]}"; do
		line=$(grep -m 1 -nxF -- "${hooks[$file]}" "$file") || continue
		sed -i "${line%%:*}d" "$file"
	done
	rm -rf profbuf
}

action=add
case ${1-} in
-h | --help) help && exit ;;
--remove) action=remove && shift ;;
esac
if [ $# != 1 ] || [[ $1 = -* ]]; then
	echo "$usage" >&2
	exit 2
fi

[ -f "$1/init/main.c" ] && grep -qs '^obj-y.*init/' "$1/Kbuild" ||
	die "$1 is not the source of Linux 6.1 or later" \
		"give the top of a whole source tree, not its headers or its O= folder"
cd -- "$1"
if [ -e profbuf ] && { [ -L profbuf ] || [ -e profbuf/Makefile ] || [ ! -f profbuf/Kbuild ]; }; then
	die "$1/profbuf is not a copy that this script made" "move it out of the kernel's source"
fi
"$action"
