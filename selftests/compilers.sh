# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # ktap.sh sets "root", and the tests use the tools
#
# For tests that run with each release of GCC in $GCCS. By default those are the oldest
# supported one that is installed, and the one that is plain "gcc".

default_release=$(gcc -dumpversion | cut -d . -f 1)
oldest_supported=$(sed -n 's/^#define PROFBUF_GCC_OLDEST //p' "$root/include/profbuf/gcc.h")
for ((oldest_release = oldest_supported; oldest_release < default_release; oldest_release++)); do
	! command -v "gcc-$oldest_release" >/dev/null || break
done
read -ra releases <<<"${GCCS:-$(printf '%s\n' "$oldest_release" "$default_release" | uniq | xargs)}"

# build_hosted_core: core/*.o and dump_at_exit.o, which serve every release
build_hosted_core() {
	local flags=(-fPIE -I"$root"/{include,module/core,module/ports/hosted})

	mkdir core
	(cd core && gcc "${flags[@]}" -c "$root"/module/{core,ports/hosted}/*.c)
	gcc "${flags[@]}" -c "$root/selftests/programs/dump_at_exit.c"
}

# use_gcc RELEASE: sets $release, and $gcc, $gcov and $gcov_dump to its tools
use_gcc() {
	release=$1
	if [ "${CROSS_COMPILE-}" ]; then
		gcc=${CROSS_COMPILE}gcc-$1
	else
		gcc=$("$root/selftests/scripts/fetch-gcc.sh" "$1")
	fi
	gcov=${gcc%gcc*}gcov${gcc##*gcc}
	gcov_dump=${gcc%gcc*}gcov-dump${gcc##*gcc}
}

# use_another_gcc: like use_gcc, with a release that is not the default one
use_another_gcc() {
	use_gcc $((oldest_release < default_release ? oldest_release : oldest_supported + (default_release == oldest_supported)))
}

# for_each_gcc FIRST FUNCTION: makes it a test for each release from FIRST on
for_each_gcc() {
	local release any=

	for release in "${releases[@]}"; do
		((release >= $1)) || continue
		eval "test_gcc_${release}_$2() { use_gcc $release; $2; }"
		any=yes
	done
	[ "$any" ] || leave_out "it needs GCC $1 or later, which 'make test-compilers' has" "$2"
}

# bit_set_modes: the kinds of bit set that $release has, by their options' names
bit_set_modes() {
	((release < 14)) || echo conditions
	((release < 15)) || echo paths
}

# describe_both FOLDER OPTION...: gcov's JSON for both.h's one object in that output
describe_both() {
	find "$1" -name '*.gcda' -exec "$gcov" --json-format --stdout "${@:2}" {} + |
		jq '.files[] | select(.file | endswith("both.h"))'
}

# expect_both FOLDER CALLS INPUTS: both() ran that often, and with those inputs only.
# Each input shows other outcomes of its conditions, and takes a prime path of its own.
expect_both() {
	local lacking=()

	expect_equal "the calls in $1" "$(describe_both "$1" | jq '.functions[].execution_count')" "$2"
	((release >= 14)) || return 0

	[[ $3 = *0* ]] || lacking+=("0 false")
	[[ $3 = *1* ]] || lacking+=("1 false")
	[[ $3 = *3* ]] || lacking+=("0 true" "1 true")
	expect_equal "the outcomes that $1 lacks" "$(describe_both "$1" --conditions | jq -r '
		[.lines[].conditions[] | "\(.not_covered_false[]) false", "\(.not_covered_true[]) true"] |
		join(",")')" "$(IFS=, && echo "${lacking[*]}")"
	((release >= 15)) || return 0

	expect_equal "the prime paths in $1" "$(describe_both "$1" --prime-paths |
		jq -r '.functions[] | "\(.covered_prime_paths) of \(.total_prime_paths)"')" "${#3} of 3"
}
