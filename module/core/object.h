/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The tables that GCC emits for an instrumented object. Their layout depends on
 * the release, which each object's version word gives at run time.
 * profbuf's plugin has one table for every release, and Clang has none.
 */
#ifndef PROFBUF_OBJECT_H
#define PROFBUF_OBJECT_H

#include "records.h"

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

/* What userspace/gcc-plugin/table.cc emits. To the runtime, the object is one function. */
struct profbuf_plugin_table {
	uint32_t magic;
	/* The base-2 logarithm of the bytes in a counter. */
	uint8_t width_order;
	/* The counters and the bit sets survive a reset. */
	bool is_retained;
	/* In firmware as many words follow, where marks keep the bits of earlier intervals. */
	struct profbuf_counters bits;
	/* The linker decides how many lie between, and so how many fields. */
	uint8_t *counters, *counters_end;
	/* Those of the LAYOUT record, from the width on. */
	const uint8_t *fields, *fields_end;
	/* For the host: a word in .data that depends on the build. */
	const uintptr_t *check;
	/* Empty if only the ELF file has it. */
	char path[];
};

/* An object's table, in the same terms for every release. */
struct profbuf_object {
	/* The compiler's own. */
	const void *table;
	/* The path of the .gcda. */
	const char *path;
	union {
		struct {
			const struct profbuf_function *const *functions;
			uint32_t nr_functions;
		};
		/* With the plugin, those that add up. */
		struct profbuf_counters counters;
	};
	/* Bytes in a counter that adds up. A bit set always has 8. */
	uint8_t width;
	/* Bit n of @kinds is set if the object has counters of enum profbuf_gcc_kind n. */
	uint8_t nr_kinds;
	uint16_t kinds;
};

/* A place among an object's counters, just past one of this @kind and @slot. It starts zeroed. */
struct profbuf_cursor {
	uint32_t function;
	uint8_t kind;
	uint8_t slot; /* counts only the kinds that the object has */
};

/* The one field that every release has in the same place. */
static inline uint32_t profbuf_object_version(const void *table)
{
	return *(const uint32_t *)table;
}

/* Whether the plugin placed the counters, so that they are right whenever they are read. */
static inline bool profbuf_is_from_plugin(const void *table)
{
	return profbuf_object_version(table) == PROFBUF_PLUGIN_TABLE;
}

/* The room for the bits of earlier intervals, which GCC's own tables lack. */
static inline uint32_t profbuf_object_earlier_words(const struct profbuf_object *object)
{
	const struct profbuf_plugin_table *table = object->table;

	return profbuf_is_from_plugin(table) ? table->bits.count : 0;
}

/* In GCC's own table. NULL for an inline function of which the linker kept another object's copy. */
static inline const struct profbuf_function *
profbuf_object_function(const struct profbuf_object *object, uint32_t index)
{
	const struct profbuf_function *function = object->functions[index];

	return function && function->owner == object->table ? function : NULL;
}

/* Returns false, having read only the version word, if the release is unknown. */
bool profbuf_object_open(struct profbuf_object *object, const void *table);

/* The next counters that belong in a COUNTS record, or NULL at the end. */
const struct profbuf_counters *profbuf_object_next(const struct profbuf_object *object,
						   struct profbuf_cursor *cursor);

/*
 * Writes a few bytes of the LAYOUT fields that follow the path, and returns false
 * once all are written.
 */
bool profbuf_put_layout(struct profbuf_encoder *enc, const struct profbuf_object *object,
			struct profbuf_cursor *cursor);

/* plugin_table.c and gcc_table.c: the same three, for one kind of table. */
bool profbuf_plugin_table_open(struct profbuf_object *object, const void *table);
const struct profbuf_counters *profbuf_plugin_table_next(const struct profbuf_object *object,
							 struct profbuf_cursor *cursor);
bool profbuf_plugin_table_layout(struct profbuf_encoder *enc, const struct profbuf_object *object,
				 struct profbuf_cursor *cursor);
bool profbuf_gcc_table_open(struct profbuf_object *object, const void *table);
const struct profbuf_counters *profbuf_gcc_table_next(const struct profbuf_object *object,
						      struct profbuf_cursor *cursor);
bool profbuf_gcc_table_layout(struct profbuf_encoder *enc, const struct profbuf_object *object,
			      struct profbuf_cursor *cursor);

/* Firmware that GCC builds pays nothing for Clang. */
#if defined(__clang__) || defined(__KERNEL__)
#define PROFBUF_WITH_CLANG 1
#else
#define PROFBUF_WITH_CLANG 0
#endif

#define profbuf_is_clang(table) \
	(PROFBUF_WITH_CLANG && profbuf_object_version(table) == PROFBUF_CLANG_TABLE)

/* Clang's objects can only be walked from end to end. The caller keeps other walks out. */
typedef void profbuf_clang_visitor(void *context, const struct profbuf_counters *counters);

/* The path of the .gcda. */
const char *profbuf_clang_path(const void *table);

/* Visits each function's counters, in the order of a COUNTS record. */
void profbuf_clang_visit(const void *table, profbuf_clang_visitor *visit, void *context);

/* Writes all the LAYOUT fields that follow the path. */
void profbuf_clang_put_layout(struct profbuf_encoder *enc, const void *table);

/* What an object calls during a walk, under the names that ../clang.h gives it. */
void profbuf_clang_file(const char *path, uint32_t version, uint32_t stamp);
void profbuf_clang_function(uint32_t ident, uint32_t line_checksum, uint32_t graph_checksum);
void profbuf_clang_counters(uint32_t count, uint64_t *values);
void profbuf_clang_ignore(void);

#endif
