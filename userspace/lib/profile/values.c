// SPDX-License-Identifier: GPL-2.0
/*
 * Reads and combines VALUES records, which hold what a profile-guided build learns beside its
 * counters: the commonest values at each site, and the order of functions' first calls.
 */
#include "lib/profile/coverage.h"

/* Returns false at the end of the site's list. */
static bool next_in_list(struct cursor *cursor, struct value_count *item)
{
	item->count = cursor_uint(cursor);
	item->value = item->count ? cursor_uint(cursor) : 0;
	return item->count;
}

bool values_fit(const struct record *record, const struct layout *layout)
{
	struct cursor cursor = cursor_of(record->payload);
	struct value_count item;

	for_each_counter_run(run, layout) {
		for (uint32_t left = value_entries(&run); left && !cursor.bad; left--) {
			cursor_uint(&cursor);
			while (run.kind.rule == PROFBUF_RULE_TOPN && next_in_list(&cursor, &item))
				;
		}
	}
	return !cursor.bad && !cursor.left;
}

struct value_reader value_reader_init(struct records records)
{
	struct value_reader reader = {};

	for_each_value(record, records)
		if (record->key.type == PROFBUF_RECORD_VALUES)
			*append(reader) = cursor_of(record->payload);
	return reader;
}

static int by_value(const void *left, const void *right)
{
	const struct value_count *a = left, *b = right;

	return cmp_int(a->value, b->value);
}

static int commonest_first(const void *left, const void *right)
{
	const struct value_count *a = left, *b = right;

	return cmp_int(b->count, a->count) ?: by_value(a, b);
}

static void add_count(void *kept, void *other)
{
	((struct value_count *)kept)->count += ((struct value_count *)other)->count;
}

struct value_entry value_reader_next(struct value_reader reader, struct kind kind)
{
	struct value_entry entry = {};
	struct value_count item;

	for_each(cursor, reader) {
		uint64_t number = cursor_uint(cursor);

		if (kind.rule == PROFBUF_RULE_TOPN) {
			entry.total += number;
			while (next_in_list(cursor, &item)) {
				*append(entry.list) = item;
				entry.total += item.count;
			}
		} else if (number && (!entry.total || number < entry.total)) {
			entry.total = number;
		}
	}
	array_merge(entry.list, by_value, add_count);
	array_sort(entry.list, commonest_first);
	return entry;
}
