// SPDX-License-Identifier: GPL-2.0
/*
 * Builds the model from its parts. It adds up each function's figures, joins the arcs between
 * each pair of functions, and ranks functions and timers with the hottest first.
 */
#include "lib/profile/profile.h"

uint64_t figures_heat(const struct figures *figures, enum heat heat)
{
	if (heat == HEAT_SELF)
		return figures->self;
	return heat == HEAT_SAMPLES ? figures->samples : figures->calls;
}

int call_compare(const void *left, const void *right)
{
	const struct call *a = left, *b = right;

	return cmp_int(a->caller, b->caller) ?: cmp_int(a->callee, b->callee);
}

static void add_call(void *kept, void *other)
{
	figures_add(&((struct call *)kept)->figures, &((struct call *)other)->figures);
}

static int hottest_first(const void *left, const void *right)
{
	const struct function *a = *(struct function *const *)left;
	const struct function *b = *(struct function *const *)right;
	int order = 0;

	for (enum heat heat = HEAT_SELF; heat <= HEAT_CALLS && !order; heat++)
		order = cmp_int(figures_heat(&b->figures, heat), figures_heat(&a->figures, heat));
	return order ?: strcmp(a->name, b->name);
}

static int heaviest_first(const void *left, const void *right)
{
	const struct call *a = *(struct call *const *)left, *b = *(struct call *const *)right;

	if (a->figures.total != b->figures.total)
		return cmp_int(b->figures.total, a->figures.total);
	return cmp_int(b->figures.calls, a->figures.calls) ?: cmp_int(a, b);
}

static int longest_first(const void *left, const void *right)
{
	const struct scope *a = *(struct scope *const *)left, *b = *(struct scope *const *)right;

	return cmp_int(b->total, a->total) ?: cmp_int(a, b);
}

static void add_figures(struct profile *profile)
{
	struct function *functions = profile->graph.functions.items;

	for_each(arc, profile->graph.arcs)
		*append(profile->calls) = (struct call){ &functions[arc->caller],
							 &functions[arc->callee], arc->figures };
	array_merge(profile->calls, call_compare, add_call);
	for_each(call, profile->calls) {
		*append(call->callee->callers) = call;
		*append(call->caller->callees) = call;
		figures_add(&call->callee->figures, &call->figures);
		if (call->figures.timed)
			profile->timed_calls =
				add_saturating(profile->timed_calls, call->figures.calls);
	}
	for_each(sample, profile->graph.samples)
		figures_add(&functions[sample->function].figures,
			    &(struct figures){ .samples = sample->count });
	for_each(function, profile->graph.functions)
		figures_add(&profile->sum, &function->figures);
	profile->sum.total = profile->sum.self;
}

static void rank(struct profile *profile)
{
	while (profile->heat < HEAT_CALLS && !figures_heat(&profile->sum, profile->heat))
		profile->heat++;
	for_each(function, profile->graph.functions) {
		array_sort(function->callers, heaviest_first);
		array_sort(function->callees, heaviest_first);
		*append(profile->ranked) = function;
	}
	array_sort(profile->ranked, hottest_first);
	for (size_t i = 0; i < profile->ranked.count; i++)
		profile->ranked.items[i]->rank = i;
	for_each(scope, profile->scopes)
		*append(profile->timers) = scope;
	array_sort(profile->timers, longest_first);
}

/* One interval may be shorter than a tick of the clock, so only the totals are judged. */
static void check_clocks(const struct profile *profile)
{
	const struct scope *scope = profile->timers.count ? *profile->timers.items : NULL;

	if (!profile->selection->totals)
		return;
	if (scope && !scope->total && scope->cost <= 0)
		diag_stopped_clock("scope");
	if (profile->tasks.count && !profile->tasks.items->time)
		diag_stopped_clock("task");
}

void profile_init(struct profile *profile, const struct selection *selection,
		  const struct source_choice *choice)
{
	bool whole = !filter_has_actors(&selection->filter);

	*profile = (struct profile){ .selection = selection };
	if (choice && whole)
		sources_init(&profile->sources, selection, choice);
	call_graph_init(&profile->graph, selection);
	call_graph_suggest_elf(&profile->graph);
	if (whole)
		scopes_init(&profile->scopes, selection);
	tasks_init(&profile->tasks, selection);
	add_figures(profile);
	stacks_add_figures(profile);
	rank(profile);
	check_clocks(profile);
	if (choice && whole)
		call_coverage_init(&profile->call_coverage, &profile->graph, selection);
}

void profile_free(struct profile *profile)
{
	sources_free(&profile->sources);
	call_graph_free(&profile->graph);
	call_coverage_free(&profile->call_coverage);
	scopes_free(&profile->scopes);
	tasks_free(&profile->tasks);
	free(profile->calls.items);
	free(profile->ranked.items);
	free(profile->timers.items);
}

bool profile_is_empty(const struct profile *profile)
{
	return !profile->sources.files.count && !profile->ranked.count && !profile->scopes.count &&
	       !profile->tasks.count && !profile->call_coverage.total &&
	       !profile->call_coverage.unknown.count;
}

uint64_t profile_sampled_time(const struct profile *profile, uint64_t samples)
{
	const struct clock clock = { .rate = profile->graph.rate };

	return clock.rate ? clock_nanoseconds(&clock, samples) : 0;
}
