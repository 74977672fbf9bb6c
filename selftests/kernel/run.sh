#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Runs the kernel tests on this machine, and prints KTAP. To get them here, run
# "make kernel-selftests KDIR=..." and copy build/kernel/RELEASE/selftests.

bail_out() {
	echo "Bail out! $*"
	exit 1
}

cd "$(dirname "$0")" || exit
echo "KTAP version 1"
[ "$(id -u)" = 0 ] || bail_out "these tests load modules; run them as root"
[ ! -d /sys/module/profbuf ] ||
	bail_out "these tests would discard profbuf's recording; save it, then 'rmmod profbuf'"
insmod ./profbuf.ko || bail_out "profbuf.ko does not load; the kernel log says why"

log=$(mktemp) || exit
trap 'rm -f "$log"; rmmod profbuf' EXIT
set -- tests/*
echo "1..$#"
number=0 result=0
for test; do
	number=$((number + 1))
	if "$test" >"$log" 2>&1; then
		verdict=ok
	else
		verdict="not ok" result=1
	fi
	sed 's/^/  /' "$log"
	echo "$verdict $number ${test#tests/}"
done
exit "$result"
