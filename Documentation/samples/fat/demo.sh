#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# demo.sh VERSION FOLDER: coverage, a call graph and a flame graph of the FAT file system.
#
# VERSION is that of one of Debian's kernels, such as 6.1. FOLDER must be new;
# it gets everything that this makes.

set -euo pipefail

# shellcheck source=Documentation/samples/fat/prepare.sh
source "$(dirname "$0")/prepare.sh"

heading "Running a workload in a guest, and piping /dev/profbuf into profbuf extract"
profbuf vm "${guest[@]}" -- sh -ec '
		profbuf start --calls --samples --waits fat vfat >&2
		./workload.sh
		cat /dev/profbuf' |
	tee capture.pbuf | profbuf extract -o out

heading "Making a report with lcov and genhtml"
# lcov 1 has only a setting for branches, and lcov 2 has deprecated that.
branches=--branch-coverage
[[ $(lcov --version) != *'version 1.'* ]] || branches=--rc=lcov_branch_coverage=1
# Debian 12's lcov defines some of its own functions twice, and says so on every run.
lcov --quiet --capture --directory out/gcda --include "$PWD/fat/*" \
	"$branches" --output-file fat.info 2>&1 |
	sed '/^Subroutine .* redefined/d' >&2
genhtml --branch-coverage --title fs/fat --output-directory report fat.info | sed -n '/^Overall/,$p'

heading "Making one page of all of it with profbuf report"
profbuf report --html --include "$PWD/fat/*" -o report.html capture.pbuf

heading "Where the time goes, by profbuf report"
profbuf report --limit 8 capture.pbuf | sed -n '/^Hottest paths/,/^$/p; /^Paths that wait/,/^$/p' | sed '$d'

heading "The top of gprof's flat profile"
gprof --brief --flat-profile out/symbols.elf out/gmon.out | sed -n 1,25p

echo
echo "Call graph:      gprof $PWD/out/symbols.elf $PWD/out/gmon.out"
echo "Coverage report: $PWD/report/index.html"
echo "Flame graph:     $PWD/report.html"
echo "Open the last one first. That page has the call graph and the coverage too."
