// SPDX-License-Identifier: GPL-2.0
/*
 * Orders the keys of records, and parses the payloads that have only fixed fields.
 * Documentation/format.md specifies each of them.
 */
#include "lib/capture/record.h"

int key_compare(const struct key *a, const struct key *b)
{
	if (a->recording != b->recording)
		return cmp_int(a->recording, b->recording);
	if (a->interval != b->interval)
		return cmp_int(a->interval, b->interval);
	if (a->type != b->type)
		return cmp_int(a->type, b->type);
	return cmp_int(a->image, b->image) ?: cmp_int(a->part, b->part);
}

bool record_is_known(const struct record *record)
{
	uint32_t type = record_plain_type(record);

	if (type == PROFBUF_RECORD_STACKS)
		return !record_is_cumulative(record) || record->key.interval;
	if (type == PROFBUF_RECORD_LATENCY)
		return !record_is_cumulative(record);
	if (type == PROFBUF_RECORD_TASKS || type == PROFBUF_RECORD_SAMPLE_RATE)
		return record->key.interval;
	if (!record_is_cumulative(record))
		return type >= PROFBUF_RECORD_SEAL && type <= PROFBUF_RECORD_HOOKS;
	return record->key.interval && type >= PROFBUF_RECORD_COUNTS &&
	       type <= PROFBUF_RECORD_TIMES && type != PROFBUF_RECORD_SYMBOLS;
}

bool seal_parse(const struct record *record, struct seal *seal)
{
	struct cursor cursor = cursor_of(record->payload);

	if (record->key.type != PROFBUF_RECORD_SEAL)
		return false;
	seal->flags = cursor_uint(&cursor);
	seal->records = cursor_uint(&cursor);
	seal->digest = cursor_u32(&cursor);
	seal->time = cursor_uint(&cursor);
	seal->first = cursor_uint32(&cursor);
	seal->last = cursor_uint32(&cursor);
	seal->label = cursor_string(&cursor);
	return !cursor.bad;
}

bool target_parse(const struct record *record, struct target *target, struct span *system)
{
	struct cursor cursor = cursor_of(record->payload);

	if (record->key.type != PROFBUF_RECORD_TARGET)
		return false;
	target->machine = cursor_uint32(&cursor);
	target->word = cursor_uint32(&cursor);
	target->big_endian = cursor_uint(&cursor) & PROFBUF_TARGET_BIG_ENDIAN;
	*system = cursor_string(&cursor);
	return cursor_require(&cursor, target->word >= 1 && target->word <= 8);
}

bool image_parse(const struct record *record, struct image *image)
{
	struct cursor cursor = cursor_of(record->payload);

	if (record->key.type != PROFBUF_RECORD_IMAGE)
		return false;
	image->name = cursor_string(&cursor);
	image->build_id = cursor_bytes(&cursor);
	image->flags = cursor_uint(&cursor);
	image->time = cursor_uint(&cursor);
	image->loads = cursor_uint(&cursor);
	return cursor_require(&cursor, image->build_id.size <= MAX_STRING);
}

struct clock clock_parse(struct cursor *cursor)
{
	struct clock clock = { .rate = cursor_uint(cursor) };

	if (!cursor_require(cursor, clock.rate))
		clock.rate = 1;
	clock.cost = (double)clock_nanoseconds(&clock, cursor_uint(cursor)) / PROFBUF_COST_CALLS;
	return clock;
}

uint64_t clock_nanoseconds(const struct clock *clock, uint64_t ticks)
{
	long double nanoseconds = (long double)ticks * 1e9L / (long double)clock->rate + 0.5L;

	return nanoseconds < 0x1p64L ? (uint64_t)nanoseconds : UINT64_MAX;
}
