/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The tables that GCC emits for an instrumented object. Their layout depends on
 * the release, which each object's version word gives at run time. The table of
 * profbuf's plugin reads as that of an object with one function.
 */
#ifndef PROFBUF_OBJECT_H
#define PROFBUF_OBJECT_H

#include "profbuf_port.h"

#include <profbuf/gcc.h>

#include "encoder.h"

/* One function's counters of one kind. */
struct profbuf_counters {
	uint32_t count;
	uint64_t *values;
};

struct profbuf_function {
	const void *owner;
	uint32_t ident;
	uint32_t line_checksum;
	uint32_t graph_checksum;
	struct profbuf_counters counters[]; /* one for each kind that the object uses */
};

/**
 * struct profbuf_object - an object's table, in the same terms for every release
 * @table: the compiler's own
 * @path: of the .gcda
 * @functions: some may be NULL, or belong to another object
 * @nr_functions: in @functions
 * @width: bytes in a counter that adds up; a bit set always has 8
 * @nr_kinds: bits set in @kinds
 * @kinds: bit n is set if the object has counters of the compiler's kind n
 */
struct profbuf_object {
	const void *table;
	const char *path;
	const struct profbuf_function *const *functions;
	uint32_t nr_functions;
	uint8_t width;
	uint8_t nr_kinds;
	uint16_t kinds;
};

/* A place among an object's counters. Zeroed, it is the start. */
struct profbuf_cursor {
	uint32_t function;
	uint8_t kind;
	uint8_t slot;
};

/* The one field that every release has in the same place. */
static inline uint32_t profbuf_object_version(const void *table)
{
	return *(const uint32_t *)table;
}

/* Whether the plugin placed the counters, so that they are right whenever they are read. */
static inline bool profbuf_is_direct(const void *table)
{
	return profbuf_object_version(table) == PROFBUF_DIRECT_TABLE;
}

/*
 * In firmware, the plugin follows an object's bit sets with as many words again, where
 * marks keep the bits of earlier intervals. GCC's own tables have no such room.
 */
static inline uint32_t profbuf_object_earlier_words(const struct profbuf_object *object)
{
	return profbuf_is_direct(object->table) ? object->functions[0]->counters[1].count : 0;
}

/* Returns false, having read only the version word, if the release is unknown. */
bool profbuf_object_open(struct profbuf_object *object, const void *table);

/* The next counters that belong in a COUNTS record, or NULL at the end. */
const struct profbuf_counters *profbuf_object_next(const struct profbuf_object *object,
						   struct profbuf_cursor *cursor);

/* How the counters that profbuf_object_next() last gave combine. Only Linux asks. */
enum profbuf_rule profbuf_cursor_rule(const struct profbuf_cursor *cursor);

/*
 * Writes a few bytes of the LAYOUT fields that follow the path, and returns false
 * once all are written.
 */
bool profbuf_put_layout(struct profbuf_encoder *enc, const struct profbuf_object *object,
			struct profbuf_cursor *cursor);

#endif
