#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What "profbuf vm" carries into a guest and out of it.
# shellcheck disable=SC2016 # the guest's shell expands these

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"

test_carries_files_arguments_output_and_status() {
	local awkward=$'it\'s "$HOME" *\\\n\e[0m'

	mkdir "a, b"
	head -c 4000000 /dev/urandom >"a, b/data"
	echo 'int main(void) { return __builtin_puts("dynamic") < 0; }' |
		"${CROSS_COMPILE-}gcc" -x c -o "a, b/program" - -Wl,--no-as-needed -lm
	gzip -c "$kernel_out/pbcalls/pbsites.ko" >pbsites.ko.gz
	zstd -q "$pbtest_plain/pbtest.ko" -o pbtest.ko.zst
	expect_exit 42 profbuf vm --kernel "$KERNEL" --file "a, b" --module vfat --module loop \
		--module pbsites.ko.gz --module pbtest.ko.zst \
		--append loop.max_loop=3 -o "-r, s" -- sh -ec '
			cat "a, b/data"
			printf %s "$1" >/dev/stderr
			cp "a, b/data" /proc/modules /sys/module/loop/parameters/max_loop out/
			"a, b/program" >out/greeting
			echo "from the guest" >/dev/kmsg
			setsid sleep 1000 &
			exit 42' sh "$awkward"
	cmp stdout "a, b/data"
	expect_equal "standard error" "$(cat stderr)" "$awkward"

	cd "./-r, s"
	cmp data "../a, b/data"
	expect_match modules '^fat .* vfat,'
	expect_match modules '^pbsites '
	expect_match modules '^pbtest '
	expect_equal max_loop "$(cat max_loop)" 3
	expect_match greeting '^dynamic$'
	expect_match console.log 'from the guest$'
	test -s capture.pbuf
}

run_tests "$@"
