// SPDX-License-Identifier: GPL-2.0
/*
 * The untyped work behind the ARRAY() macros of base.h: growing, searching, and
 * finding or merging equal items.
 */
#include "lib/base/base.h"

/* The capacity is not stored: it is the next power of two. */
void *grow(void *items, size_t count, size_t size)
{
	if (count & (count - 1))
		return items;
	return must(reallocarray(items, count ? 2 * count : 1, size));
}

void *search(const void *key, const void *items, size_t count, size_t size, compare_fn *compare)
{
	return count ? bsearch(key, items, count, size, compare) : NULL;
}

/* The number of items that are less than @key or, with @or_equal, not greater. */
static size_t count_before(const void *key, const char *items, size_t count, size_t size,
			   compare_fn *compare, bool or_equal)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (compare(items + middle * size, key) < or_equal)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

void *equal_range(const void *key, void *items, size_t count, size_t size, compare_fn *compare,
		  size_t *found)
{
	size_t first = count_before(key, items, count, size, compare, false);

	*found = count_before(key, items, count, size, compare, true) - first;
	return *found ? (char *)items + first * size : NULL;
}

size_t merge_equal(void *items, size_t count, size_t size, compare_fn *compare,
		   void (*merge)(void *kept, void *other))
{
	char *first = items, *kept = items;

	if (!count)
		return 0;
	qsort(items, count, size, compare);
	for (char *item = first + size; item < first + count * size; item += size) {
		if (compare(kept, item)) {
			kept += size;
			memmove(kept, item, size);
		} else if (merge) {
			merge(kept, item);
		}
	}
	return (kept - first) / size + 1;
}

/* Returns NULL once @first has reached @end. */
void *run_end(const void *first, const void *end, size_t size, compare_fn *compare)
{
	const char *item = first;

	if (first == end)
		return NULL;
	do
		item += size;
	while (item != end && !compare(first, item));
	return (void *)item;
}
