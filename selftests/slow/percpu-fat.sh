#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A real driver builds with per-CPU counters as it does with atomic ones.

# shellcheck source=selftests/ktap.sh
source "$(dirname "$0")/../ktap.sh"

# build_fat FOLDER [OPTION]: with a seed, the stamps do not depend on the time
build_fat() {
	local folder=${KERNEL%/*}

	cp -r "$("$root/selftests/scripts/fetch-kernel.sh" "${folder##*/}" source)/fs/fat" fat
	MAKEFLAGS='' profbuf build --coverage "${@:2}" -- \
		make -C "$KDIR" M="$PWD/fat" KCFLAGS=-frandom-seed=1 \
		CONFIG_FAT_FS=m CONFIG_VFAT_FS=m CONFIG_MSDOS_FS= modules
	mv fat "$1"
}

test_same_notes_and_no_warning() {
	local notes

	build_fat atomic >atomic.log 2>&1
	build_fat per-cpu --per-cpu 2>&1 | tee log
	expect_equal "the list of warnings" "$(grep -i warning: log)" ""
	for notes in atomic/*.gcno; do
		cmp "$notes" "per-cpu/${notes#*/}"
	done
	objdump -d per-cpu/fat.ko >code
	expect_match code 'incq +%gs:'
}

run_tests "$@"
