/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Solves one function's flow graph. Only some edges have counters, and the rest follow
 * from the rule that what enters a block leaves it. Counts are signed, as in gcov.
 */
#ifndef PROFBUF_FLOW_H
#define PROFBUF_FLOW_H

#include "lib/gcov/counters.h"
#include "lib/gcov/notes.h"

struct flow_block {
	int64_t count; /* that of ENTRY_BLOCK says how often the function was called */
	uint32_t *in, *out; /* indices of edges; @out is in the order of their targets */
	uint32_t in_count, out_count;
};

struct flow {
	const struct noted_function *function;
	struct flow_block *blocks;
	int64_t *edges; /* a count for each of the function's */
	uint32_t *indices;
};

enum flow_fault_kind {
	FLOW_SOUND,
	FLOW_EXTRA_RETURNS, /* a negative fake edge: fork(), setjmp(), or a reset during a call */
	FLOW_NEGATIVE, /* a negative edge that was derived */
	FLOW_UNBALANCED, /* counters on all sides of a block disagree */
	FLOW_OVERFLOW, /* a counter with its top bit set */
};

struct flow_fault {
	enum flow_fault_kind kind;
	uint32_t block;
	int64_t count; /* of the edge that leaves @block, or what enters less what leaves */
};

/*
 * Takes time in proportion to the graph. @counted may be NULL for a function that never
 * ran. Returns false if it has the wrong number of counters, or if they leave an edge open.
 * @flow must be freed either way.
 */
bool flow_solve(struct flow *flow, const struct noted_function *function,
		const struct counted_function *counted);
void flow_free(struct flow *flow);

/* The worst fault of a solved graph. A block can be negative only if an edge is. */
struct flow_fault flow_judge(const struct flow *flow);

#endif
