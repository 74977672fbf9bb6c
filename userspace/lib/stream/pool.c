// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/stream/pool.h"

static int by_bytes(const void *a, const void *b)
{
	return span_compare(*(const struct span *)a, *(const struct span *)b);
}

bool pool_keep(struct pool *pool, struct span *span)
{
	struct span **node = must(tsearch(span, &pool->tree, by_bytes));
	bool is_new = *node == span;

	if (is_new) {
		struct span *copy = xcalloc(1, sizeof(*copy) + span->size);

		if (span->size)
			memcpy(copy + 1, span->data, span->size);
		*copy = (struct span){ (const uint8_t *)(copy + 1), span->size };
		*node = copy;
	}
	*span = **node;
	return is_new;
}

void pool_free(struct pool *pool)
{
	tdestroy(pool->tree, free);
	pool->tree = NULL;
}
