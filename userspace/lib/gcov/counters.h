/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads the functions of a .gcda, and the counters of their flow graphs. Other kinds
 * of counter are passed over. Memory follows the file's size, whatever it claims.
 */
#ifndef PROFBUF_COUNTERS_H
#define PROFBUF_COUNTERS_H

#include "lib/gcov/gcovfile.h"

struct counted_function {
	uint32_t ident, line_checksum, graph_checksum;
	uint64_t count; /* of counters */
	struct gcov_file values; /* copy it for gcov_counter(), which gives 0 past its end */
};

struct counters {
	uint32_t version, stamp;
	struct counted_function *functions; /* by ident */
	size_t function_count;
	size_t absent; /* functions of which the linker kept another object's copy */
	bool opened; /* the header is good */
	char *problem; /* if not NULL, only the functions before it are here */
};

/* The result points into @bytes, and must be freed even if this returns false. */
bool counters_parse(struct counters *counters, struct span bytes);
void counters_free(struct counters *counters);

/* NULL if there is no such function. */
const struct counted_function *counters_find(const struct counters *counters, uint32_t ident);

#endif
