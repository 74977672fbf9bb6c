#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# build-kernel.sh VERSION NAME: builds Debian's linux-source, configured as
# tinyconfig and then selftests/configs/NAME.config, unless the user's cache has
# it already. Prints a folder like fetch-kernel.sh's: vmlinuz, build and modules.
#
# In the config, "# include FILE" stands for another, and CONFIG_CC_IS_CLANG=y asks for Clang.

set -euo pipefail
export LC_ALL=C

scripts=$(realpath "$(dirname "$0")")

die() {
	printf 'profbuf: %s\n' "$@" >&2
	exit 1
}

kbuild() {
	MAKEFLAGS='' make -s -C build ARCH=x86_64 "${compiler[@]}" "$@"
}

options() {
	local file=${1-$fragment} included

	sed -n 's|^# include ||p' "$file" | while read -r included; do
		options "${file%/*}/$included"
	done
	cat "$file"
}

unpack() {
	rm -rf build.draft
	mkdir build.draft
	tar -xf "$archive/linux.tar.xz" -I 'xz -T0' --no-same-owner --strip-components=1 -C build.draft
	mv build.draft build
}

add_profbuf() {
	! grep -q '^CONFIG_PROFBUF=' "$fragment" || "$scripts/../../module/kbuild/add-to-kernel.sh" build
}

# Kconfig drops an option whose dependencies are not met, and does not say so.
check_config() {
	local ignored

	ignored=$(
		options | grep '^CONFIG_' | grep -vxFf build/.config
		options | sed -n 's/^# \(CONFIG_.*\) is not set$/^\1=/p' | grep -f - build/.config
	) || true
	[ ! "$ignored" ] ||
		die "Kconfig overrode these options of $fragment: ${ignored//$'\n'/ }" \
			"look up what they depend on, and what selects them, in $target/build"
}

# The release has the name in it, since modules are built in a folder for each release.
configure() {
	kbuild tinyconfig >/dev/null
	echo "CONFIG_LOCALVERSION=\"-$name\"" | cat <(options) - >"build/kernel/configs/profbuf.config"
	kbuild profbuf.config >/dev/null
	check_config
}

# The copy of the fragment comes last, so a build that was interrupted carries on.
build() {
	echo "profbuf: building a kernel in $target; this takes some minutes"
	rm -f fragment
	[ -d build ] || unpack
	add_profbuf
	configure
	kbuild -j"$(nproc)" bzImage modules
	ln -sfn build/arch/x86/boot/bzImage vmlinuz
	ln -sfn build modules
	sed '$d' build/kernel/configs/profbuf.config >fragment
}

[ $# = 2 ] && [[ $2 =~ ^[a-z0-9_-]+$ ]] || die "usage: ${0##*/} VERSION NAME, such as 6.1 small"
name=$2
fragment=${scripts%/*}/configs/$name.config
[ -f "$fragment" ] || die "there is no kernel named $name; describe it in $fragment"
compiler=()
! grep -qx CONFIG_CC_IS_CLANG=y "$fragment" || compiler=(CC=clang)

archive=$("$scripts/fetch-kernel.sh" "$1" archive)
target=${archive%/archives/*}/kernels/${archive##*/}-$name
mkdir -p "$target"
cd "$target"
exec {lock}>"$target.lock"
flock "$lock"
if [ -f fragment ] && [ -d build/profbuf ]; then
	add_profbuf
	[ ! "$(find build/profbuf -type f -newer fragment)" ] || rm fragment
fi
[ "$(options)" = "$(cat fragment 2>/dev/null)" ] || build >&2
echo "$target"
