// SPDX-License-Identifier: GPL-2.0
/*
 * Adds up an object's records before their batch is freed. The sums are kept as records of
 * their own, because in that form a counter takes a byte or less, and not eight.
 */
#include "lib/profile/coverage.h"

/* COUNTS and VALUES, both proven and latest; HELD; and LAYOUT */
#define MAX_SUMS 6

struct object_sums {
	struct record records[MAX_SUMS];
	size_t count;
};

static const struct record *keep(struct object_sums *sums, uint32_t type, struct span payload)
{
	struct record *record = &sums->records[sums->count++];

	record->key.type = type;
	record->payload = (struct span){ xmemdup(payload.data, payload.size), payload.size };
	return record;
}

/* No list is cut here, because a later recording may make any value the commonest. */
static void put_entry(struct buffer *payload, struct kind kind, struct value_entry entry)
{
	for_each(item, entry.list)
		entry.total -= item->count;
	buffer_uint(payload, entry.total);
	for_each(item, entry.list) {
		if (!item->count)
			break;
		buffer_uint(payload, item->count);
		buffer_uint(payload, item->value);
	}
	if (kind.rule == PROFBUF_RULE_TOPN)
		buffer_uint(payload, 0);
	free(entry.list.items);
}

/* Gives one COUNTS and one VALUES record that mean the same as @records. */
static struct records sum_records(struct object_sums *sums, const struct object *object,
				  struct records records)
{
	AUTO_FREE uint64_t *values = object_values(object, records);
	AUTO_FREE struct value_reader reader = value_reader_init(records);
	AUTO_FREE struct buffer payload = {};
	struct records result = {};

	if (values) {
		const struct layout *layout = &object->layout;
		AUTO_FREE uint64_t *all =
			layout_has_gaps(layout) ? layout_spread(layout, values) : NULL;

		buffer_uint(&payload, 0); /* no path */
		counts_write(&payload, all ?: values,
			     all ? layout->compiled_counters + layout->bit_words :
				   layout->value_count);
		*append(result) = keep(sums, PROFBUF_RECORD_COUNTS, buffer_span(&payload));
	}
	if (reader.count) {
		payload.size = 0;
		for_each_counter_run(run, &object->layout)
			for (uint32_t left = value_entries(&run); left; left--)
				put_entry(&payload, run.kind, value_reader_next(reader, run.kind));
		*append(result) = keep(sums, PROFBUF_RECORD_VALUES, buffer_span(&payload));
	}
	return result;
}

static const struct record *sum_held(struct object_sums *sums, const struct object *object)
{
	AUTO_FREE bool *held = object_held(object);
	AUTO_FREE struct buffer payload = {};

	buffer_uint(&payload, 0); /* the flags have gone into @object */
	for (size_t i = 0; i < object->layout.entry_count; i++)
		if (held[i])
			buffer_uint(&payload, i);
	return keep(sums, PROFBUF_RECORD_HELD, buffer_span(&payload));
}

/* The path, the shape and the functions all lie in one record, which ends with the last two. */
static void copy_layout(struct object_sums *sums, struct layout *layout)
{
	const uint8_t *old = layout->path.data, *end = layout->shape.data + layout->shape.size;
	const struct record *copy =
		keep(sums, PROFBUF_RECORD_LAYOUT, (struct span){ old, end - old });

	layout->path.data = copy->payload.data;
	layout->shape.data = copy->payload.data + (layout->shape.data - old);
	if (!layout_is_direct(layout))
		layout->functions.data = copy->payload.data + (layout->functions.data - old);
}

void object_add_up(struct object *object)
{
	struct object_sums *sums = xcalloc(1, sizeof(*sums));
	struct records proven = sum_records(sums, object, object->proven), latest = {};

	if (object->doubted) {
		latest = sum_records(sums, object, object->latest);
		*append(latest) = sum_held(sums, object);
	} else {
		for_each_value(record, proven)
			*append(latest) = record;
	}
	if (layout_has_gaps(&object->layout))
		object->linked = layout_fill_gaps(&object->layout);
	copy_layout(sums, &object->layout);
	free(object->proven.items);
	free(object->latest.items);
	object_sums_free(object->sums);
	object->proven = proven;
	object->latest = latest;
	object->sums = sums;
}

void object_sums_free(struct object_sums *sums)
{
	for (size_t i = 0; sums && i < sums->count; i++)
		free((void *)sums->records[i].payload.data);
	free(sums);
}
