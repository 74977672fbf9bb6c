/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_ANCHOR_H
#define PROFBUF_ANCHOR_H

#include <linux/moduleparam.h>

/* What module/kbuild/anchor.h leaves in each object: its table, or none if it has no code. */
struct profbuf_anchor {
	const void *const *begin;
	const void *const *end;
};

extern const struct kernel_param_ops profbuf_anchor_v1;

#endif
