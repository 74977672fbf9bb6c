/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a .gcno: each function's flow graph, and the lines of its blocks. Memory
 * follows the file's size, whatever it claims.
 */
#ifndef PROFBUF_NOTES_H
#define PROFBUF_NOTES_H

#include <profbuf/notes.h>

#include "lib/gcov/gcovfile.h"

#define ENTRY_BLOCK 0
#define EXIT_BLOCK 1

/* gcov calls this an arc, which here is a call site and its callee. */
struct edge {
	uint32_t from, to;
	uint32_t flags; /* PROFBUF_EDGE_* */
};

/* One line of one block. */
struct place {
	const char *source;
	uint32_t line, block;
	bool first; /* of a stretch of the block that lies in one source */
	uint32_t gaps; /* stretches with no line that follow it */
};

struct noted_function {
	char *name;
	const char *source;
	uint32_t ident, line_checksum, graph_checksum;
	uint32_t first_line, last_line; /* Clang's own dialect has no last line, and gives 0 */
	bool artificial; /* made by the compiler; gcov leaves it out */
	uint32_t block_count;
	struct edge *edges; /* in the order of their counters */
	size_t edge_count;
	size_t counter_count;
	struct place *places;
	size_t place_count;
};

/* Where a function's words for conditions or for paths are, among the object's. */
struct bit_set {
	uint32_t ident, kind, first, count;
};

struct addition {
	uint32_t to, from;
};

/* The values that additions name are the counters, then the .gcda's counts, then partial sums. */
struct sums {
	uint32_t counters, bit_words; /* on the target */
	size_t edges, values;
	struct bit_set *bit_sets; /* in the order of their functions */
	size_t bit_set_count;
	struct addition *additions;
	size_t addition_count;
};

/* Names of sources have no "." or inner "..", and equal names have equal addresses. */
struct notes {
	uint32_t version, stamp;
	bool clang;
	bool direct; /* profbuf's plugin wrote it, and it has @sums */
	struct sums sums;
	char *folder; /* where the compiler ran; may be empty */
	struct noted_function *functions;
	size_t function_count;
	void *sources;
	bool opened; /* the header is good */
	char *problem; /* if not NULL, only the functions before it are here */
};

/* The result does not need @bytes, and must be freed even if this returns false. */
bool notes_parse(struct notes *notes, struct span bytes);
void notes_free(struct notes *notes);

#endif
