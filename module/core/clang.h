/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Objects that Clang instrumented. They can only be walked from end to end, and
 * only one at a time: the caller keeps other walks out.
 */
#ifndef PROFBUF_CLANG_H
#define PROFBUF_CLANG_H

#include "object.h"

/* Firmware that GCC builds pays nothing for Clang. */
#if defined(__clang__) || defined(__KERNEL__)
#define PROFBUF_WITH_CLANG 1
#else
#define PROFBUF_WITH_CLANG 0
#endif

#define profbuf_is_clang(table) \
	(PROFBUF_WITH_CLANG && profbuf_object_version(table) == PROFBUF_CLANG_TABLE)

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
