// SPDX-License-Identifier: GPL-2.0
/*
 * Lists a profile's figures as tallies. A target reports most samples and timed calls twice, by
 * address and by stack. The stack says more, so an address keeps only what no stack has.
 */
#include "lib/analysis/tallies.h"

/* How much of a figure the stacks hold at some place, and have yet to take from other tallies. */
struct claim {
	uint64_t key[2];
	uint64_t values[FIGURES];
};

NAMED_ARRAY(claims, struct claim);

void values_add(uint64_t sum[FIGURES], const uint64_t part[FIGURES])
{
	for (enum figure figure = 0; figure < FIGURES; figure++)
		sum[figure] = add_saturating(sum[figure], part[figure]);
}

bool values_are_zero(const uint64_t values[FIGURES])
{
	return !memcmp(values, (uint64_t[FIGURES]){}, sizeof(uint64_t[FIGURES]));
}

uint64_t samples_in(const struct profile *profile, uint64_t time)
{
	long double samples = (long double)time * profile->graph.rate / 1e9L + 0.5L;

	return samples < 0x1p64L ? (uint64_t)samples : UINT64_MAX;
}

static void add_stacks(struct tallies *tallies, const struct profile *profile)
{
	for_each(frame, profile->graph.frames) {
		const uint64_t *time = frame->costs.time;
		struct tally tally = { TALLY_STACK, frame - profile->graph.frames.items };

		tally.values[FIGURE_CALLS] = frame->costs.count[PROFBUF_MEASURE_TIMED];
		tally.values[FIGURE_SAMPLES] = samples_in(profile, time[PROFBUF_MEASURE_SAMPLED]);
		tally.values[FIGURE_CPU] = time[PROFBUF_MEASURE_SAMPLED];
		tally.values[FIGURE_SELF] = time[PROFBUF_MEASURE_TIMED];
		tally.values[FIGURE_BLOCKED] = time[PROFBUF_MEASURE_BLOCKED];
		tally.values[FIGURE_RUNNABLE] = time[PROFBUF_MEASURE_RUNNABLE];
		if (!values_are_zero(tally.values))
			*append(*tallies) = tally;
	}
}

static int by_key(const void *left, const void *right)
{
	const struct claim *a = left, *b = right;

	return cmp_int(a->key[0], b->key[0]) ?: cmp_int(a->key[1], b->key[1]);
}

static void add_claim(void *kept, void *other)
{
	values_add(((struct claim *)kept)->values, ((struct claim *)other)->values);
}

/* A sample is told by its address, and an arc by its two functions. */
static struct claim claim_of(const struct call_graph *graph, const struct tally *tally, bool as_arc)
{
	const struct frame *frame;

	if (tally->kind == TALLY_SAMPLE)
		return (struct claim){ { graph->samples.items[tally->index].function,
					 graph->samples.items[tally->index].offset } };
	if (tally->kind == TALLY_ARC)
		return (struct claim){ { graph->arcs.items[tally->index].callee,
					 graph->arcs.items[tally->index].caller } };
	frame = &graph->frames.items[tally->index];
	if (!as_arc)
		return (struct claim){ { frame->function, frame->offset } };
	if (frame->parent == NO_FRAME)
		return (struct claim){ { frame->function, NO_FRAME } };
	return (struct claim){ { frame->function, graph->frames.items[frame->parent].function } };
}

static void settle(struct tallies tallies, const struct call_graph *graph, struct claims claims,
		   bool by_function)
{
	for_each(tally, tallies) {
		struct claim wanted = claim_of(graph, tally, false), *claim;

		if (by_function)
			wanted.key[1] = 0;
		claim = array_find(claims, &wanted, by_key);
		for (enum figure figure = 0; claim && figure < FIGURES; figure++) {
			uint64_t both = MIN(tally->values[figure], claim->values[figure]);

			tally->values[figure] -= both;
			claim->values[figure] -= both;
		}
	}
}

/* A firmware's full tree gives a call's time to a caller, which then claims more than its own. */
static void settle_surplus(struct tallies tallies, struct claims claims)
{
	uint64_t surplus = 0;

	for_each(claim, claims)
		surplus = add_saturating(surplus, claim->values[FIGURE_SELF]);
	for_each(tally, tallies) {
		uint64_t both = MIN(tally->values[FIGURE_SELF], surplus);

		tally->values[FIGURE_SELF] -= both;
		surplus -= both;
	}
}

/*
 * Takes what @stacks hold out of @tallies, which are all arcs or all samples. A stack may have another
 * address or caller for the same event, so what matches nothing is taken anywhere in its function.
 */
static void leave_out_stacks(struct tallies tallies, const struct call_graph *graph,
			     struct tallies stacks)
{
	AUTO_FREE struct claims claims = {};

