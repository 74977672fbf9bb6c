# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What a row that runs in a guest sources, in place of lib.sh.

# shellcheck source=selftests/bench/lib.sh
source "${BASH_SOURCE[0]%/*}/lib.sh"

read -r version _ <<<"${KERNELS:-default}"
rounds=${ROUNDS:-7}
guest_files=()

# use_kernel NAME: "stock" for Debian's, or one of selftests/configs.
use_kernel() {
	if [ "$1" = stock ]; then
		kernel=$("$top/selftests/scripts/fetch-kernel.sh" "$version")
	else
		kernel=$("$top/selftests/scripts/build-kernel.sh" "$version" "$1")
	fi
	kernel_out=$build/kernel/$(cut -d '"' -f 2 "$kernel/build/include/generated/utsrelease.h")
	make -s -j"$(nproc)" O="$build" KDIR="$kernel/build" module >&2
}

# add_module NAME VARIANT: builds NAME_VARIANT.ko from modules/, for the guest to load.
add_module() {
	local folder=$kernel_out/bench/$1_$2 wrapper=() settings=()

	case $2 in
	default) wrapper=(profbuf build --coverage --) ;;
	atomic) wrapper=(env PROFBUF_PER_CPU=n profbuf build --coverage --) ;;
	noplugin)
		wrapper=(env {XDG_CACHE_HOME,PROFBUF_PLUGINS}"=$work" profbuf build --coverage --)
		settings=(HOSTCXX=absent)
		;;
	esac
	mkdir -p "$folder"
	cp -sf "$bench/modules/"{Kbuild,"$1.c"} "$folder"
	if [ "$1" = many ] && [ "$bench/modules/parts.awk" -nt "$folder/parts.h" ]; then
		(cd "$folder" && awk -f "$bench/modules/parts.awk")
	fi
	"${wrapper[@]}" make -s -j"$(nproc)" -C "$kernel/build" M="$folder" BENCH="$1" VARIANT="$2" \
		"${settings[@]}" modules >&2
	guest_files+=(--file "$folder/$1_$2.ko")
}

# boot [VM_OPTION...]: runs the row's "in_guest ROUNDS" under BusyBox's "sh -e", and
# records the "SERIES NUMBER" lines that it prints. Its ./out comes back to $work.
boot() {
	local series number

	profbuf vm --kernel "$kernel/vmlinuz" --timeout "${boot_seconds:-600}" -o "$work" \
		--guest busybox --no-unload --append profbuf.dump_on_panic=0 "${guest_files[@]}" "$@" -- \
		sh -ec "$(declare -f in_guest); in_guest $rounds" >"$work/lines"
	while read -r series number; do
		record "$series" "$number"
	done <"$work/lines"
}
