#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# fs/fat and the target's tool are built for arm64 and run there. Then the build tree
# moves, and lcov and the host's own gprof must count what the workload did.

# shellcheck source=selftests/ktap.sh
source "$(dirname "$0")/../ktap.sh"
# shellcheck source=selftests/judges.sh
source "$root/selftests/judges.sh"

# Each has one call for each mount, mkdir, rmdir or fallocate that the workload runs.
known=(fat_fill_super=2 vfat_mkdir=3 vfat_rmdir=1 fat_fallocate=1)

setup() {
	# shellcheck source=Documentation/samples/fat/prepare.sh
	source "$root/Documentation/samples/fat/prepare.sh" default-arm64 built
	profbuf vm "${guest[@]}" -o .. -- sh -ec '
		profbuf start --calls --samples fat vfat
		./workload.sh
		profbuf snapshot -o out/fat.pbuf
		uname -m >out/machine
		cp /bin/profbuf out/tool'
	cd ..
	mv built moved
	profbuf extract --strict --build-dir moved -o out fat.pbuf
	use_newest_judges
	lcov --quiet --capture --directory out/gcda --include '*/moved/fat/*' -o fat.info \
		--substitute "s|^$shared/built/|$shared/moved/|"
	gprof --brief --flat-profile out/symbols.elf out/gmon.out >flat
}

# The next two print a line of FUNCTION=CALLS for each function that ran.
calls_by_lcov() {
	sed -n 's/^FNA:[0-9]*,\([1-9][0-9]*\),\(.*\)/\2=\1/p' "$shared/fat.info" | sort
}

calls_by_gprof() {
	awk 'NF == 7 && $4 ~ /^[0-9]+$/ { print $7 "=" $4 }' "$shared/flat" | sort
}

expect_known_calls() {
	local pair

	"$1" >calls
	for pair in "${known[@]}"; do
		expect_equal "the count" "$(grep "^${pair%=*}=" calls)" "$pair"
	done
}

test_driver_and_tool_are_for_arm64() {
	expect_equal "the guest's machine" "$(cat "$shared/machine")" aarch64
	expect_equal "the files for it" \
		"$(readelf -h "$shared"/{tool,moved/fat/{fat,vfat}.ko} | grep -c 'Machine: *AArch64')" 3
}

test_lcov_counts_what_the_workload_did() {
	expect_known_calls calls_by_lcov
}

test_gprof_counts_what_the_workload_did() {
	expect_known_calls calls_by_gprof
}

# The one has the compiler's counters, and the other ftrace. A function that only a table
# of operations names is never inlined, so both see all its calls.
test_lcov_and_gprof_agree() {
	sed -nE 's/^\t\.[a-z_]+\s*= *((v?fat)_\w+),$/^\1=/p' "$shared"/moved/fat/{file,namei_vfat}.c >table
	calls_by_lcov | grep -f table >expected
	(($(wc -l <expected) >= 10)) || fail "few operations ran: $(cat expected)"
	calls_by_gprof | grep -f table | diff expected -
}

test_genhtml_finds_the_moved_sources() {
	use_newest_judges
	expect_exit 0 genhtml -o report "$shared/fat.info"
	expect_match "$(find report -name namei_vfat.c.gcov.html)" 'tlaGNC.* 3 : static int vfat_mkdir\('
}

test_extract_asks_where_the_tree_went() {
	expect_exit 3 profbuf extract --strict -o out "$shared/fat.pbuf"
	expect_match stderr 'the matching tree with --build-dir'
}

run_tests "$@"
