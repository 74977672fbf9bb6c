// SPDX-License-Identifier: GPL-2.0
/*
 * Estimates what a call costs with its callees included, where that was not measured. As in
 * gprof, a function's own figures and those of the arcs that leave it are split among the arcs
 * that reach it, by their counts. An arc that closes a cycle gets nothing.
 */
#include "lib/analysis/analysis.h"

struct vertex {
	size_t first, next, end; /* its arcs; the walk has followed those before @next */
	enum {
		UNSEEN,
		OPEN,
		DONE
	} state;
	bool called; /* by another function */
	struct inclusive_cost left; /* what its callers have yet to take */
	uint64_t calls_left; /* the calls that have yet to take their part */
};

struct walk {
	const struct arc *arcs;
	struct vertex *vertices;
	bool *closing; /* for each arc */
	ARRAY(struct vertex *) order; /* callees before their callers */
};

static void walk_from(struct walk *walk, struct vertex *root)
{
	AUTO_FREE ARRAY(struct vertex *) stack = {};

	if (root->state == UNSEEN)
		*append(stack) = root;
	while (stack.count) {
		struct vertex *vertex = *array_last(stack), *callee;
		const struct arc *arc;

		vertex->state = OPEN;
		if (vertex->next == vertex->end) {
			vertex->state = DONE;
			*append(walk->order) = vertex;
			stack.count--;
			continue;
		}
		arc = &walk->arcs[vertex->next];
		callee = &walk->vertices[arc->callee];
		walk->closing[vertex->next++] = callee->state == OPEN;
		if (callee->state != OPEN)
			callee->calls_left = add_saturating(callee->calls_left, arc->figures.calls);
		if (callee->state == UNSEEN)
			*append(stack) = callee;
	}
}

/* The last arc gets all that is left, so rounding loses nothing. */
static uint64_t take(uint64_t *left, uint64_t calls, uint64_t calls_left)
{
	uint64_t part =
		calls < calls_left ? (uint64_t)((long double)*left * calls / calls_left) : *left;

	*left -= part;
	return part;
}

static void take_costs(struct walk *walk, struct vertex *vertex, struct inclusive_cost *costs)
{
	for (size_t i = vertex->first; i < vertex->end; i++) {
		struct vertex *callee = &walk->vertices[walk->arcs[i].callee];
		uint64_t calls = walk->arcs[i].figures.calls;

		if (walk->closing[i])
			continue;
		costs[i].samples = take(&callee->left.samples, calls, callee->calls_left);
		costs[i].calls = take(&callee->left.calls, calls, callee->calls_left);
		callee->calls_left -= calls;
		vertex->left.samples = add_saturating(vertex->left.samples, costs[i].samples);
		vertex->left.calls = add_saturating(vertex->left.calls, costs[i].calls);
	}
}

struct inclusive_cost *inclusive_costs(const struct profile *profile)
{
	const struct call_graph *graph = &profile->graph;
	struct inclusive_cost *costs = xcalloc(graph->arcs.count, sizeof(*costs));
	size_t count = graph->functions.count;
	AUTO_FREE struct vertex *vertices = xcalloc(count, sizeof(*vertices));
	AUTO_FREE bool *closing = xcalloc(graph->arcs.count, sizeof(*closing));
	struct walk walk = { graph->arcs.items, vertices, closing };

	for (size_t i = 0, at = 0; i < count; i++) {
		vertices[i].left.samples = graph->functions.items[i].figures.samples;
		vertices[i].left.calls = graph->functions.items[i].figures.calls;
		vertices[i].first = vertices[i].next = at;
		for (; at < graph->arcs.count && walk.arcs[at].caller == i; at++)
			vertices[walk.arcs[at].callee].called |= walk.arcs[at].callee != i;
		vertices[i].end = at;
	}
	/* From the roots first, so that a cycle is entered where the program enters it. */
	for (size_t i = 0; i < count; i++)
		if (!vertices[i].called)
			walk_from(&walk, &vertices[i]);
	for (size_t i = 0; i < count; i++)
		walk_from(&walk, &vertices[i]);
	for_each_value(vertex, walk.order)
		take_costs(&walk, vertex, costs);
	free(walk.order.items);
	return costs;
}
