// SPDX-License-Identifier: GPL-2.0
/*
 * ioctl(fd, 0, N) on /proc/MODULE calls pbstress_counted() exactly N times: most
 * often in the caller's task, and now and then in an interrupt on another CPU.
 */
#include <linux/module.h>
#include <linux/proc_fs.h>

#include "counted.h"

/* More divisors than a list of values can hold. */
static void call(void *round)
{
	pbstress_counted((unsigned long)round % 40 + 1);
}

static long run(struct file *file, unsigned int command, unsigned long calls)
{
	for (unsigned long i = 0; i < calls; i++) {
		if (i % 256 != 255 ||
		    smp_call_function_single(i / 256 % nr_cpu_ids, call, (void *)i, true))
			call((void *)i);
		cond_resched();
	}
	return 0;
}

static const struct proc_ops operations = { .proc_ioctl = run };

static int __init pbstress_init(void)
{
	return proc_create(KBUILD_MODNAME, 0400, NULL, &operations) ? 0 : -ENOMEM;
}

static void __exit pbstress_exit(void)
{
	remove_proc_entry(KBUILD_MODNAME, NULL);
}

module_init(pbstress_init);
module_exit(pbstress_exit);
MODULE_DESCRIPTION("A workload for profbuf's stress test");
MODULE_LICENSE("GPL");
