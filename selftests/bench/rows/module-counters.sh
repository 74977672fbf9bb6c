#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Per-CPU counters against atomic ones, while two emulated CPUs run the same functions.

# shellcheck source=selftests/bench/guest.sh
source "${0%/*}/../guest.sh"

# The first round has QEMU translate the code.
in_guest() {
	for round in $(seq 0 "$1"); do
		for variant in default atomic; do
			insmod "hot_$variant.ko" rounds=200000
			time=$(cat /proc/hot)
			rmmod "hot_$variant"
			[ "$round" = 0 ] || echo "$variant $time"
		done
	done
}

rounds=${ROUNDS:-75}
use_kernel stock
add_module hot default
add_module hot atomic
boot --cpus 2
pool default atomic

profbuf extract --strict -o "$work/out" "$work/capture.pbuf"
for variant in default atomic; do
	hits=$(gcov --stdout "$work/out/gcda$kernel_out/bench/hot_$variant/hot.gcda" |
		awk -F : '/mark: step/ { print $1 + 0 }')
	exact "the count with $variant counters" "$hits" $(((rounds + 1) * 2 * 3 * 200000))
	derive "$variant-call" 'a / 8e5' $variant $variant
done
compare "A hot function in a module, 2 CPUs" emulated "ns a call" \
	default-call "atomic counters" atomic-call "at least 1.5"
