#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# run-tests.sh FILE...: runs test files that make has built, two at a time, and
# adds up their KTAP. Those that need a guest run once for each of $KERNELS.

set -euo pipefail

scripts=$(dirname "$0")

# launch FILE KERNEL_VERSION
launch() {
	local program=$PROFBUF_BUILD/${1%.c} limit=600 kernel cross

	if [ "$2" ]; then
		kernel=$("$scripts/fetch-kernel.sh" "$2") || return
		export KERNEL=$kernel/vmlinuz KDIR=$kernel/build
		cross=$("$scripts/fetch-kernel.sh" "$2" env) || return
		eval "$cross"
	fi
	case $1 in
	selftests/unit/*) set -- "$program" ;;
	selftests/slow/* | selftests/debian/* | selftests/debug/*) set -- bash "$1" && limit=3600 ;;
	*) set -- bash "$1" ;;
	esac
	timeout --foreground --verbose --kill-after=10 $((limit * ${SLOWDOWN:-1})) "$@"
}

# count LOG STATUS: prints how many passed and failed. A skipped test, and one
# that was planned but never reported, have failed.
count() {
	awk -v status="$2" '
		/^1\.\.[0-9]+/ { planned = substr($1, 4) + 0 }
		/^ok / { if (toupper($0) ~ /# SKIP/) failed++; else passed++ }
		/^not ok / { failed++ }
		END {
			if (passed + failed < planned)
				failed = planned - passed
			if (!failed && (status || !planned || passed != planned))
				failed = 1
			print passed + 0, failed + 0
		}' "$1"
}

# run_file FILE KERNEL_VERSION
run_file() {
	local name=${1#selftests/}${2:+ on $2} status=0 log passed failed wall user system
	local TIMEFORMAT='%0R %0U %0S'

	log=$(mktemp -p "$logs")
	{ time launch "$1" "$2" </dev/null &>"$log" || status=$?; } 2>"$log.time"
	read -r wall user system <"$log.time"
	read -r passed failed < <(count "$log" "$status")

	exec {totals}>>"$logs/totals"
	flock "$totals"
	echo "$passed $failed" >&"$totals"
	if [ "$failed" = 0 ]; then
		printf 'ok    %-44s %3d tests %4d s, %3d s of CPU\n' \
			"$name" "$passed" "$wall" $((user + system))
		sed -n 's/^# \(left out: \)/      \1/p' "$log"
	else
		printf 'FAIL  %s: %d of %d, exit status %d\n' "$name" "$failed" $((passed + failed)) "$status"
		grep -av '^ok ' "$log" | tail -n 200 | sed 's/^/      /'
	fi
}

list_jobs() {
	local file version

	for file; do
		case $file in
		selftests/slow/*-kernel.sh) printf '%s\0' "$file" "" ;; # it builds its own
		selftests/slow/host-*.sh) printf '%s\0' "$file" "" ;; # it needs no kernel
		selftests/arch/*) printf '%s\0' "$file" "" ;; # it names its own
		selftests/guest/* | selftests/slow/* | selftests/debug/*)
			for version in ${KERNELS:?}; do
				printf '%s\0' "$file" "$version"
			done
			;;
		*) printf '%s\0' "$file" "" ;;
		esac
	done
}

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
touch "$logs/totals"
# A test that runs make must not inherit the variables of the make that runs it.
unset MAKEFLAGS MAKELEVEL MFLAGS O V KDIR TESTS
export scripts logs
export -f launch count run_file
list_jobs "$@" | xargs -0 -r -n 2 -P 2 bash -c 'run_file "$@"' -
awk '{ passed += $1; failed += $2 }
	END { printf "%d passed, %d failed\n", passed, failed; exit failed || !passed }' "$logs/totals"
