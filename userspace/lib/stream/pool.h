/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One lasting copy of each distinct string, for names that must outlive their records.
 */
#ifndef PROFBUF_POOL_H
#define PROFBUF_POOL_H

#include "lib/stream/cursor.h"

/* Starts as all zeros. */
struct pool {
	void *tree;
};

/* Points @span at the pool's copy. Returns whether that is new. */
bool pool_keep(struct pool *pool, struct span *span);

void pool_free(struct pool *pool);

#endif
