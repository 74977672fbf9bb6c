#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Netlink events on a kernel that cannot guard a multicast group. Debian has no such
# kernel, so profbuf.ko is built for Linux 5.10 without the probes that find its guards.

# shellcheck source=selftests/modules/compile.sh
source "$(dirname "$0")/../modules/compile.sh"

test_events_hold_nothing_but_their_kind() {
	local source

	use_kernel 5.10
	source=$("$root/selftests/scripts/fetch-kernel.sh" 5.10 source)
	cp -R "$root"/{Kbuild,include,module} .
	sed -i '/^PROBE(GENL_GROUP_/d' module/linux/compat/probes.c
	make -s -j"$(nproc)" -C "$kdir" M="$PWD" modules
	gcc -static -pthread -D_GNU_SOURCE -I"$root/include" -isystem "$source/tools/testing/selftests" \
		-o public_events "$root/selftests/programs/public_events.c"
	expect_exit 0 profbuf vm --kernel 5.10 --module profbuf.ko -- ./public_events
	expect_match stdout '^ok 1 .*a_stranger_learns_only_the_kind_of_an_event'
}

run_tests "$@"
