// SPDX-License-Identifier: GPL-2.0
/*
 * For a profbuf.ko whose kernel lets anyone join a netlink group. It runs as root.
 */
#include "../kernel/genl.h"

#define NOBODY 65534

TEST(a_stranger_learns_only_the_kind_of_an_event)
{
	static const int events[] = { PROFBUF_CMD_MARK, PROFBUF_CMD_RESET };
	int device = open(PROFBUF_DEVICE, O_WRONLY);
	static struct link link;

	ASSERT_LE(0, device);
	ASSERT_EQ(0, setuid(NOBODY));
	ASSERT_EQ(0, link_open(&link));
	ASSERT_EQ(0, subscribe(&link));
	ASSERT_EQ(0, put_string(device, "mark private\nreset\n"));
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		ASSERT_EQ(1, receive(&link));
		EXPECT_EQ(events[i], link.reply.genl.cmd);
		EXPECT_EQ(NLMSG_LENGTH(GENL_HDRLEN), link.reply.head.nlmsg_len);
	}
	EXPECT_EQ(-EPERM, ask(&link, request(&link, PROFBUF_CMD_SNAPSHOT)));
}

TEST_HARNESS_MAIN
