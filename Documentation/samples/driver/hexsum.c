// SPDX-License-Identifier: GPL-2.0
/*
 * The driver of the tutorial. It adds up the hex digits that are written to
 * /sys/module/hexsum/parameters/sum, and it knows nothing of profbuf.
 */
#include <linux/module.h>

static unsigned int sum;

/* noinline keeps this function in the call graph. */
static noinline int digit_value(char c)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	if (c >= 'a' && c <= 'f')
		return c - 'a' + 10;
	return -EINVAL;
}

static int add_digits(const char *text, const struct kernel_param *param)
{
	while (*text) {
		int value = digit_value(*text++);

		if (value < 0)
			return value;
		sum += value;
	}
	return 0;
}

module_param_call(sum, add_digits, param_get_uint, &sum, 0644);

MODULE_DESCRIPTION("Adds up hex digits");
MODULE_LICENSE("GPL");
