// SPDX-License-Identifier: GPL-2.0
/*
 * Solves one function's flow graph, as gcov does. Only some edges have counters, and the
 * rest follow from the rule that what enters a block leaves it.
 */
#include "lib/format/gcov.h"

/* The edges of a block whose counts are still open, and what the others add up to. */
struct balance {
	uint32_t open;
	uint32_t open_xor; /* of their indexes, so the last one names itself */
	uint64_t surplus;
};

static void index_edges(struct flow *flow)
{
	const struct edge *edges = flow->function->edges.items;
	struct flow_block *blocks = flow->blocks.items;
	uint32_t *next = flow->indexes;

	for_each(edge, flow->function->edges) {
		blocks[edge->from].out.count++;
		blocks[edge->to].in.count++;
	}
	for_each(block, flow->blocks) {
		block->in.items = next;
		block->out.items = array_end(block->in);
		next = array_end(block->out);
		block->in.count = 0;
		block->out.count = 0;
	}
	for_each(edge, flow->function->edges) {
		struct indexes *in = &blocks[edge->to].in;

		in->items[in->count++] = edge - edges;
	}
	for_each(block, flow->blocks) {
		for_each_value(e, block->in) {
			struct indexes *out = &blocks[edges[e].from].out;

			out->items[out->count++] = e;
		}
	}
}

static void set_edge(struct flow *flow, struct balance *balances, uint32_t e, uint64_t count)
{
	const struct edge *edge = &flow->function->edges.items[e];

	flow->edges[e] = (int64_t)count;
	balances[edge->from].surplus -= count;
	balances[edge->to].surplus += count;
}

static void toggle_open(struct balance *balances, const struct edge *edge, uint32_t e, int change)
{
	balances[edge->from].open += change;
	balances[edge->from].open_xor ^= e;
	balances[edge->to].open += change;
	balances[edge->to].open_xor ^= e;
}

/* Derived edges form trees that hang from the entry and the exit, so work from the leaves. */
static bool count_edges(struct flow *flow, const uint64_t *values)
{
	const struct gcno_function *function = flow->function;
	AUTO_FREE struct balance *balances = xcalloc(function->block_count, sizeof(*balances));
	size_t open = function->edges.count - function->counter_count;

	for (size_t e = 0; e < function->edges.count; e++) {
		if (function->edges.items[e].flags & PROFBUF_EDGE_DERIVED)
			toggle_open(balances, &function->edges.items[e], e, 1);
		else
			set_edge(flow, balances, e, values ? *values++ : 0);
	}
	for (uint32_t leaf = 0; leaf < function->block_count; leaf++) {
		for (uint32_t b = leaf; b > EXIT_BLOCK && balances[b].open == 1; open--) {
			uint32_t e = balances[b].open_xor;
			const struct edge *edge = &function->edges.items[e];
			uint64_t surplus = balances[b].surplus;

			set_edge(flow, balances, e, edge->from == b ? surplus : -surplus);
			toggle_open(balances, edge, e, -1);
			b = edge->from == b ? edge->to : edge->from;
		}
	}
	return !open;
}

static uint64_t sum_edges(const struct flow *flow, struct indexes edges)
{
	uint64_t sum = 0;

	for_each_value(e, edges)
		sum += flow->edges[e];
	return sum;
}

bool flow_solve(struct flow *flow, const struct gcno_function *function,
		const struct gcda_function *counted)
{
	bool solved;

	*flow = (struct flow){ .function = function };
	if (counted && gcda_counters(counted, PROFBUF_GCC_ARCS).count != function->counter_count)
		return false;
	array_alloc(flow->blocks, function->block_count);
	flow->edges = xcalloc(function->edges.count, sizeof(*flow->edges));
	flow->indexes = xcalloc(2 * function->edges.count, sizeof(*flow->indexes));
	index_edges(flow);
	solved =
		count_edges(flow, counted ? gcda_counters(counted, PROFBUF_GCC_ARCS).values : NULL);
	for_each(block, flow->blocks) {
		bool is_exit = block == &flow->blocks.items[EXIT_BLOCK];

		block->count = (int64_t)sum_edges(flow, is_exit ? block->in : block->out);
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
	struct flow_fault worst = { .kind = FLOW_SOUND };

	for_each(edge, flow->function->edges) {
		int64_t count = flow->edges[edge - flow->function->edges.items];

		if (count < 0)
			keep_worst(&worst,
				   (struct flow_fault){ negative_edge(edge), edge->from, count });
	}
	for_each(block, flow->blocks) {
		int64_t surplus = (int64_t)(sum_edges(flow, block->in) - block->count);
		uint32_t b = block - flow->blocks.items;

		if (b > EXIT_BLOCK && surplus)
			keep_worst(&worst, (struct flow_fault){ FLOW_UNBALANCED, b, surplus });
		else if (b != EXIT_BLOCK && block->count < 0)
			keep_worst(&worst, (struct flow_fault){ FLOW_NEGATIVE, b, block->count });
	}
	return worst;
}

void flow_free(struct flow *flow)
{
	free(flow->blocks.items);
	free(flow->edges);
	free(flow->indexes);
}
