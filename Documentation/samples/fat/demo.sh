#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# demo.sh VERSION FOLDER: coverage and a call graph of the FAT file system.
#
# VERSION is that of one of Debian's kernels, such as 6.1. FOLDER must be new;
# it gets everything that this makes.

set -euo pipefail

here=$(realpath "$(dirname "$0")")
fetch_kernel=$here/../../../selftests/scripts/fetch-kernel.sh
kernel=$("$fetch_kernel" "$1")
source=$("$fetch_kernel" "$1" source)
mkdir "$2"
cd "$2"
cp -R "$source/fs/fat" .

heading() {
	printf '\n== %s\n' "$1"
}

heading "Building fs/fat, unedited, with coverage"
profbuf build --coverage -- make -s -j"$(nproc)" -C "$kernel/build" M="$PWD/fat" \
	CONFIG_FAT_FS=m CONFIG_VFAT_FS=m CONFIG_MSDOS_FS=

heading "Running a workload in a guest, and piping /dev/profbuf into profbuf extract"
profbuf vm --kernel "$kernel/vmlinuz" --module fat/fat.ko --module fat/vfat.ko \
	--module loop --module nls_ascii --module nls_cp437 \
	--file "$here/workload.sh" -- sh -ec '
		profbuf start --calls --samples fat vfat >&2
		./workload.sh
		cat /dev/profbuf' |
	profbuf extract -o out

heading "Making a report with lcov and genhtml"
# Debian 12's lcov defines some of its own functions twice, and says so on every run.
lcov --quiet --capture --directory out/gcda --include "$PWD/fat/*" \
	--rc lcov_branch_coverage=1 --output-file fat.info 2>&1 |
	sed '/^Subroutine .* redefined/d' >&2
genhtml --branch-coverage --title fs/fat --output-directory report fat.info | sed -n '/^Overall/,$p'

heading "The top of gprof's flat profile"
gprof --brief --flat-profile out/symbols.elf out/gmon.out | sed -n 1,25p

echo
echo "Call graph:      gprof $PWD/out/symbols.elf $PWD/out/gmon.out"
echo "Coverage report: $PWD/report/index.html"
