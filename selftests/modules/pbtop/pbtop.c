// SPDX-License-Identifier: GPL-2.0
/*
 * Something for "profbuf top" to show. Writing N to the parameter "run" makes N
 * requests, each of which calls top_step() three times. Writing N to "nap" sleeps N times.
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <profbuf/scope.h>

static noinline void top_step(void)
{
	PROFBUF_SCOPE("step\033]2;owned\a\n%s");

	barrier();
}

/* The test gives this one a name with an escape code. */
static noinline void top_renamed(void)
{
	PROFBUF_SCOPE("Größe 計測");

	barrier();
}

static noinline void top_request(void)
{
	top_step();
	top_step();
	top_step();
	top_renamed();
}

static int top_run(const char *text, const struct kernel_param *parameter)
{
	unsigned int requests;
	int err = kstrtouint(text, 10, &requests);

	while (!err && requests--)
		top_request();
	return err;
}

static const struct kernel_param_ops run_ops = { .set = top_run };
module_param_cb(run, &run_ops, NULL, 0200);

static int top_nap(const char *text, const struct kernel_param *parameter)
{
	unsigned int naps;
	int err = kstrtouint(text, 10, &naps);

	while (!err && naps--)
		msleep(20);
	return err;
}

static const struct kernel_param_ops nap_ops = { .set = top_nap };
module_param_cb(nap, &nap_ops, NULL, 0200);

MODULE_DESCRIPTION("A workload for the tests of profbuf top");
MODULE_LICENSE("GPL");
