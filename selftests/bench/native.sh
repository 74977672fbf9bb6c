# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the rows that run as a process share. They work in $work.

# shellcheck source=selftests/bench/lib.sh
. selftests/bench/lib.sh

programs=$bench/programs
cd "$work"

compile() {
	gcc -O2 -fno-pie -D_GNU_SOURCE -I"$top/include" "$@"
}

# build_mains [FLAG...]
#
# Leaves core/*.o and peer.o. Each has the main() of threads.c, with profbuf and without.
# shellcheck disable=SC2120
build_mains() {
	mkdir core
	(cd core && compile -DWITH_PROFBUF "$@" -I"$top"/module/{core,ports/hosted} -c \
		"$top"/module/{core,ports/hosted}/*.c "$programs/threads.c")
	compile -c -o peer.o "$programs/threads.c"
}

# link_program PROGRAM ARGUMENT...: static, so that no side pays for a shared library.
link_program() {
	gcc -static -pthread -Wl,--build-id -o "$@"
}
