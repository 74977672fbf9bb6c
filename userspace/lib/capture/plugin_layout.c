// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the layout of an object that profbuf's plugin instrumented. The target has only the
 * pieces of its counters that were linked, and may leave their list to the ELF file.
 */
#include "lib/capture/record.h"

static void count_values(struct layout *layout)
{
	layout->counter_count = layout->edge_counters + layout->bit_words;
	layout->value_count = layout->counter_count;
}

static bool read_shape(struct cursor *cursor, struct layout *layout)
{
	layout->width = cursor_uint32(cursor);
	layout->bit_words = cursor_uint32(cursor);
	return cursor_require(cursor, layout->bit_words <= PROFBUF_MAX_COUNTERS &&
					      layout->edge_counters <=
						      PROFBUF_MAX_COUNTERS - layout->bit_words);
}

static bool next_piece(struct cursor *cursor, struct counter_piece *piece)
{
	struct cursor ahead = *cursor;

	piece->first = cursor_uint32(&ahead);
	piece->count = cursor_uint32(&ahead);
	/* In an ELF file, the next object begins with an empty piece. */
	if (!piece->count)
		return false;
	*cursor = ahead;
	return true;
}

/* Reads from the width on. Returns false unless the pieces are in order, and are what was linked. */
static bool read_fields(struct cursor *cursor, struct layout *layout)
{
	const uint8_t *start = cursor->at;
	struct counter_piece piece;
	uint64_t linked = 0, end = 0;

	read_shape(cursor, layout);
	layout->version = cursor_u32(cursor);
	layout->stamp = cursor_u32(cursor);
	layout->function_count = cursor_uint32(cursor);
	layout->compiled_counters = cursor_uint32(cursor);
	if (!cursor_require(cursor,
			    layout->compiled_counters <= PROFBUF_MAX_COUNTERS - layout->bit_words))
		return false;
	layout->shape = (struct span){ start, cursor->at - start };

	for (start = cursor->at; next_piece(cursor, &piece) && piece.first >= end;) {
		end = (uint64_t)piece.first + piece.count;
		linked += piece.count;
	}
	layout->pieces = (struct span){ start, cursor->at - start };
	return !piece.count && end <= layout->compiled_counters && linked == layout->edge_counters;
}

bool plugin_layout_parse(struct cursor *cursor, struct layout *layout)
{
	bool good;

	layout->kind_count = 2;
	layout->kinds[0] = (struct kind){ PROFBUF_GCC_ARCS, PROFBUF_RULE_SUM };
	layout->kinds[1] = (struct kind){ PROFBUF_GCC_CONDITIONS, PROFBUF_RULE_OR };
	layout->entry_count = 1;
	layout->edge_counters = cursor_uint32(cursor);
	if (layout->path.size) {
		good = read_fields(cursor, layout) && !cursor->left;
	} else {
		read_shape(cursor, layout);
		layout->elf_key = cursor_take(cursor, sizeof(uint32_t));
		good = !cursor->bad;
	}
	count_values(layout);
	return good;
}

bool layout_complete(struct layout *layout, const struct elf_file *elf)
{
	struct layout whole = *layout;
	uint8_t head[2 + sizeof(uint32_t)] = {};
	struct span tables = elf->own_tables;
	const uint8_t *found;
	struct cursor cursor;

	memcpy(head + 2, layout->elf_key.data, sizeof(uint32_t));
	found = tables.size ? memmem(tables.data, tables.size, head, sizeof(head)) : NULL;
	if (!found)
		return false;
	cursor = cursor_of((struct span){ found, tables.data + tables.size - found });
	cursor_take(&cursor, sizeof(head));
	whole.path = cursor_string(&cursor);
	whole.elf_key = (struct span){};
	if (!read_fields(&cursor, &whole) || !whole.path.size || whole.width != layout->width ||
	    whole.bit_words != layout->bit_words)
		return false;
	*layout = whole;
	return true;
}

void plugin_layout_write(struct buffer *payload, const struct layout *layout)
{
	buffer_bytes(payload, layout->path);
	buffer_uint(payload, PROFBUF_COMPILER_PLUGIN);
	buffer_uint(payload, layout->edge_counters);
	buffer_add(payload, layout->shape.data, layout->shape.size);
	buffer_add(payload, layout->pieces.data, layout->pieces.size);
}

uint64_t *layout_spread(const struct layout *layout, const uint64_t *values)
{
	uint64_t *all = xcalloc(layout->compiled_counters + layout->bit_words, sizeof(*all));
	struct cursor cursor = cursor_of(layout->pieces);

	for (struct counter_piece piece; next_piece(&cursor, &piece); values += piece.count)
		memcpy(all + piece.first, values, piece.count * sizeof(*all));
	memcpy(all + layout->compiled_counters, values, layout->bit_words * sizeof(*all));
	return all;
}

bool *layout_fill_gaps(struct layout *layout)
{
	bool *linked = xcalloc(layout->compiled_counters, sizeof(*linked));
	struct cursor cursor = cursor_of(layout->pieces);

	for (struct counter_piece piece; next_piece(&cursor, &piece);)
		memset(linked + piece.first, true, piece.count);
	layout->pieces = (struct span){};
	layout->edge_counters = layout->compiled_counters;
	count_values(layout);
	return linked;
}
