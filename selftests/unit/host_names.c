// SPDX-License-Identifier: GPL-2.0
/*
 * The name that a sender takes from its host's is fit for a file, and is no other host's.
 */
#include <kselftest_harness.h>

#include "lib/net/net.h"

TEST(hosts_stay_apart)
{
	static const char *const hosts[] = {
		"rig_1",
		"rig 1",
		"rig+1",
		"rig/1",
		".rig",
		"-rig",
		"pr\xc3\xbc",
		"pr\xc3\xb6",
		"(none)",
		"012345678901234567890123456789012345678901234567890123456789 a",
		"012345678901234567890123456789012345678901234567890123456789 b",
	};
	char *names[ARRAY_SIZE(hosts)];

	for (size_t i = 0; i < ARRAY_SIZE(hosts); i++) {
		names[i] = name_of_host(hosts[i]);
		EXPECT_TRUE(name_is_valid(names[i]));
		for (size_t k = 0; k < i; k++)
			EXPECT_STRNE(names[k], names[i]);
	}
	EXPECT_STREQ("rig_1", names[0]);
	for (size_t i = 0; i < ARRAY_SIZE(hosts); i++)
		free(names[i]);
}

TEST_HARNESS_MAIN
