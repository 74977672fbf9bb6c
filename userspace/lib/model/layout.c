// SPDX-License-Identifier: GPL-2.0
#include "lib/base/alloc.h"
#include "lib/model/layout.h"

/* Beyond this, a kind's tag would leave the range that a .gcda has for counters. */
#define MAX_KIND_INDEX 47

struct tokens {
	struct cursor cursor;
	unsigned int zeros; /* left of the current run */
};

bool layout_next(const struct layout *layout, struct cursor *cursor,
		 struct layout_function *function)
{
	uint32_t lead;

	if (!cursor->left)
		return false;
	lead = cursor_uint32(cursor);
	*function = (struct layout_function){ .present = lead };
	if (lead) {
		function->counters[0] = lead - 1;
		function->ident = cursor_u32(cursor);
		function->line_checksum = cursor_u32(cursor);
		function->graph_checksum = cursor_u32(cursor);
		for (uint32_t k = 1; k < layout->kind_count; k++)
			function->counters[k] = cursor_uint32(cursor);
	}
	return !cursor->bad;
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
	struct cursor cursor = record_cursor(record);
	struct layout_function function;
	uint64_t total = 0;

	*layout = (struct layout){ .path = cursor_string(&cursor) };
	layout->shape = (struct span){ cursor.at, cursor.left };
	layout->compiler = cursor_uint32(&cursor);
	layout->version = cursor_u32(&cursor);
	layout->stamp = cursor_u32(&cursor);
	layout->checksum = cursor_u32(&cursor);
	layout->width = cursor_uint32(&cursor);
	if (!parse_kinds(&cursor, layout))
		return false;

	layout->functions = cursor;
	while (layout_next(layout, &cursor, &function)) {
		layout->entry_count++;
		/* The plugin's one entry stands for all functions, and gives their number. */
		layout->function_count +=
			layout_is_direct(layout) ? function.ident : function.present;
		for (uint32_t k = 0; k < layout->kind_count; k++) {
			total += function.counters[k];
			if (kind_in_counts(layout->kinds[k]))
				layout->value_count += function.counters[k];
		}
		cursor_require(&cursor, total <= PROFBUF_MAX_COUNTERS);
	}
	layout->counter_count = total;
	return !cursor.bad;
}

static struct tokens tokens_init(const struct record *counts)
{
	struct tokens tokens = { .cursor = record_cursor(counts) };

	cursor_string(&tokens.cursor);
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

static bool has_values(const struct record *counts, size_t expected)
{
	struct tokens tokens = tokens_init(counts);
	size_t count = 0;

	while (tokens.cursor.left) {
		next_value(&tokens);
		count += 1 + tokens.zeros;
		tokens.zeros = 0;
	}
	return !tokens.cursor.bad && count == expected;
}

bool counts_fit(const struct record *counts, const struct layout *layout)
{
	return has_values(counts, layout->value_count);
}

uint64_t *counts_read(const struct record *counts, size_t count)
{
	struct tokens tokens = tokens_init(counts);
	uint64_t *values;

	if (!has_values(counts, count))
		return NULL;
	values = xcalloc(count, sizeof(*values));
	for (size_t i = 0; i < count; i++)
		values[i] = next_value(&tokens);
	return values;
}

void counts_write(struct buffer *payload, const uint64_t *values, size_t count)
{
	for (size_t i = 0; i < count;) {
		uint64_t value = values[i++];
		unsigned int zeros = 1;

		for (; !value && zeros < PROFBUF_TOKEN_MAX_ZEROS && i < count && !values[i]; i++)
			zeros++;
		if (!value)
			buffer_number(payload, zeros - 1, 1);
		else if (value <= PROFBUF_TOKEN_MAX_SMALL)
			buffer_number(payload, value + PROFBUF_TOKEN_SMALL_BIAS, 1);
		else if (value < 0x80)
			buffer_number(payload, value | 0x80, 2);
		else
			buffer_uint(payload, value);
	}
}

size_t counts_saturated(const struct record *counts, const struct layout *layout)
{
	struct tokens tokens = tokens_init(counts);
	struct cursor cursor = layout->functions;
	struct layout_function all;
	size_t saturated = 0;

	if (layout->width != sizeof(uint32_t) || !layout_next(layout, &cursor, &all))
		return 0;
	for (uint32_t i = 0; i < all.counters[0]; i++)
		saturated += next_value(&tokens) >= PROFBUF_SATURATED;
	return saturated;
}

void counts_combine(const struct record *counts, const struct layout *layout, uint64_t *values)
{
	struct tokens tokens = tokens_init(counts);
	struct cursor cursor = layout->functions;
	struct layout_function function;

	while (layout_next(layout, &cursor, &function)) {
		for (uint32_t k = 0; k < layout->kind_count; k++) {
			if (layout->kinds[k].rule == PROFBUF_RULE_SUM)
				for (uint32_t i = 0; i < function.counters[k]; i++)
					*values++ += next_value(&tokens);
			else if (layout->kinds[k].rule == PROFBUF_RULE_OR)
				for (uint32_t i = 0; i < function.counters[k]; i++)
					*values++ |= next_value(&tokens);
		}
	}
}

uint64_t counts_greatest_arc(const struct layout *layout, const uint64_t *values)
{
	struct cursor cursor = layout->functions;
	struct layout_function function;
	uint64_t greatest = 0;

	while (layout_next(layout, &cursor, &function)) {
		for (uint32_t k = 0; k < layout->kind_count; k++) {
			if (!kind_in_counts(layout->kinds[k]))
				continue;
			for (uint32_t i = 0; i < function.counters[k]; i++, values++)
				if (layout->kinds[k].index == KIND_ARCS && *values > greatest)
					greatest = *values;
		}
	}
	return greatest;
}
