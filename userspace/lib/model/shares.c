// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/model/shares.h"
#include "lib/model/ticks.h"

struct node {
	size_t first, next, end; /* its arcs; the walk has followed those before @next */
	enum {
		UNSEEN,
		OPEN,
		DONE
	} state;
	bool called; /* by another function */
	struct share left; /* what its callers have yet to take */
	uint64_t takers; /* the calls that have yet to take theirs */
};

struct walk {
	const struct arc *arcs;
	struct node *nodes;
	bool *closing; /* for each arc */
	size_t *stack;
	size_t *order; /* callees before their callers */
	size_t done;
};

static void walk_from(struct walk *walk, size_t root)
{
	size_t depth = 0;

	if (walk->nodes[root].state != UNSEEN)
		return;
	walk->stack[depth++] = root;
	while (depth) {
		struct node *node = &walk->nodes[walk->stack[depth - 1]], *callee;
		const struct arc *arc;

		node->state = OPEN;
		if (node->next == node->end) {
			node->state = DONE;
			walk->order[walk->done++] = walk->stack[--depth];
			continue;
		}
		arc = &walk->arcs[node->next];
		callee = &walk->nodes[arc->callee];
		walk->closing[node->next++] = callee->state == OPEN;
		if (callee->state != OPEN)
			callee->takers = add_counts(callee->takers, arc->count);
		if (callee->state == UNSEEN)
			walk->stack[depth++] = arc->callee;
	}
}

/* The last taker gets all that is left, so rounding loses nothing. */
static uint64_t take(uint64_t *left, uint64_t count, uint64_t takers)
{
	uint64_t part = count < takers ? (uint64_t)((long double)*left * count / takers) : *left;

	*left -= part;
	return part;
}

static void take_shares(struct walk *walk, struct node *node, struct share *shares)
{
	for (size_t i = node->first; i < node->end; i++) {
		struct node *callee = &walk->nodes[walk->arcs[i].callee];
		uint64_t count = walk->arcs[i].count;

		if (walk->closing[i])
			continue;
		shares[i].samples = take(&callee->left.samples, count, callee->takers);
		shares[i].calls = take(&callee->left.calls, count, callee->takers);
		callee->takers -= count;
		node->left.samples = add_counts(node->left.samples, shares[i].samples);
		node->left.calls = add_counts(node->left.calls, shares[i].calls);
	}
}

struct share *shares_estimate(const struct profile *profile)
{
	const struct call_graph *graph = &profile->graph;
	struct share *shares = xcalloc(graph->arc_count, sizeof(*shares));
	size_t count = graph->function_count;
	struct walk walk = {
		.arcs = graph->arcs,
		.nodes = xcalloc(count, sizeof(*walk.nodes)),
		.closing = xcalloc(graph->arc_count, sizeof(*walk.closing)),
		.stack = xcalloc(count, sizeof(*walk.stack)),
		.order = xcalloc(count, sizeof(*walk.order)),
	};

	for (size_t i = 0, at = 0; i < count; i++) {
		struct node *node = &walk.nodes[i];

		node->left.samples = profile->functions[i].samples;
		node->left.calls = profile->functions[i].calls;
		node->first = node->next = at;
		for (; at < graph->arc_count && graph->arcs[at].caller == i; at++)
			walk.nodes[graph->arcs[at].callee].called |= graph->arcs[at].callee != i;
		node->end = at;
	}
	/* From the roots first, so that a cycle is entered where the program enters it. */
	for (size_t i = 0; i < count; i++)
		if (!walk.nodes[i].called)
			walk_from(&walk, i);
	for (size_t i = 0; i < count; i++)
		walk_from(&walk, i);
	for (size_t i = 0; i < count; i++)
		take_shares(&walk, &walk.nodes[walk.order[i]], shares);

	free(walk.nodes);
	free(walk.closing);
	free(walk.stack);
	free(walk.order);
	return shares;
}
