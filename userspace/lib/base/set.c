// SPDX-License-Identifier: GPL-2.0
/*
 * A set of byte strings, on the C library's search tree. It removes repeats, keeps one lasting
 * copy of a name, and numbers its keys so that an array beside it can serve as a map.
 */
#include <search.h>

#include "lib/base/base.h"

static int by_key(const void *left, const void *right)
{
	const struct set_entry *a = left, *b = right;

	return span_compare(a->key, b->key);
}

const struct set_entry *set_intern(struct set *set, struct span key)
{
	struct set_entry wanted = { key, set->count };
	struct set_entry **node = must(tsearch(&wanted, &set->tree, by_key));

	if (*node == &wanted) {
		*node = xcalloc(1, sizeof(wanted) + key.size + 1);
		if (key.size)
			memcpy(*node + 1, key.data, key.size);
		**node = (struct set_entry){ { (uint8_t *)(*node + 1), key.size }, set->count++ };
	}
	return *node;
}

bool set_add(struct set *set, struct span key)
{
	size_t before = set->count;

	return set_intern(set, key)->index == before;
}

bool set_has(const struct set *set, struct span key)
{
	return tfind(&(struct set_entry){ .key = key }, &set->tree, by_key);
}

void set_free(struct set *set)
{
	tdestroy(set->tree, free);
	*set = (struct set){};
}
