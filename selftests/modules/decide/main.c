// SPDX-License-Identifier: GPL-2.0
/*
 * Writing INPUT,TIMES to the parameter "run" calls both() that often.
 */
#include <linux/module.h>

#include "both.h"

static int run(const char *text, const struct kernel_param *param)
{
	int input, times;

	if (sscanf(text, "%d,%d", &input, &times) != 2)
		return -EINVAL;
	/* Or the CPUs would take turns. */
	kernel_param_unlock(THIS_MODULE);
	while (times-- > 0)
		both(input);
	kernel_param_lock(THIS_MODULE);
	return 0;
}

module_param_call(run, run, NULL, NULL, 0200);

MODULE_DESCRIPTION("A decision for profbuf's tests of each compiler");
MODULE_LICENSE("GPL");
