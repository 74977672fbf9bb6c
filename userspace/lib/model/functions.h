/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Works out which function each recorded address belongs to, and its name.
 */
#ifndef PROFBUF_FUNCTIONS_H
#define PROFBUF_FUNCTIONS_H

#include "lib/model/selection.h"

/* An address. With no build, @section is an enum profbuf_caller and @offset is 0. */
struct place {
	const struct build *build;
	uint32_t section;
	uint64_t offset;
};

struct symbol {
	struct place start;
	uint64_t size;
	struct span name;
	bool from_file; /* and not from the capture */
};

/* In any order, and repeats do no harm. */
struct symbols {
	struct symbol *list;
	size_t count;
};

struct function {
	struct place start;
	uint64_t size; /* 1 for an address that no symbol holds */
	bool named; /* by a symbol, and not by its place */
	char *name; /* unique in its graph, and may hold control characters */
};

/* One use of an address. */
struct mention {
	struct place place;
	bool entry; /* a callee's address, so a function starts at it or just before */
	size_t function; /* set by functions_find() */
};

int place_compare(const struct place *a, const struct place *b);

/* Drops the repeats, and moves the names to @names. */
void symbols_condense(struct symbols *symbols, struct pool *names);

/*
 * Returns the mentions without repeats, and their number in @count. The @function of each
 * of @mentions becomes its index there.
 */
struct mention *mentions_distinct(struct mention *mentions, size_t *count);

/*
 * Gives every mention a function, and returns those functions in order of place.
 * Sorts @symbols. The caller frees the array and each name.
 */
struct function *functions_find(struct symbols *symbols, struct mention *mentions,
				size_t mention_count, size_t *function_count);

#endif
