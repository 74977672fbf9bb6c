// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/model/ticks.h"
#include "lib/report/summary.h"

uint64_t rank_weight(enum rank rank, const struct figures *figures)
{
	if (rank == RANK_SELF)
		return figures->self;
	return rank == RANK_SAMPLES ? figures->samples : figures->calls;
}

static int by_heat(const void *a, const void *b)
{
	const struct ranked *x = *(struct ranked *const *)a, *y = *(struct ranked *const *)b;

	for (enum rank rank = RANK_SELF; rank <= RANK_CALLS; rank++)
		if (rank_weight(rank, x->figures) != rank_weight(rank, y->figures))
			return rank_weight(rank, x->figures) > rank_weight(rank, y->figures) ? -1 :
											       1;
	return strcmp(x->name, y->name);
}

static int by_weight(const void *a, const void *b)
{
	const struct edge *x = *(struct edge *const *)a, *y = *(struct edge *const *)b;

	if (x->figures.total != y->figures.total)
		return compare_numbers(y->figures.total, x->figures.total);
	if (x->figures.calls != y->figures.calls)
		return compare_numbers(y->figures.calls, x->figures.calls);
	return compare_numbers(x, y);
}

static int by_total(const void *a, const void *b)
{
	const struct scope *x = *(struct scope *const *)a, *y = *(struct scope *const *)b;

	return x->total != y->total ? compare_numbers(y->total, x->total) : compare_numbers(x, y);
}

static void rank_functions(struct summary *summary)
{
	const struct profile *profile = &summary->profile;

	summary->count = profile->graph.function_count;
	summary->functions = xcalloc(summary->count, sizeof(*summary->functions));
	summary->order = xcalloc(summary->count, sizeof(struct ranked *));
	for (size_t i = 0; i < summary->count; i++) {
		const struct function *function = &profile->graph.functions[i];

		summary->functions[i] = (struct ranked){
			.name = function->name,
			.image = function->start.build ? function->start.build->name : NULL,
			.figures = &profile->functions[i],
		};
		summary->order[i] = &summary->functions[i];
	}
	sort_array(summary->order, summary->count, by_heat);
	for (size_t i = 0; i < summary->count; i++)
		summary->order[i]->position = i;
}

static void find_neighbours(struct summary *summary)
{
	for (size_t i = 0; i < summary->profile.edge_count; i++) {
		const struct edge *edge = &summary->profile.edges[i];
		struct neighbours *callers = &summary->functions[edge->callee].callers;
		struct neighbours *callees = &summary->functions[edge->caller].callees;

		*append(callers->list, callers->count) = edge;
		*append(callees->list, callees->count) = edge;
		if (edge->figures.timed)
			summary->timed_calls =
				add_counts(summary->timed_calls, edge->figures.calls);
	}
	for (size_t i = 0; i < summary->count; i++) {
		struct ranked *function = &summary->functions[i];

		sort_array(function->callers.list, function->callers.count, by_weight);
		sort_array(function->callees.list, function->callees.count, by_weight);
	}
}

void summary_init(struct summary *summary, const struct selection *selection,
		  const struct source_options *options, struct findings *findings)
{
	const struct profile *profile = &summary->profile;

	*summary = (struct summary){ .selection = selection };
	sources_init(&summary->sources, selection, options, findings);
	profile_init(&summary->profile, selection, findings);
	calls_suggest_elf(&profile->graph, findings);

	while (summary->rank < RANK_CALLS && !rank_weight(summary->rank, &profile->sum))
		summary->rank++;
	rank_functions(summary);
	find_neighbours(summary);
	summary->hooks_time =
		whole_nanoseconds(profile->graph.timing_cost * (double)summary->timed_calls);

	summary->timers = xcalloc(profile->scopes.count, sizeof(struct scope *));
	for (size_t i = 0; i < profile->scopes.count; i++)
		summary->timers[i] = &profile->scopes.list[i];
	sort_array(summary->timers, profile->scopes.count, by_total);
}

void summary_free(struct summary *summary)
{
	for (size_t i = 0; i < summary->count; i++) {
		free(summary->functions[i].callers.list);
		free(summary->functions[i].callees.list);
	}
	free(summary->functions);
	free(summary->order);
	free(summary->timers);
	profile_free(&summary->profile);
	sources_free(&summary->sources);
}

bool summary_is_empty(const struct summary *summary)
{
	return !summary->sources.count && !summary->count && !summary->profile.scopes.count;
}
