# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2154 # ktap.sh and compilers.sh set these
#
# For tests that take calc.c from a repository to a report.

# shellcheck source=selftests/ktap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../ktap.sh"
# shellcheck source=selftests/compilers.sh
. "$root/selftests/compilers.sh"
# shellcheck source=selftests/judges.sh
. "$root/selftests/judges.sh"

export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_{NAME=test,EMAIL=test@localhost}

setup() {
	build_hosted_core
	gcc -I"$root/include" -c "$root/selftests/programs/verdict/main.c"
}

# repository: makes this folder one, with the sources in src/ on the branch main
repository() {
	mkdir src
	cp "$root"/selftests/programs/verdict/calc.[ch] src
	git init -q -b main
	git add src
	git commit -qm first
}

# build FOLDER ARGUMENT...: FOLDER/program, with the plugin
build() {
	local plugin

	plugin=$("$root/userspace/gcc-plugin/find.sh" "" "${gcc:-gcc}")
	mkdir -p "$1"
	(cd "$1" && "${gcc:-gcc}" -O2 -ftest-coverage -fprofile-abs-path -fplugin="$plugin" \
		-fprofile-info-section=profbuf_objects -fplugin-arg-profbuf-count=atomic -c "${@:2}")
	gcc -no-pie -pthread -Wl,--build-id -o "$1/program" "$1"/*.o "$shared"/{core/*,main}.o
}

# measure TEST...: builds src/ and leaves ./capture
measure() {
	build obj "$PWD"/src/*.c
	obj/program "$@" >capture
}

# line TEXT: the number of calc.c's line with that comment
line() {
	grep -nF "/* $1 " src/calc.c | cut -d : -f 1
}

# expect_json FILTER EXPECTED: of the file stdout
expect_json() {
	expect_equal "$1" "$(jq -c "$1" stdout)" "$2"
}