	if (!tallies.count)
		return;
	for_each(stack, stacks) {
		*append(claims) = claim_of(graph, stack, tallies.items->kind == TALLY_ARC);
		values_add(array_last(claims)->values, stack->values);
	}
	array_merge(claims, by_key, add_claim);
	settle(tallies, graph, claims, false);
	for_each(claim, claims)
		claim->key[1] = 0;
	array_merge(claims, by_key, add_claim);
	settle(tallies, graph, claims, true);
	settle_surplus(tallies, claims);
}

static void add_all(struct tallies *tallies, struct tallies more)
{
	for_each(tally, more)
		if (!values_are_zero(tally->values))
			*append(*tallies) = *tally;
}

static void add_arcs(struct tallies *tallies, const struct call_graph *graph, struct tallies stacks)
{
	AUTO_FREE struct tallies arcs = {};

	for_each(arc, graph->arcs)
		*append(arcs) = (struct tally){
			TALLY_ARC,
			arc - graph->arcs.items,
			.values = { [FIGURE_CALLS] = arc->figures.calls,
				    [FIGURE_SELF] = arc->figures.self },
		};
	leave_out_stacks(arcs, graph, stacks);
	add_all(tallies, arcs);
}

static void add_samples(struct tallies *tallies, const struct profile *profile,
			struct tallies stacks)
{
	const struct sample *all = profile->graph.samples.items;
	uint64_t count = 0, time = 0; /* of the function so far, so that it is rounded once */
	AUTO_FREE struct tallies samples = {};

	for_each(sample, profile->graph.samples)
		*append(samples) = (struct tally){ TALLY_SAMPLE, sample - all,
						   .values[FIGURE_SAMPLES] = sample->count };
	leave_out_stacks(samples, &profile->graph, stacks);
	for_each(tally, samples) {
		if (tally->index && all[tally->index - 1].function != all[tally->index].function)
			count = time = 0;
		count = add_saturating(count, tally->values[FIGURE_SAMPLES]);
		tally->values[FIGURE_CPU] = profile_sampled_time(profile, count) - time;
		time += tally->values[FIGURE_CPU];
	}
	add_all(tallies, samples);
}

struct tallies tallies_find(const struct profile *profile)
{
	const struct call_graph *graph = &profile->graph;
	AUTO_FREE struct tallies stacks = {};
	struct tallies tallies = {};

	add_stacks(&stacks, profile);
	for_each(function, graph->functions)
		if (function->figures.total)
			*append(tallies) =
				(struct tally){ TALLY_FUNCTION, function - graph->functions.items,
						.values[FIGURE_TOTAL] = function->figures.total };
	add_arcs(&tallies, graph, stacks);
	add_samples(&tallies, profile, stacks);
	for_each(scope, profile->scopes)
		*append(tallies) = (struct tally){
			TALLY_SCOPE,
			scope - profile->scopes.items,
			.values = { [FIGURE_SCOPE_CALLS] = scope->calls,
				    [FIGURE_SCOPE_TIME] = scope->total },
		};
	add_all(&tallies, stacks);
	return tallies;
}

static struct place whole_function(const struct call_graph *graph, size_t index)
{
	return (struct place){ index, graph->functions.items[index].start.offset, true };
}

struct places tally_places(const struct profile *profile, const struct tally *tally)
{
	const struct call_graph *graph = &profile->graph;
	struct places places = {};

	if (tally->kind == TALLY_FUNCTION) {
		/* With no caller, whose own total already holds this one. */
		*append(places) = whole_function(graph, tally->index);
	} else if (tally->kind == TALLY_ARC) {
		const struct arc *arc = &graph->arcs.items[tally->index];

		*append(places) = whole_function(graph, arc->callee);
		*append(places) = (struct place){ arc->caller, arc->site };
	} else if (tally->kind == TALLY_SAMPLE) {
		const struct sample *sample = &graph->samples.items[tally->index];

		*append(places) = (struct place){ sample->function, sample->offset };
	} else if (tally->kind == TALLY_STACK) {
		for_each_caller(frame, graph, &graph->frames.items[tally->index])
			*append(places) = (struct place){ frame->function, frame->offset };
	}
	return places;
}

struct inline_stack place_lines(const struct locator *locator, const struct function *function,
				const struct place *place)
{
	if (place->whole)
		return locator_definition(locator, function);
	return locator_find(locator, function, place->offset);
}

const struct actor *tally_actor(const struct profile *profile, const struct tally *tally)
{
	const struct call_graph *graph = &profile->graph;

	if (tally->kind != TALLY_STACK)
		return NULL;
	return &graph->actors.items[graph->frames.items[tally->index].actor];
}
