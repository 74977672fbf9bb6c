# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2154 # ktap.sh sets "root"
#
# Builds and judges the programs in this folder. $cross is the prefix of the target's tools.

programs=$root/selftests/programs/core
core_flags=(-Wall -Wextra -Werror -I"$root/include" -I"$root"/module/{core,ports/hosted})

# build_core FLAG...: the core and script.c, uninstrumented, in ./core
build_core() {
	mkdir core
	(cd core && "${cross-}gcc" "$@" "${core_flags[@]}" -c \
		"$root"/module/{core,ports/hosted}/*.c "$programs/script.c")
}

# build_script CORE FLAG...: ./script, with coverage and those flags
build_script() {
	"${cross-}gcc" -O2 --coverage -fprofile-info-section=profbuf_objects \
		-fno-optimize-sibling-calls "${@:2}" -c "$programs"/{work,arguments}.c
	"${cross-}gcc" -static -pthread -Wl,--build-id -o script work.o arguments.o "$1"/*.o -latomic
}

# gcov_calls FOLDER FUNCTION
gcov_calls() {
	find "$1" -name '*.gcda' -exec "${cross-}gcov" --json-format --stdout {} + |
		jq --arg name "$2" '.files[].functions[] | select(.name == $name).execution_count'
}

# gprof_calls FOLDER FUNCTION
gprof_calls() {
	"${cross-}gprof" --brief --flat-profile "$1"/{symbols.elf,gmon.out} |
		awk -v name="$2" '$NF == name { print $4 }'
}

# expect_calls FOLDER FUNCTION COUNT
expect_calls() {
	expect_equal "calls of $2 in gcov" "$(gcov_calls "$1" "$2")" "$3"
	expect_equal "calls of $2 in gprof" "$(gprof_calls "$1" "$2")" "$3"
}
