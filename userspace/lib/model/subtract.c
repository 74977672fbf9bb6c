// SPDX-License-Identifier: GPL-2.0
/*
 * Subtraction for each type of record that firmware sends as cumulative. A value never
 * falls on the target, but for the compiler's own counters when they race. Here none is negative.
 */
#include <stdlib.h>
#include <string.h>

#include <profbuf/scope.h>

#include "lib/base/alloc.h"
#include "lib/base/limits.h"
#include "lib/model/subtract.h"
#include "lib/model/ticks.h"
#include "lib/model/values.h"

/* The entries of a list are spelled with a letter for each uint: k in its key, c for a count. */
#define MAX_KEY 5
#define MAX_COUNTS 3

struct entry {
	uint64_t key[MAX_KEY];
	uint64_t later[MAX_COUNTS], earlier[MAX_COUNTS];
};

struct list {
	const char *shape;
	struct entry *entries;
	size_t count;
};

/* The two records, read in step. With no earlier one, each read of it gives 0. */
struct pair {
	struct cursor later, earlier;
	struct buffer *out;
};

static uint64_t less(uint64_t later, uint64_t earlier)
{
	return later > earlier ? later - earlier : 0;
}

static void copy_uint(struct pair *pair)
{
	buffer_uint(pair->out, cursor_uint(&pair->later));
	cursor_uint(&pair->earlier);
}

static void copy_string(struct pair *pair)
{
	struct span text = cursor_string(&pair->later);

	buffer_uint(pair->out, text.size);
	if (text.size)
		buffer_add(pair->out, text.data, text.size);
	cursor_string(&pair->earlier);
}

static void subtract_uint(struct pair *pair)
{
	buffer_uint(pair->out, less(cursor_uint(&pair->later), cursor_uint(&pair->earlier)));
}

/* A list runs to the end of the record, or if its entries begin with a count, to a count of 0. */
static void read_list(struct list *list, struct cursor *cursor, bool later)
{
	bool ends_at_zero = *list->shape == 'c';
	size_t first = list->count;

	while (cursor->left || (ends_at_zero && !cursor->bad)) {
		struct entry entry = {};
		uint64_t *key = entry.key, *count = later ? entry.later : entry.earlier;

		for (const char *field = list->shape; *field; field++) {
			uint64_t value = cursor_uint(cursor);

			if (ends_at_zero && field == list->shape && !value)
				return;
			*(*field == 'k' ? key++ : count++) = value;
		}
		if (cursor_require(cursor, list->count - first < MAX_CUMULATIVE_ENTRIES))
			*append(list->entries, list->count) = entry;
	}
}

static int by_key(const void *a, const void *b)
{
	const struct entry *x = a, *y = b;

	for (int i = 0; i < MAX_KEY; i++)
		if (x->key[i] != y->key[i])
			return compare_numbers(x->key[i], y->key[i]);
	return 0;
}

static void put_entry(struct buffer *out, const char *shape, const struct entry *entry)
{
	uint64_t counts[MAX_COUNTS], any = 0;
	const uint64_t *key = entry->key, *count = counts;

	for (int i = 0; i < MAX_COUNTS; i++) {
		counts[i] = less(entry->later[i], entry->earlier[i]);
		any |= counts[i];
	}
	for (; any && *shape; shape++)
		buffer_uint(out, *shape == 'k' ? *key++ : *count++);
}

/* One key may have several entries, of which the earlier record lacks some. */
static void subtract_list(struct pair *pair, const char *shape)
{
	struct list list = { .shape = shape };
	struct entry sum = {};

	read_list(&list, &pair->later, true);
	read_list(&list, &pair->earlier, false);
	sort_array(list.entries, list.count, by_key);
	for (size_t i = 0; i < list.count; i++) {
		const struct entry *entry = &list.entries[i];

		memcpy(sum.key, entry->key, sizeof(sum.key));
		for (int j = 0; j < MAX_COUNTS; j++) {
			sum.later[j] = add_counts(sum.later[j], entry->later[j]);
			sum.earlier[j] = add_counts(sum.earlier[j], entry->earlier[j]);
		}
		if (i + 1 < list.count && !by_key(entry, entry + 1))
			continue;
		put_entry(pair->out, shape, &sum);
		sum = (struct entry){};
	}
	free(list.entries);
}

static void subtract_scope(struct pair *pair, bool totals)
{
	struct cursor tail;

	copy_uint(pair); /* rate */
	copy_uint(pair); /* cost */
	copy_string(pair); /* name */
	copy_string(pair); /* file */
	copy_uint(pair); /* line */
	subtract_uint(pair); /* total */

	/* The recording's extremes follow the interval's, and the buckets. */
	tail = pair->later;
	for (int i = 0; totals && i < 2 + PROFBUF_BUCKETS; i++)
		cursor_uint(&tail);
	for (int i = 0; i < 2; i++) {
		buffer_uint(pair->out, cursor_uint(&tail));
		cursor_uint(&pair->later);
		cursor_uint(&pair->earlier);
	}
	cursor_require(&pair->later, !tail.bad);
	for (int i = 0; i < PROFBUF_BUCKETS; i++)
		subtract_uint(pair);
}

