// SPDX-License-Identifier: GPL-2.0
/*
 * Reads LAYOUT records, which give the shape of one object's counters, and COUNTS records,
 * which give their values. Both stay encoded, because one byte can stand for 32 counters.
 */
#include "lib/capture/record.h"

/* Beyond this, a kind's tag would leave the range that a .gcda has for counters. */
#define MAX_KIND_INDEX 47

struct tokens {
	struct cursor cursor;
	unsigned int zeros; /* left of the current run */
};

static void read_function(const struct layout *layout, struct counter_run *run)
{
	struct cursor *cursor = &run->cursor;
	uint32_t lead = cursor_uint32(cursor);

	run->present = lead;
	run->id = (struct function_id){};
	memset(run->counts, 0, sizeof(run->counts));
	if (!lead)
		return;
	run->counts[0] = lead - 1;
	run->id.ident = cursor_u32(cursor);
	run->id.line_checksum = cursor_u32(cursor);
	run->id.graph_checksum = cursor_u32(cursor);
	for (uint32_t k = 1; k < layout->kind_count; k++)
		run->counts[k] = cursor_uint32(cursor);
}

bool layout_next_run(const struct layout *layout, struct counter_run *run)
{
	run->entry = run->steps / layout->kind_count;
	run->position = run->steps++ % layout->kind_count;
	if (layout_is_direct(layout)) {
		if (run->entry)
			return false;
		run->present = true;
		run->counts[0] = layout->edge_counters;
		run->counts[1] = layout->bit_words;
	} else if (!run->position) {
		if (!run->cursor.left)
			return false;
		read_function(layout, run);
	}
	run->kind = layout->kinds[run->position];
	run->count = run->counts[run->position];
	run->first = run->end;
	run->end += kind_in_counts(run->kind) ? run->count : 0;
	return true;
}

static bool parse_kinds(struct cursor *cursor, struct layout *layout)
{
	uint64_t count = cursor_uint(cursor);

	if (!cursor_require(cursor, count >= 1 && count <= PROFBUF_MAX_KINDS))
		return false;
	layout->kind_count = count;
	for (uint32_t k = 0; k < count; k++) {
		uint64_t index = cursor_uint(cursor);
		uint64_t rule = cursor_uint(cursor);

		cursor_require(cursor, index <= MAX_KIND_INDEX && rule <= PROFBUF_RULE_TOPN);
		layout->kinds[k] = (struct kind){ index, rule };
	}
	return !cursor->bad;
}

bool layout_parse(const struct record *record, struct layout *layout)
{
	struct cursor cursor = cursor_of(record->payload);

	*layout = (struct layout){ .path = cursor_string(&cursor) };
	layout->shape = (struct span){ cursor.at, cursor.left };
	layout->compiler = cursor_uint32(&cursor);
	if (layout_is_direct(layout))
		return plugin_layout_parse(&cursor, layout);
	layout->version = cursor_u32(&cursor);
	layout->stamp = cursor_u32(&cursor);
	layout->checksum = cursor_u32(&cursor);
	layout->width = cursor_uint32(&cursor);
	if (!parse_kinds(&cursor, layout))
		return false;

	layout->functions = (struct span){ cursor.at, cursor.left };
	for_each_counter_run(run, layout) {
		if (run.cursor.bad || run.count > PROFBUF_MAX_COUNTERS - layout->counter_count)
			return false;
		layout->counter_count += run.count;
		layout->value_count = run.end;
		layout->entry_count = run.entry + 1;
		layout->function_count += !run.position && run.present;
	}
	return true;
}

bool layout_can_tear(const struct record *layout)
{
	struct cursor cursor = cursor_of(layout->payload);

	cursor_string(&cursor);
	return cursor_uint(&cursor) != PROFBUF_COMPILER_PLUGIN;
}

bool layout_has_bit_sets(const struct layout *layout)
{
	return layout->kinds[layout->kind_count - 1].index >= PROFBUF_GCC_CONDITIONS;
}

uint32_t value_entries(const struct counter_run *run)
{
	if (run->kind.rule == PROFBUF_RULE_TOPN)
		return run->count / PROFBUF_SITE_COUNTERS;
	return run->kind.rule == PROFBUF_RULE_LEAST ? run->count : 0;
}

static struct tokens tokens_init(const struct record *counts)
{
	struct tokens tokens = { .cursor = cursor_of(counts->payload) };

	cursor_string(&tokens.cursor); /* the object's path */
	return tokens;
}

static uint64_t next_value(struct tokens *tokens)
{
	uint8_t byte;

	if (tokens->zeros) {
		tokens->zeros--;
		return 0;
	}
	if (tokens->cursor.left && *tokens->cursor.at & 0x80)
		return cursor_uint(&tokens->cursor);
	byte = cursor_u8(&tokens->cursor);
	if (byte >= PROFBUF_TOKEN_MAX_ZEROS)
		return byte - PROFBUF_TOKEN_SMALL_BIAS;
	tokens->zeros = byte;
	return 0;
}

bool counts_fit(const struct record *counts, size_t count)
{
	struct tokens tokens = tokens_init(counts);
	size_t found = 0;

	while (tokens.cursor.left) {
		next_value(&tokens);
		found += 1 + tokens.zeros;
		tokens.zeros = 0;
	}
	return !tokens.cursor.bad && found == count;
}

uint64_t *counts_read(const struct record *counts, size_t count)
{
	struct tokens tokens = tokens_init(counts);
	uint64_t *values = xcalloc(count, sizeof(*values));

	for (size_t i = 0; i < count; i++)
		values[i] = next_value(&tokens);
	return values;
}

void counts_write(struct buffer *payload, const uint64_t *values, size_t count)
{
	struct frame_writer writer;
	/* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): the form is not public */
	struct profbuf_encoder *encoder = frame_writer_init(&writer, payload, PROFBUF_UNFRAMED);

	for (size_t i = 0; i < count; i++)
		profbuf_put_counter(encoder, values[i]);
	/* The encoder holds zeros back until another value comes. This one is a byte long. */
	profbuf_put_counter(encoder, 1);
	profbuf_flush(encoder);
	payload->size--;
}

bool counts_saturated(const struct record *counts, const struct layout *layout)
{
	struct tokens tokens = tokens_init(counts);

	for (uint32_t i = 0; layout->width == sizeof(uint32_t) && i < layout->edge_counters; i++)
		if (next_value(&tokens) >= PROFBUF_SATURATED)
			return true;
	return false;
}

void counts_combine(const struct record *counts, const struct layout *layout, uint64_t *values)
{
	struct tokens tokens = tokens_init(counts);

	for_each_counter_run(run, layout) {
		for (uint32_t i = run.first; i < run.end; i++) {
			if (run.kind.rule == PROFBUF_RULE_SUM)
				values[i] += next_value(&tokens);
			else
				values[i] |= next_value(&tokens);
		}
	}
}
