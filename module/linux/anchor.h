/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_ANCHOR_H
#define PROFBUF_ANCHOR_H

#include <linux/moduleparam.h>

/* An object's per-CPU counters, from the plugin. There is a pointer for each chunk. */
struct profbuf_block {
	const u64 *counters;
	size_t count;
	u64 __percpu **pointers;
};

/* What module/kbuild/anchor.h leaves in each object: its table, or none if it has no code. */
struct profbuf_anchor {
	const void *const *begin;
	const void *const *end;
	const struct profbuf_block *block; /* NULL unless it was built with the plugin */
};

extern const struct kernel_param_ops profbuf_anchor_v1;

/* NULL for a real parameter. */
static inline const struct profbuf_anchor *profbuf_anchor_of(const struct kernel_param *param)
{
	return param->ops == &profbuf_anchor_v1 ? param->arg : NULL;
}

#endif