static void subtract_values(struct pair *pair, const struct layout *layout)
{
	struct cursor functions = layout->functions;
	struct layout_function function;

	while (!pair->later.bad && layout_next(layout, &functions, &function)) {
		for (uint32_t k = 0; k < layout->kind_count; k++) {
			uint32_t left = value_entries(layout->kinds[k], function.counters[k]);

			for (; left && !pair->later.bad; left--) {
				if (layout->kinds[k].rule == PROFBUF_RULE_LEAST) {
					copy_uint(pair);
					continue;
				}
				subtract_uint(pair); /* others */
				subtract_list(pair, "ck");
				buffer_uint(pair->out, 0);
			}
		}
	}
	cursor_require(&pair->later, !pair->later.left);
}

static uint64_t subtract_counter(struct subtraction *job, uint64_t later, uint64_t earlier)
{
	if (job->layout->width == 1)
		return job->totals ? later && !earlier : later & 1;
	/* A fall is made up for by the next rise, so the totals let it wrap. */
	if (job->layout->width != sizeof(uint32_t))
		return job->totals ? later - earlier : less(later, earlier);
	if (later < PROFBUF_SATURATED)
		return less(later, earlier);

	job->saturated |= later > PROFBUF_SATURATED || job->totals;
	return less(PROFBUF_SATURATED, earlier) + (later > PROFBUF_SATURATED && !job->totals);
}

/* The plugin's bit sets are followed by those of the earlier intervals. */
static size_t earlier_words(const struct record *record, const struct layout *layout)
{
	struct cursor functions = layout->functions;
	struct layout_function all;

	if (!record_is_cumulative(record) || !layout_is_direct(layout) ||
	    layout->entry_count != 1 || layout->kind_count != 2 ||
	    !layout_next(layout, &functions, &all))
		return 0;
	return all.counters[1];
}

static uint64_t *read_counts(const struct record *record, const struct layout *layout)
{
	return counts_read(record, layout->value_count + earlier_words(record, layout));
}

static void subtract_counters(struct subtraction *job, uint64_t *later, const uint64_t *earlier)
{
	const struct layout *layout = job->layout;
	size_t words = job->totals ? earlier_words(job->later, layout) : 0, at = 0;
	struct cursor functions = layout->functions;
	struct layout_function function;

	while (layout_next(layout, &functions, &function)) {
		for (uint32_t k = 0; k < layout->kind_count; k++) {
			size_t count = kind_in_counts(layout->kinds[k]) ? function.counters[k] : 0;

			for (; count; count--, at++) {
				if (layout->kinds[k].rule == PROFBUF_RULE_SUM)
					later[at] = subtract_counter(job, later[at],
								     earlier ? earlier[at] : 0);
				else if (words)
					later[at] |= later[at + words];
			}
		}
	}
	counts_write(&job->payload, later, layout->value_count);
}

static bool subtract_counts(struct subtraction *job)
{
	uint64_t *later = read_counts(job->later, job->layout);
	uint64_t *earlier = later && job->earlier ? read_counts(job->earlier, job->layout) : NULL;
	bool good = later && (earlier || !job->earlier);

	if (good)
		subtract_counters(job, later, earlier);
	free(later);
	free(earlier);
	return good;
}

/* Each subtraction walks the layout, so a small record must not be able to name a huge one. */
static bool has_layout(const struct subtraction *job)
{
	return job->layout &&
	       job->layout->entry_count <=
		       allowed_function_visits(job->later->payload.size + PROFBUF_TRAILER_SIZE);
}

bool subtract(struct subtraction *job)
{
	struct pair pair = { .later = record_cursor(job->later), .out = &job->payload };

	if (job->earlier)
		pair.earlier = record_cursor(job->earlier);
	switch (record_plain_type(job->later)) {
	case PROFBUF_RECORD_COUNTS:
		copy_string(&pair); /* path */
		return has_layout(job) && subtract_counts(job);
	case PROFBUF_RECORD_VALUES:
		if (!has_layout(job))
			return false;
		subtract_values(&pair, job->layout);
		break;
	case PROFBUF_RECORD_SCOPE:
		subtract_scope(&pair, job->totals);
		break;
	case PROFBUF_RECORD_ARCS:
		subtract_list(&pair, "kkkkkc");
		break;
	case PROFBUF_RECORD_TIMES:
		copy_uint(&pair); /* rate */
		copy_uint(&pair); /* cost */
		subtract_list(&pair, "kkkkkccc");
		break;
	case PROFBUF_RECORD_SAMPLES:
		copy_uint(&pair); /* rate */
		subtract_list(&pair, "kkc");
		break;
	case PROFBUF_RECORD_LOSSES:
		subtract_list(&pair, "kck");
		break;
	default:
		return false;
	}
	return !pair.later.bad && !(job->earlier && pair.earlier.bad);
}
