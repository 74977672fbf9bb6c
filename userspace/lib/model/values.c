// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/model/values.h"

uint32_t value_entries(struct kind kind, uint32_t counters)
{
	if (kind.rule == PROFBUF_RULE_TOPN)
		return counters / PROFBUF_SITE_COUNTERS;
	return kind.rule == PROFBUF_RULE_LEAST ? counters : 0;
}

/* Returns false at the end of the site's list. */
static bool next_in_list(struct cursor *cursor, struct value_count *item)
{
	item->count = cursor_uint(cursor);
	item->value = item->count ? cursor_uint(cursor) : 0;
	return item->count;
}

bool values_fit(const struct record *record, const struct layout *layout)
{
	struct cursor cursor = record_cursor(record), functions = layout->functions;
	struct layout_function function;
	struct value_count item;

	while (!cursor.bad && layout_next(layout, &functions, &function)) {
		for (uint32_t k = 0; k < layout->kind_count; k++) {
			struct kind kind = layout->kinds[k];
			uint32_t left = value_entries(kind, function.counters[k]);

			for (; left && !cursor.bad; left--) {
				cursor_uint(&cursor);
				while (kind.rule == PROFBUF_RULE_TOPN &&
				       next_in_list(&cursor, &item))
					;
			}
		}
	}
	return !cursor.bad && !cursor.left;
}

void value_reader_init(struct value_reader *reader, const struct record *const *records,
		       size_t count)
{
	*reader = (struct value_reader){};
	for (size_t i = 0; i < count; i++)
		if (records[i]->key.type == PROFBUF_RECORD_VALUES)
			*append(reader->cursors, reader->count) = record_cursor(records[i]);
}

void value_reader_free(struct value_reader *reader)
{
	free(reader->cursors);
}

static int by_value(const void *a, const void *b)
{
	const struct value_count *x = a, *y = b;

	return compare_numbers(x->value, y->value);
}

static int commonest_first(const void *a, const void *b)
{
	const struct value_count *x = a, *y = b;

	return x->count != y->count ? compare_numbers(y->count, x->count) : by_value(a, b);
}

static void add_up(struct value_entry *entry)
{
	struct value_count *list = entry->list;
	size_t kept = 0;

	sort_array(list, entry->length, by_value);
	for (size_t i = 0; i < entry->length; i++) {
		entry->total += list[i].count;
		if (kept && list[kept - 1].value == list[i].value)
			list[kept - 1].count += list[i].count;
		else
			list[kept++] = list[i];
	}
	entry->length = kept;
	sort_array(list, kept, commonest_first);
}

struct value_entry value_reader_next(struct value_reader *reader, struct kind kind)
{
	struct value_entry entry = {};
	struct value_count item;

	for (size_t i = 0; i < reader->count; i++) {
		uint64_t number = cursor_uint(&reader->cursors[i]);

		if (kind.rule == PROFBUF_RULE_TOPN) {
			entry.total += number;
			while (next_in_list(&reader->cursors[i], &item))
				*append(entry.list, entry.length) = item;
		} else if (number && (!entry.total || number < entry.total)) {
			entry.total = number;
		}
	}
	add_up(&entry);
	return entry;
}
