/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_SITES_H
#define PROFBUF_SITES_H

#include <linux/rbtree.h>

#include "encoder.h"
#include "tables.h"

/* Distinct arcs and sample addresses in all images: 96 MiB at most. */
#define PROFBUF_MAX_SITES (1 << 20)

/**
 * struct profbuf_sites - an image's arcs and samples, and its functions' names
 * @counts: arcs and then samples, each in order of address
 * @symbols: functions that some site lies in, in order of address
 * @nr_arcs: in @counts
 * @samples: the sum of all samples
 */
struct profbuf_sites {
	struct rb_root counts;
	struct rb_root symbols;
	u64 nr_arcs;
	u64 samples;
};

void profbuf_sites_add(enum profbuf_source source, const struct profbuf_slot *slot);
void profbuf_sites_mark(struct profbuf_sites *sites);
void profbuf_sites_clear(struct profbuf_sites *sites);

/* With @interval 0 the totals, and otherwise what was added since the last mark. */
void profbuf_sites_put(struct profbuf_encoder *enc, const struct profbuf_sites *sites, u32 image,
		       u32 interval);

#endif
