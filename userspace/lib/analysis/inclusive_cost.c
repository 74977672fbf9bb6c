// SPDX-License-Identifier: GPL-2.0
/*
 * Works out what each call costs with its callees included. Stacks measure that. What has no stack
 * is estimated as gprof does it: a function's own figures and those of the arcs that leave it are
 * split among the arcs that reach it, by their counts. A recursion counts at its outermost call.
 */
#include "lib/analysis/tallies.h"

struct vertex {
	size_t first, next, end; /* its arcs; the walk has followed those before @next */
	enum {
		UNSEEN,
		OPEN,
		DONE
	} state;
	bool called; /* by another function */
	bool sampled; /* it is on a stack */
	uint64_t left[FIGURES]; /* what its callers have yet to take */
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

static void take_costs(struct walk *walk, struct vertex *vertex, struct call_cost *costs)
{
	for (size_t i = vertex->first; i < vertex->end; i++) {
		struct vertex *callee = &walk->vertices[costs[i].callee];

		if (walk->closing[i])
			continue;
		for (enum figure figure = 0; figure < FIGURES; figure++)
			costs[i].values[figure] =
				take(&callee->left[figure], costs[i].calls, callee->calls_left);
		callee->calls_left -= costs[i].calls;
		values_add(vertex->left, costs[i].values);
	}
}

/* @costs has an item for each arc. A vertex that no arc reaches is left with its whole cost. */
static void estimate(struct call_cost *costs, const struct call_graph *graph,
		     struct vertex *vertices)
{
	AUTO_FREE bool *closing = xcalloc(graph->arcs.count, sizeof(*closing));
	struct walk walk = { graph->arcs.items, vertices, closing };
	size_t count = graph->functions.count;

	for (size_t i = 0, at = 0; i < count; i++) {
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
}

/* The timing hooks measure each arc's total time, so that needs no estimate either. */
static void use_total_times(struct call_cost *costs, const struct call_graph *graph,
			    struct vertex *vertices)
{
	for (size_t i = 0; i < graph->functions.count; i++)
		vertices[i].left[FIGURE_SELF] = 0;
	for_each(arc, graph->arcs) {
		uint64_t *left = &vertices[arc->caller].left[FIGURE_SELF];

		costs[arc - graph->arcs.items].values[FIGURE_SELF] = arc->figures.total;
		if (!vertices[arc->caller].called)
			*left = add_saturating(*left, arc->figures.total);
	}
}

static int by_functions(const void *left, const void *right)
{
	const struct call_cost *a = left, *b = right;

	return cmp_int(a->caller, b->caller) ?: cmp_int(a->callee, b->callee);
}

static int by_site(const void *left, const void *right)
{
	const struct call_cost *a = left, *b = right;

	return cmp_int(a->caller, b->caller) ?: cmp_int(a->site, b->site) ?: by_functions(a, b);
}

static void add_call(void *kept, void *other)
{
	struct call_cost *sum = kept, *call = other;

	sum->calls = add_saturating(sum->calls, call->calls);
	values_add(sum->values, call->values);
}

static bool is_recursive(const struct call_graph *graph, const struct frame *frame)
{
	for_each_caller(outer, graph, frame)
		if (outer != frame && outer->function == frame->function)
			return true;
	return false;
}

/* Returns the call into each frame. */
static struct call_costs measure(const struct call_graph *graph, struct tallies tallies)
{
	struct call_costs calls;

	array_alloc(calls, graph->frames.count);
	for_each(tally, tallies)
		if (tally->kind == TALLY_STACK)
			values_add(calls.items[tally->index].values, tally->values);
	for (size_t i = calls.count; i--;) {
		const struct frame *frame = &graph->frames.items[i];
		struct call_cost *call = &calls.items[i];

		call->callee = frame->function;
		call->caller = graph->functions.count + frame->actor;
		if (frame->parent == NO_FRAME)
			continue;
		call->caller = graph->frames.items[frame->parent].function;
		call->site = graph->frames.items[frame->parent].offset;
		values_add(calls.items[frame->parent].values, call->values);
		if (is_recursive(graph, frame))
			memset(call->values, 0, sizeof(call->values));
	}
	return calls;
}

/* @costs has the arcs so far. A stack need not know the site of a call that was counted. */
static void add_measured(struct call_costs *costs, const struct call_graph *graph,
			 struct tallies tallies)
{
	AUTO_FREE struct call_costs calls = measure(graph, tallies);
	AUTO_FREE struct call_costs pairs;

	array_copy(pairs, *costs);
	array_merge(pairs, by_functions, NULL);
	for_each(call, calls) {
		const struct call_cost *pair = array_find(pairs, call, by_functions);

		if (pair && !array_find(*costs, call, by_site))
			call->site = pair->site;
	}
	for_each(call, calls)
		*append(*costs) = *call;
}

struct call_costs inclusive_costs(const struct profile *profile, struct tallies tallies)
{
	const struct call_graph *graph = &profile->graph;
	AUTO_FREE struct vertex *vertices = xcalloc(graph->functions.count, sizeof(*vertices));
	size_t no_stack = graph->functions.count + graph->actors.count;
	struct call_costs costs = {};

	for_each(arc, graph->arcs)
		*append(costs) = (struct call_cost){ arc->caller, arc->callee, arc->site,
						     arc->figures.calls };
	for_each(tally, tallies) {
		if (tally->kind == TALLY_ARC)
			values_add(vertices[graph->arcs.items[tally->index].callee].left,
				   tally->values);
		else if (tally->kind == TALLY_SAMPLE)
			values_add(vertices[graph->samples.items[tally->index].function].left,
				   tally->values);
	}
	if (costs.items) {
		estimate(costs.items, graph, vertices);
		if (profile_running_measure(profile) != TIMED)
			use_total_times(costs.items, graph, vertices);
	}
	add_measured(&costs, graph, tallies);

	/* Once a function has any caller, readers take its whole cost from the calls into it. */
	for_each(frame, graph->frames)
		vertices[frame->function].sampled = true;
	for (size_t i = 0; i < graph->functions.count; i++) {
		if (!vertices[i].sampled || values_are_zero(vertices[i].left))
			continue;
		*append(costs) = (struct call_cost){ no_stack, i };
		values_add(array_last(costs)->values, vertices[i].left);
	}
	array_merge(costs, by_site, add_call);
	return costs;
}
