// SPDX-License-Identifier: GPL-2.0
#include "lib/stream/record.h"

int key_compare(const struct key *a, const struct key *b)
{
	if (a->recording != b->recording)
		return compare_numbers(a->recording, b->recording);
	if (a->interval != b->interval)
		return compare_numbers(a->interval, b->interval);
	if (a->type != b->type)
		return compare_numbers(a->type, b->type);
	if (a->image != b->image)
		return compare_numbers(a->image, b->image);
	return compare_numbers(a->part, b->part);
}

bool record_is_known(const struct record *record)
{
	uint32_t type = record_plain_type(record);

	if (!record_is_cumulative(record))
		return type >= PROFBUF_RECORD_SEAL && type <= PROFBUF_RECORD_HELD;
	return record->key.interval && type >= PROFBUF_RECORD_COUNTS &&
	       type <= PROFBUF_RECORD_TIMES && type != PROFBUF_RECORD_SYMBOLS;
}

bool seal_parse(const struct record *record, struct seal *seal)
{
	struct cursor cursor = record_cursor(record);

	seal->flags = cursor_uint(&cursor);
	seal->records = cursor_uint(&cursor);
	seal->digest = cursor_u32(&cursor);
	seal->time = cursor_uint(&cursor);
	seal->first = cursor_uint32(&cursor);
	seal->last = cursor_uint32(&cursor);
	seal->label = cursor_string(&cursor);
	return !cursor.bad;
}

bool target_parse(const struct record *record, struct target *target)
{
	struct cursor cursor = record_cursor(record);

	target->machine = cursor_uint32(&cursor);
	target->word = cursor_uint32(&cursor);
	target->big_endian = cursor_uint(&cursor) & PROFBUF_TARGET_BIG_ENDIAN;
	target->system = cursor_string(&cursor);
	return cursor_require(&cursor, target->word >= 1 && target->word <= 8);
}

bool image_parse(const struct record *record, struct image *image)
{
	struct cursor cursor = record_cursor(record);

	image->name = cursor_string(&cursor);
	image->build_id = cursor_bytes(&cursor);
	image->flags = cursor_uint(&cursor);
	image->time = cursor_uint(&cursor);
	image->loads = cursor_uint(&cursor);
	return cursor_require(&cursor, image->build_id.size <= MAX_STRING);
}

bool layout_can_tear(const struct record *layout)
{
	struct cursor cursor = record_cursor(layout);

	cursor_string(&cursor);
	return cursor_uint(&cursor) != PROFBUF_COMPILER_PLUGIN;
}

bool loss_next(struct cursor *cursor, struct loss *loss)
{
	if (!cursor->left)
		return false;
	loss->cause = cursor_uint(cursor);
	loss->count = cursor_uint(cursor);
	loss->detail = cursor_uint(cursor);
	return !cursor->bad;
}
