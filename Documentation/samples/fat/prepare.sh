# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2034 # the demos use "guest"
#
# How the demos start. Given VERSION and FOLDER, it enters the new FOLDER, builds
# fs/fat there, and sets "guest" to the options with which "profbuf vm" loads it.
# "mode" says what to build in, if not --coverage, and "make_fat" is the bare build.

here=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
fetch_kernel=$here/../../../userspace/vm/fetch-kernel.sh
kernel=$("$fetch_kernel" "$1")
source=$("$fetch_kernel" "$1" source fs/fat)
eval "$("$fetch_kernel" "$1" env)" # ARCH and CROSS_COMPILE, for a kernel such as 6.1-arm64
mkdir "$2"
cd "$2" || exit
cp -R "$source/fs/fat" .

heading() {
	printf '\n== %s\n' "$1"
}

heading "Building fs/fat, unedited, with ${mode:=--coverage}"
make_fat=(make -s -j"$(nproc)" -C "$kernel/build" M="$PWD/fat" \
	CONFIG_FAT_FS=m CONFIG_VFAT_FS=m CONFIG_MSDOS_FS=)
profbuf build "$mode" -- "${make_fat[@]}"

# BusyBox's tools do the same work on every host, so the counts are the same too.
guest=(--kernel "$kernel/vmlinuz" --guest busybox --module fat/fat.ko --module fat/vfat.ko
	--module loop --module nls_ascii --module nls_cp437 --file "$here/workload.sh" --timeout "${guest_seconds:-600}")
