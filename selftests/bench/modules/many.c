// SPDX-License-Identifier: GPL-2.0
/*
 * Runs each of the objects that parts.awk wrote, from 1 to 1,024 times.
 */
#include <linux/module.h>

#include "parts.h"

static int __init many_init(void)
{
	static const unsigned long data[] = { 3, 14, 15, 92, 65, 35, 89, 79 };

	for (unsigned int part = 0; part < ARRAY_SIZE(parts); part++) {
		for (unsigned int call = 0; call < 1 << part % 11; call++)
			parts[part](data, part + call * 7);
	}
	return 0;
}
module_init(many_init);

static void __exit many_exit(void)
{
}
module_exit(many_exit);

MODULE_DESCRIPTION("Many objects, for benchmarks");
MODULE_LICENSE("GPL");
