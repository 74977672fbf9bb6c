/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a .gcno: each function's flow graph, and the lines of its blocks. Memory
 * follows the file's size, whatever it claims.
 */
#ifndef PROFBUF_NOTES_H
#define PROFBUF_NOTES_H

#include "lib/gcov/gcovfile.h"

#define ENTRY_BLOCK 0
#define EXIT_BLOCK 1

enum edge_flag {
	EDGE_DERIVED = 1, /* it has no counter */
	EDGE_FAKE = 2, /* the way out of a call that does not return, or in from longjmp() */
};

/* gcov calls this an arc, which here is a call site and its callee. */
struct edge {
	uint32_t from, to;
	uint32_t flags; /* enum edge_flag */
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

/* Names of sources have no "." or inner "..", and equal names have equal addresses. */
struct notes {
	uint32_t version, stamp;
	bool clang;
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
