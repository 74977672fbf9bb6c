// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/model/profile.h"
#include "lib/model/ticks.h"

void figures_add(struct figures *sum, const struct figures *part)
{
	sum->calls = add_counts(sum->calls, part->calls);
	sum->samples = add_counts(sum->samples, part->samples);
	sum->self = add_counts(sum->self, part->self);
	sum->total = add_counts(sum->total, part->total);
	sum->timed |= part->timed;
}

int edge_compare(const void *a, const void *b)
{
	const struct edge *x = a, *y = b;

	if (x->caller != y->caller)
		return compare_numbers(x->caller, y->caller);
	return compare_numbers(x->callee, y->callee);
}

static void find_edges(struct profile *profile)
{
	const struct call_graph *graph = &profile->graph;
	struct edge *edges = xcalloc(graph->arc_count, sizeof(*edges));
	size_t kept = 0;

	for (size_t i = 0; i < graph->arc_count; i++) {
		const struct arc *arc = &graph->arcs[i];

		edges[i] = (struct edge){ arc->caller,
					  arc->callee,
					  { arc->count, 0, arc->self, arc->total, arc->timed } };
	}
	sort_array(edges, graph->arc_count, edge_compare);
	for (size_t i = 0; i < graph->arc_count; i++) {
		if (kept && !edge_compare(&edges[kept - 1], &edges[i]))
			figures_add(&edges[kept - 1].figures, &edges[i].figures);
		else
			edges[kept++] = edges[i];
	}
	profile->edges = edges;
	profile->edge_count = kept;
}

void profile_init(struct profile *profile, const struct selection *selection,
		  struct findings *findings)
{
	const struct call_graph *graph = &profile->graph;

	*profile = (struct profile){};
	calls_fold(&profile->graph, selection, findings);
	scopes_init(&profile->scopes, selection, findings);
	find_edges(profile);

	profile->functions = xcalloc(graph->function_count, sizeof(*profile->functions));
	for (size_t i = 0; i < profile->edge_count; i++)
		figures_add(&profile->functions[profile->edges[i].callee],
			    &profile->edges[i].figures);
	for (size_t i = 0; i < graph->sample_count; i++)
		figures_add(&profile->functions[graph->samples[i].function],
			    &(struct figures){ .samples = graph->samples[i].count });
	for (size_t i = 0; i < graph->function_count; i++)
		figures_add(&profile->sum, &profile->functions[i]);
	profile->sum.total = profile->sum.self;
}

void profile_free(struct profile *profile)
{
	scopes_free(&profile->scopes);
	calls_free(&profile->graph);
	free(profile->functions);
	free(profile->edges);
}

uint64_t profile_sampled_time(const struct profile *profile, uint64_t samples)
{
	const struct clock clock = { .rate = profile->graph.rate };

	return clock.rate ? clock_nanoseconds(&clock, samples) : 0;
}
