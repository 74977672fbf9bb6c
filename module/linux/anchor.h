/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_ANCHOR_H
#define PROFBUF_ANCHOR_H

#include <linux/percpu.h>
#include <linux/types.h>

#include <profbuf/scope.h>

struct profbuf_call_target;
struct profbuf_load;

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
	const struct profbuf_site *sites;
	const struct profbuf_site *sites_end;
	unsigned long timed; /* it was built with -finstrument-functions */
	const struct profbuf_call_target *targets, *targets_end; /* NULL but in a training build */
};

extern const struct kernel_param_ops profbuf_anchor_v1;

const struct profbuf_anchor *profbuf_anchor_next(const struct profbuf_load *load, size_t *index);

#define for_each_anchor(anchor, load) \
	for (size_t index_ = 0; ((anchor) = profbuf_anchor_next(load, &index_));)

#endif
