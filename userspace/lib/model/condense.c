// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/model/condense.h"
#include "lib/model/values.h"
#include "lib/model/whole.h"

/* COUNTS and VALUES, both whole and as read; HELD; and LAYOUT */
#define MAX_SUMS 6

struct object_sums {
	struct record records[MAX_SUMS];
	size_t count;
};

/* Takes over @payload. */
static const struct record *keep(struct object_sums *sums, uint32_t type, struct buffer *payload)
{
	struct record *record = &sums->records[sums->count++];

	record->key.type = type;
	record->payload.size = payload->size;
	record->payload.data = must(realloc(payload->data, payload->size + 1));
	return record;
}

static const struct record *sum_counts(struct object_sums *sums, const struct object *object)
{
	uint64_t *values = object_values(object);
	struct buffer payload = {};

	if (!values)
		return NULL;
	buffer_uint(&payload, 0); /* no path */
	counts_write(&payload, values, object->layout.value_count);
	free(values);
	return keep(sums, PROFBUF_RECORD_COUNTS, &payload);
}

/* No list is cut here, because a later recording may make any value the commonest. */
static void put_entry(struct buffer *payload, struct kind kind, struct value_entry entry)
{
	for (size_t i = 0; i < entry.length; i++)
		entry.total -= entry.list[i].count;
	buffer_uint(payload, entry.total);
	for (size_t i = 0; i < entry.length && entry.list[i].count; i++) {
		buffer_uint(payload, entry.list[i].count);
		buffer_uint(payload, entry.list[i].value);
	}
	if (kind.rule == PROFBUF_RULE_TOPN)
		buffer_uint(payload, 0);
	free(entry.list);
}

static const struct record *sum_values(struct object_sums *sums, const struct object *object)
{
	const struct layout *layout = &object->layout;
	struct cursor cursor = layout->functions;
	struct layout_function function;
	struct value_reader reader;
	struct buffer payload = {};

	value_reader_init(&reader, object->counts, object->count_records);
	if (!reader.count)
		return NULL;
	while (layout_next(layout, &cursor, &function)) {
		for (uint32_t k = 0; k < layout->kind_count; k++) {
			struct kind kind = layout->kinds[k];

			for (uint32_t i = value_entries(kind, function.counters[k]); i; i--)
				put_entry(&payload, kind, value_reader_next(&reader, kind));
		}
	}
	value_reader_free(&reader);
	return keep(sums, PROFBUF_RECORD_VALUES, &payload);
}

static const struct record *sum_held(struct object_sums *sums, const struct object *object)
{
	struct buffer payload = {};
	bool *held;

	if (!object->doubted)
		return NULL;
	held = whole_held(object);
	buffer_uint(&payload, 0); /* the flags have gone into @object */
	for (size_t i = 0; i < object->layout.entry_count; i++)
		if (held[i])
			buffer_uint(&payload, i);
	free(held);
	return keep(sums, PROFBUF_RECORD_HELD, &payload);
}

/* The path, the shape and the functions all lie in one record, which ends with the last two. */
static void copy_layout(struct object_sums *sums, struct layout *layout)
{
	const uint8_t *old = layout->path.data, *copy;
	struct buffer payload = {};

	buffer_add(&payload, old, layout->shape.data + layout->shape.size - old);
	copy = keep(sums, PROFBUF_RECORD_LAYOUT, &payload)->payload.data;
	layout->path.data = copy;
	layout->shape.data = copy + (layout->shape.data - old);
	layout->functions.at = copy + (layout->functions.at - old);
}

static void relist(const struct record ***list, size_t *count, const struct record *const sums[3])
{
	free(*list);
	*list = NULL;
	*count = 0;
	for (size_t i = 0; i < 3; i++)
		if (sums[i])
			*append(*list, *count) = sums[i];
}

void object_condense(struct object *object)
{
	struct object_sums *sums = xcalloc(1, sizeof(*sums));
	const struct object raw = object_as_read(object);
	const struct record *whole[3] = { sum_counts(sums, object), sum_values(sums, object) };
	const struct record *read[3] = { whole[0], whole[1], sum_held(sums, object) };

	if (object->doubted) {
		read[0] = sum_counts(sums, &raw);
		read[1] = sum_values(sums, &raw);
	}
	relist(&object->counts, &object->count_records, whole);
	relist(&object->read, &object->read_records, read);
	copy_layout(sums, &object->layout);
	object_sums_free(object->sums);
	object->sums = sums;
}

void object_sums_free(struct object_sums *sums)
{
	for (size_t i = 0; sums && i < sums->count; i++)
		free((void *)sums->records[i].payload.data);
	free(sums);
}
