// SPDX-License-Identifier: GPL-2.0
/*
 * More distinct arcs and sampled addresses than a table holds. Its parameters:
 *
 *	burst	writing N runs the first N blocks with interrupts off, so no drain can help
 *	rounds	writing N runs N times through 65,536 nops, and lets other tasks run
 */
#include <linux/module.h>
#include <linux/sched.h>

#include "sites.h"

void pbsites_target(void)
{
	barrier();
}

static int burst(const char *value, const struct kernel_param *param)
{
	unsigned int count, i;

	if (kstrtouint(value, 0, &count) || count > PBSITES_BLOCKS)
		return -EINVAL;
	local_irq_disable();
	for (i = 0; i < count; i++)
		pbsites_blocks[i]();
	local_irq_enable();
	return 0;
}

static const struct kernel_param_ops burst_ops = { .set = burst };
module_param_cb(burst, &burst_ops, NULL, 0200);

static noinline void slide(void)
{
	asm volatile(".rept 65536; nop; .endr");
}

static int rounds(const char *value, const struct kernel_param *param)
{
	unsigned int count, i;

	if (kstrtouint(value, 0, &count))
		return -EINVAL;
	for (i = 0; i < count; i++) {
		slide();
		cond_resched();
	}
	return 0;
}

static const struct kernel_param_ops rounds_ops = { .set = rounds };
module_param_cb(rounds, &rounds_ops, NULL, 0200);

MODULE_DESCRIPTION("Very many call sites for profbuf's tests");
MODULE_LICENSE("GPL");
