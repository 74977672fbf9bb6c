// SPDX-License-Identifier: GPL-2.0
/*
 * Subtracts one cumulative record from a later one of its series, for each type that firmware
 * sends. A value falls only where the compiler's own counters race, and no result is negative.
 */
#include <profbuf/scope.h>

#include "lib/select/select.h"

/* A list's shape has a letter for each uint of an entry: k if it is in the key, c for a count. */
#define MAX_KEY 5
#define MAX_COUNTS 3

struct entry {
	uint64_t key[MAX_KEY];
	uint64_t later[MAX_COUNTS], earlier[MAX_COUNTS];
};

NAMED_ARRAY(entries, struct entry);

/* The two records, read in step. With no earlier one, each read of it gives 0. */
struct pair {
	struct cursor later, earlier;
	struct buffer *out;
};

static void copy_uint(struct pair *pair)
{
	buffer_uint(pair->out, cursor_uint(&pair->later));
	cursor_uint(&pair->earlier);
}

static void copy_string(struct pair *pair)
{
	buffer_bytes(pair->out, cursor_string(&pair->later));
	cursor_string(&pair->earlier);
}

static void subtract_uint(struct pair *pair)
{
	buffer_uint(pair->out,
		    sub_saturating(cursor_uint(&pair->later), cursor_uint(&pair->earlier)));
}

/* A list runs to the end of the record, or if its entries begin with a count, to a count of 0. */
static void read_list(struct entries *entries, const char *shape, struct cursor *cursor, bool later)
{
	bool ends_at_zero = *shape == 'c';
	size_t first = entries->count;

	while (cursor->left || (ends_at_zero && !cursor->bad)) {
		struct entry entry = {};
		uint64_t *key = entry.key, *count = later ? entry.later : entry.earlier;

		for (const char *field = shape; *field; field++) {
			uint64_t value = cursor_uint(cursor);

			if (ends_at_zero && field == shape && !value)
				return;
			*(*field == 'k' ? key++ : count++) = value;
		}
		if (cursor_require(cursor, entries->count - first < MAX_CUMULATIVE_ENTRIES))
			*append(*entries) = entry;
	}
}

static int by_key(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	for (int i = 0; i < MAX_KEY; i++)
		if (a->key[i] != b->key[i])
			return cmp_int(a->key[i], b->key[i]);
	return 0;
}

static void add_entry(void *kept, void *other)
{
	struct entry *sum = kept, *entry = other;

	for (int i = 0; i < MAX_COUNTS; i++) {
		sum->later[i] = add_saturating(sum->later[i], entry->later[i]);
		sum->earlier[i] = add_saturating(sum->earlier[i], entry->earlier[i]);
	}
}

static void put_entry(struct buffer *out, const char *shape, const struct entry *entry)
{
	uint64_t counts[MAX_COUNTS], any = 0;
	const uint64_t *key = entry->key, *count = counts;

	for (int i = 0; i < MAX_COUNTS; i++) {
		counts[i] = sub_saturating(entry->later[i], entry->earlier[i]);
		any |= counts[i];
	}
	for (; any && *shape; shape++)
		buffer_uint(out, *shape == 'k' ? *key++ : *count++);
}

/* One key may have several entries, of which the earlier record lacks some. */
static void subtract_list(struct pair *pair, const char *shape)
{
	AUTO_FREE struct entries entries = {};

	read_list(&entries, shape, &pair->later, true);
	read_list(&entries, shape, &pair->earlier, false);
	array_merge(entries, by_key, add_entry);
	for_each(entry, entries)
		put_entry(pair->out, shape, entry);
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

	/* The recording's minimum and maximum follow the interval's, and the buckets. */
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

static void subtract_task(struct pair *pair)
{
	copy_uint(pair); /* rate */
	copy_string(pair); /* name */
	copy_uint(pair); /* handle */
	subtract_uint(pair); /* switches */
	subtract_uint(pair); /* ticks */
	subtract_uint(pair); /* samples */
}

static void subtract_values(struct pair *pair, const struct layout *layout)
{
	for_each_counter_run(run, layout) {
		for (uint32_t left = value_entries(&run); left && !pair->later.bad; left--) {
			if (run.kind.rule == PROFBUF_RULE_LEAST) {
				copy_uint(pair);
				continue;
			}
			subtract_uint(pair); /* the events that are in no entry of the list */
			subtract_list(pair, "ck");
			buffer_uint(pair->out, 0);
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
		return job->totals ? later - earlier : sub_saturating(later, earlier);
	if (later < PROFBUF_SATURATED)
		return sub_saturating(later, earlier);

	job->saturated |= later > PROFBUF_SATURATED || job->totals;
	return sub_saturating(PROFBUF_SATURATED, earlier) +
	       (later > PROFBUF_SATURATED && !job->totals);
}

/* The plugin's bit sets are followed by those of the earlier intervals. */
static size_t earlier_words(const struct record *record, const struct layout *layout)
{
	return record_is_cumulative(record) ? layout->bit_words : 0;
}

static uint64_t *read_counts(const struct record *record, const struct layout *layout)
{
	size_t count = layout->value_count + earlier_words(record, layout);

	return counts_fit(record, count) ? counts_read(record, count) : NULL;
}

static bool subtract_counts(struct subtraction *job)
{
	const struct layout *layout = job->layout;
	size_t words = job->totals ? earlier_words(job->later, layout) : 0;
	AUTO_FREE uint64_t *later = read_counts(job->later, layout);
	AUTO_FREE uint64_t *earlier =
		later && job->earlier ? read_counts(job->earlier, layout) : NULL;

	if (!later || (job->earlier && !earlier))
		return false;
	for_each_counter_run(run, layout) {
		for (uint32_t i = run.first; i < run.end; i++) {
			if (run.kind.rule == PROFBUF_RULE_SUM)
				later[i] =
					subtract_counter(job, later[i], earlier ? earlier[i] : 0);
			else
				later[i] |= later[i + words];
		}
	}
	counts_write(&job->payload, later, layout->value_count);
	return true;
}

/* Each subtraction walks the layout, so a small record must not be able to name a huge one. */
static bool has_layout(const struct subtraction *job)
{
	uint64_t bytes = job->later->payload.size + PROFBUF_TRAILER_SIZE;

	return job->layout && job->layout->entry_count <= allowed_function_visits(bytes);
}

bool subtract(struct subtraction *job)
{
	struct pair pair = { .later = cursor_of(job->later->payload), .out = &job->payload };

	if (job->earlier)
		pair.earlier = cursor_of(job->earlier->payload);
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
	case PROFBUF_RECORD_STACKS:
		copy_uint(&pair); /* measure */
		copy_uint(&pair); /* rate */
		subtract_stacks(pair.out, &pair.later, &pair.earlier);
		break;
	case PROFBUF_RECORD_LATENCY:
		copy_uint(&pair); /* method */
		copy_uint(&pair); /* flags */
		copy_uint(&pair); /* cost */
		subtract_latency(pair.out, &pair.later, &pair.earlier);
		break;
	case PROFBUF_RECORD_TASKS:
		subtract_task(&pair);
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
	case PROFBUF_RECORD_SAMPLE_RATE:
		/* An interval may be too short to measure, so it gets the whole recording's gaps. */
		buffer_add(&job->payload, job->later->payload.data, job->later->payload.size);
		break;
	case PROFBUF_RECORD_LOSSES:
		subtract_list(&pair, "kck");
		break;
	default:
		return false;
	}
	return !pair.later.bad && !(job->earlier && pair.earlier.bad);
}
