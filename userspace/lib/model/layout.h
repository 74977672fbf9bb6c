/* SPDX-License-Identifier: GPL-2.0 */
/*
 * LAYOUT and COUNTS records: the shape of one object's counters, and their values.
 */
#ifndef PROFBUF_LAYOUT_H
#define PROFBUF_LAYOUT_H

#include "lib/base/buffer.h"
#include "lib/stream/record.h"

/* The compiler's number for the counters of the flow graph. */
#define KIND_ARCS 0

struct kind {
	uint8_t index;
	uint8_t rule; /* enum profbuf_rule */
};

struct layout {
	struct span path;
	struct span shape; /* all but the path: objects combine if this is equal */
	uint32_t compiler; /* enum profbuf_compiler */
	uint32_t version, stamp, checksum;
	uint32_t width; /* bytes in a counter on the target */
	uint32_t kind_count;
	struct kind kinds[PROFBUF_MAX_KINDS];
	struct cursor functions; /* copy it, and pass the copy to layout_next() */
	size_t function_count;
	size_t entry_count; /* functions, present or not */
	size_t counter_count; /* of every kind */
	size_t value_count; /* in a COUNTS record */
};

struct layout_function {
	bool present; /* if not, the linker kept another object's copy and the rest is zero */
	uint32_t ident, line_checksum, graph_checksum;
	uint32_t counters[PROFBUF_MAX_KINDS];
};

/* Whether profbuf's plugin placed the counters. They are then right whenever they are read. */
static inline bool layout_is_direct(const struct layout *layout)
{
	return layout->compiler == PROFBUF_COMPILER_PLUGIN;
}

/* Whether a COUNTS record carries the values of this kind. */
static inline bool kind_in_counts(struct kind kind)
{
	return kind.rule == PROFBUF_RULE_SUM || kind.rule == PROFBUF_RULE_OR;
}

/* Checks the whole record. Even if that fails, @layout has the path if it was readable. */
bool layout_parse(const struct record *record, struct layout *layout);

/* Returns false after the last function. */
bool layout_next(const struct layout *layout, struct cursor *cursor,
		 struct layout_function *function);

/* Whether a COUNTS record holds exactly the values of @layout. Allocates nothing. */
bool counts_fit(const struct record *counts, const struct layout *layout);

/* The values of a COUNTS record, which the caller frees; NULL unless it has @count of them. */
uint64_t *counts_read(const struct record *counts, size_t count);

/* Appends values as the tokens of a COUNTS record. */
void counts_write(struct buffer *payload, const uint64_t *values, size_t count);

/* How many counters of a record that fits have stopped at their greatest value. */
size_t counts_saturated(const struct record *counts, const struct layout *layout);

/* Combines a record that fits into @values, each kind by its rule. */
void counts_combine(const struct record *counts, const struct layout *layout, uint64_t *values);

/* The greatest of the flow graph's counters. */
uint64_t counts_greatest_arc(const struct layout *layout, const uint64_t *values);

#endif
