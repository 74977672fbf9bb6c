// SPDX-License-Identifier: GPL-2.0
/*
 * The device is for root alone. The harness gives each test a process of its own,
 * so the privileges that one drops are back for the next.
 */
#include <linux/capability.h>
#include <sched.h>
#include <sys/stat.h>

#include "device.h"

static void expect_refusal(struct __test_metadata *_metadata, int error)
{
	EXPECT_ERRNO(error, open(PROFBUF_DEVICE, O_RDONLY));
	EXPECT_ERRNO(error, open(PROFBUF_DEVICE, O_WRONLY));
}

TEST(file_belongs_to_root)
{
	struct stat file;

	ASSERT_EQ(0, stat(PROFBUF_DEVICE, &file));
	EXPECT_EQ(S_IFCHR | 0600, file.st_mode);
	EXPECT_EQ(0, file.st_uid);
}

TEST(another_user_is_refused)
{
	ASSERT_EQ(0, setuid(65534));
	expect_refusal(_metadata, EACCES);
}

TEST(root_without_the_capability_is_refused)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	ASSERT_EQ(0, syscall(SYS_capget, &header, sets));
	sets[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective &= ~CAP_TO_MASK(CAP_SYS_ADMIN);
	ASSERT_EQ(0, syscall(SYS_capset, &header, sets));
	expect_refusal(_metadata, EPERM);
}

TEST(root_in_a_user_namespace_is_refused)
{
	ASSERT_EQ(0, unshare(CLONE_NEWUSER));
	expect_refusal(_metadata, EPERM);
}

TEST_HARNESS_MAIN
