#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A module from each GCC, with all the bit sets that it has, under one profbuf.ko.
# $GCCS_ATOMIC asks for each with atomic counters too.

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"
# shellcheck source=selftests/compilers.sh
source "$root/selftests/compilers.sh"

# build_decide NAME OPTION...: NAME.ko, by $gcc
build_decide() {
	local make=(make -C "$KDIR" M="$PWD/$1" CC="$gcc" modules)

	# Debian's kernels use options that came with GCC 12 and 14.
	((release >= 12)) || make+=(CONFIG_INIT_STACK_ALL_ZERO=)
	((release >= 14)) || make+=(CONFIG_CC_HAS_MIN_FUNCTION_ALIGNMENT=)
	cp -r "$root/selftests/modules/decide" "$1"
	MAKEFLAGS='' profbuf build "${@:2}" -- "${make[@]}" &&
		cp "$1/decide.ko" "$1.ko"
}

guest_run() {
	echo "$1" >/sys/module/decide/parameters/run
}

guest_mark() {
	echo "mark $1" >/dev/profbuf
}

guest_exercise() {
	echo reset >/dev/profbuf
	insmod "$1.ko" run=3,1
	rmmod decide
	guest_mark first
	insmod "$1.ko" run=0,1
	cat /dev/profbuf >/dev/null
	guest_mark second
	guest_run 0,1
	guest_run 3,1
	guest_mark third
	cat /dev/profbuf >"out/$1-loads.pbuf"

	guest_run 0,1
	echo reset >/dev/profbuf
	taskset -c 0 sh -c 'echo 1,100000 >/sys/module/decide/parameters/run' &
	taskset -c 1 sh -c 'echo 3,100000 >/sys/module/decide/parameters/run'
	wait
	cat /dev/profbuf >"out/$1-cpus.pbuf"
	rmmod decide
}

in_guest() {
	if [ -e crash.ko ]; then
		insmod crash.ko run=3,1
		guest_mark first
		guest_run 1,1
		echo c >/proc/sysrq-trigger
	fi
	for file in *.ko; do
		guest_exercise "${file%.ko}"
	done
	dmesg >out/dmesg
}

setup() {
	local number name mode options files=()

	for number in "${releases[@]}"; do
		use_gcc "$number"
		options=(--coverage)
		for mode in $(bit_set_modes); do
			options+=("--$mode")
		done
		build_decide "default-$number" "${options[@]}"
		[ -z "${GCCS_ATOMIC-}" ] || PROFBUF_PER_CPU=n build_decide "atomic-$number" "${options[@]}"
	done
	KCFLAGS='-DFUTURE_SECTION=\".profbuf_objects\"' build_decide future "${options[@]}"
	for name in *.ko; do
		files+=(--file "$name")
	done
	boot "${files[@]}"
}

# The first load takes one branch and the second another, and then both.
expect_exact() {
	extract "$1-loads"
	expect_both out 4 03
	extract "$1-loads" --split
	expect_both out/first 1 3
	expect_both out/second 1 0
	expect_both out/third 2 03
	extract "$1-cpus"
	expect_both out 200000 13
	extract "$1-loads" "$shared/$1-cpus.pbuf"
	expect_both out 200004 013
}

is_exact() {
	expect_exact "default-$release"
}
for_each_gcc 11 is_exact

is_exact_with_atomic_counters() {
	objdump -d "$shared/atomic-$release.ko" >code
	expect_match code 'lock +(add|inc)q'
	expect_exact "atomic-$release"
}
if [ "${GCCS_ATOMIC-}" ]; then
	for_each_gcc 11 is_exact_with_atomic_counters
else
	leave_out "it is slow, so only 'make test-compilers' runs it" is_exact_with_atomic_counters
fi

keeps_bit_sets_in_a_panic() {
	cp "$shared/default-$release.ko" crash.ko
	boot --allow-bugs --append profbuf.dump_on_panic=1 --file crash.ko
	profbuf extract -o out console.log
	expect_both out 2 13
	profbuf extract --label panic -o out console.log
	expect_both out 1 1
}
for_each_gcc $((releases[-1] < 14 ? 14 : releases[-1])) keeps_bit_sets_in_a_panic

test_an_unknown_release_is_refused_by_name() {
	use_gcc "${releases[-1]}"
	expect_match "$shared/dmesg" 'decide: 1 objects are from an unknown compiler \(gcov version B71\*\)'
	expect_exit 0 profbuf extract -o out "$shared/future-loads.pbuf"
	expect_match stderr '1 objects from an unknown compiler \(GCC 17\.1\)'
	expect_both out 4 03
}

test_an_old_compiler_is_named() {
	use_gcc 12
	expect_exit 2 build_decide old --conditions
	expect_match stderr 'condition coverage needs GCC 14 or later, and the compiler is .* 12\.'
}

run_tests "$@"
