// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/gcov/flow.h"

/* The edges of a block whose counts are still open, and what the others add up to. */
struct balance {
	uint32_t open;
	uint32_t open_xor; /* of their indices, so the last one names itself */
	uint64_t surplus;
};

static void index_edges(struct flow *flow)
{
	const struct noted_function *function = flow->function;
	struct flow_block *blocks = flow->blocks;
	uint32_t *next = flow->indices;

	for (size_t e = 0; e < function->edge_count; e++) {
		blocks[function->edges[e].from].out_count++;
		blocks[function->edges[e].to].in_count++;
	}
	for (struct flow_block *block = blocks; block < blocks + function->block_count; block++) {
		block->in = next;
		block->out = block->in + block->in_count;
		next = block->out + block->out_count;
		block->in_count = 0;
		block->out_count = 0;
	}
	for (size_t e = 0; e < function->edge_count; e++) {
		struct flow_block *to = &blocks[function->edges[e].to];

		to->in[to->in_count++] = e;
	}
	for (uint32_t b = 0; b < function->block_count; b++) {
		for (uint32_t i = 0; i < blocks[b].in_count; i++) {
			struct flow_block *from = &blocks[function->edges[blocks[b].in[i]].from];

			from->out[from->out_count++] = blocks[b].in[i];
		}
	}
}

static void set_edge(struct flow *flow, struct balance *balances, uint32_t e, uint64_t count)
{
	flow->edges[e] = (int64_t)count;
	balances[flow->function->edges[e].from].surplus -= count;
	balances[flow->function->edges[e].to].surplus += count;
}

static void toggle_open(struct balance *balances, const struct edge *edge, uint32_t e, int change)
{
	balances[edge->from].open += change;
	balances[edge->from].open_xor ^= e;
	balances[edge->to].open += change;
	balances[edge->to].open_xor ^= e;
}

/* Derived edges form trees that hang from the entry and the exit, so work from the leaves. */
static bool derive_edges(struct flow *flow, struct balance *balances)
{
	const struct noted_function *function = flow->function;
	size_t open = function->edge_count - function->counter_count;

	for (uint32_t leaf = 0; leaf < function->block_count; leaf++) {
		for (uint32_t b = leaf; b > EXIT_BLOCK && balances[b].open == 1; open--) {
			uint32_t e = balances[b].open_xor;
			const struct edge *edge = &function->edges[e];
			uint64_t surplus = balances[b].surplus;

			set_edge(flow, balances, e, edge->from == b ? surplus : -surplus);
			toggle_open(balances, edge, e, -1);
			b = edge->from == b ? edge->to : edge->from;
		}
	}
	return !open;
}

static uint64_t sum_edges(const struct flow *flow, const uint32_t *indices, uint32_t count)
{
	uint64_t sum = 0;

	for (uint32_t i = 0; i < count; i++)
		sum += flow->edges[indices[i]];
	return sum;
}

bool flow_solve(struct flow *flow, const struct noted_function *function,
		const struct counted_function *counted)
{
	struct gcov_file values = counted ? counted->values : (struct gcov_file){};
	struct balance *balances;
	bool solved;

	*flow = (struct flow){ .function = function };
	if (counted && counted->count != function->counter_count)
		return false;
	flow->blocks = xcalloc(function->block_count, sizeof(*flow->blocks));
	flow->edges = xcalloc(function->edge_count, sizeof(*flow->edges));
	flow->indices = xcalloc(2 * function->edge_count, sizeof(*flow->indices));
	index_edges(flow);

	balances = xcalloc(function->block_count, sizeof(*balances));
	for (size_t e = 0; e < function->edge_count; e++) {
		if (function->edges[e].flags & PROFBUF_EDGE_DERIVED)
			toggle_open(balances, &function->edges[e], e, 1);
		else
			set_edge(flow, balances, e, gcov_counter(&values));
	}
	solved = derive_edges(flow, balances);
	free(balances);

	for (uint32_t b = 0; b < function->block_count; b++) {
		struct flow_block *block = &flow->blocks[b];

		block->count =
			(int64_t)(b == EXIT_BLOCK ? sum_edges(flow, block->in, block->in_count) :
						    sum_edges(flow, block->out, block->out_count));
	}
	return solved;
}

static void keep_worst(struct flow_fault *worst, struct flow_fault fault)
{
	if (fault.kind > worst->kind || (fault.kind == worst->kind && fault.count < worst->count))
		*worst = fault;
}

static enum flow_fault_kind negative_edge(const struct edge *edge)
{
	if (!(edge->flags & PROFBUF_EDGE_DERIVED))
		return FLOW_OVERFLOW;
	return edge->flags & PROFBUF_EDGE_FAKE ? FLOW_EXTRA_RETURNS : FLOW_NEGATIVE;
}

struct flow_fault flow_judge(const struct flow *flow)
{
	const struct noted_function *function = flow->function;
	struct flow_fault worst = { .kind = FLOW_SOUND };

	for (size_t e = 0; e < function->edge_count; e++) {
		const struct edge *edge = &function->edges[e];

		if (flow->edges[e] < 0)
			keep_worst(&worst, (struct flow_fault){ negative_edge(edge), edge->from,
								flow->edges[e] });
	}
	for (uint32_t b = 0; b < function->block_count; b++) {
		const struct flow_block *block = &flow->blocks[b];
		int64_t surplus =
			(int64_t)(sum_edges(flow, block->in, block->in_count) - block->count);

		if (b > EXIT_BLOCK && surplus)
			keep_worst(&worst, (struct flow_fault){ FLOW_UNBALANCED, b, surplus });
		else if (b != EXIT_BLOCK && block->count < 0)
			keep_worst(&worst, (struct flow_fault){ FLOW_NEGATIVE, b, block->count });
	}
	return worst;
}

void flow_free(struct flow *flow)
{
	free(flow->blocks);
	free(flow->edges);
	free(flow->indices);
}
