// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the LATENCY records of a selection, which say how long each function's calls took for each
 * actor. It adds them up over intervals, recordings and actors, and finds percentiles.
 */
#include "lib/profile/graph_builder.h"

/* The last bucket ends at 2^63 ns. */
#define BUCKETS (60 * PROFBUF_OCTAVE)

/* An entry of one record. */
struct entry {
	struct location location;
	struct latency latency;
};

bool is_only_probed(const struct call_graph *graph)
{
	return graph->latencies.count && !graph->arcs.count && !graph->samples.count &&
	       !graph->frames.count;
}

uint64_t latency_bound(uint32_t bucket)
{
	uint64_t step = bucket % PROFBUF_OCTAVE;

	if (bucket < PROFBUF_OCTAVE)
		return bucket;
	return (PROFBUF_OCTAVE + step) << (bucket / PROFBUF_OCTAVE - 1);
}

uint64_t latency_percentile(const struct latency *latency, unsigned int percent)
{
	uint64_t rank =
		latency->calls / 100 * percent + (latency->calls % 100 * percent + 99) / 100;
	uint64_t seen = 0;

	for_each(bucket, latency->buckets) {
		uint64_t low = latency_bound(bucket->number);
		uint64_t width = latency_bound(bucket->number + 1) - low;

		seen = add_saturating(seen, bucket->calls);
		/* A lone call's time is known exactly, unless it was within a recursion. */
		if (latency->calls == 1 && latency->total - low < width)
			return latency->total;
		if (seen >= rank)
			return low + width / 2;
	}
	return 0;
}

static void read_times(struct latency *latency, struct cursor *cursor)
{
	uint64_t calls, number = 0;

	latency->total = cursor_uint(cursor);
	latency->self = cursor_uint(cursor);
	latency->waiting = cursor_uint(cursor);
	latency->self_waiting = cursor_uint(cursor);
	while ((calls = cursor_uint(cursor))) {
		number = add_saturating(number, cursor_uint(cursor));
		if (!cursor_require(cursor, number < BUCKETS))
			return;
		*append(latency->buckets) = (struct bucket){ number, calls };
		latency->calls = add_saturating(latency->calls, calls);
	}
}

/* An increment has such an entry for each function that was not called in it. */
static bool is_empty(const struct latency *latency)
{
	return !latency->calls && !latency->total && !latency->self;
}

/* TIMES records do not say who was running, so for a choice of actors these stand in. */
static void add_arc(struct graph_builder *builder, const struct latency *latency)
{
	const struct location unknown = { .section = PROFBUF_CALLER_UNKNOWN };

	*append(builder->graph->arcs) = (struct arc){
		.caller = graph_refer(builder, unknown, false),
		.callee = latency->function,
		.figures = { .calls = latency->calls,
			     .self = latency->self,
			     .total = latency->total,
			     .timed = true },
	};
}

void latency_read(struct graph_builder *builder, const struct build *build, struct cursor *cursor,
		  uint64_t recording)
{
	uint64_t method = cursor_uint(cursor), flags = cursor_uint(cursor);
	double cost = (double)cursor_uint(cursor) / PROFBUF_COST_CALLS;
	bool timed = method == PROFBUF_METHOD_TIMING;
	struct call_graph *graph = builder->graph;
	AUTO_FREE ARRAY(struct entry) entries = {};

	/* A later release may time calls in another way. */
	if (method >= PROFBUF_METHODS)
		return;
	while (cursor->left) {
		struct entry *entry = append(entries);

		*entry = (struct entry){ location_read(cursor, build), { method, .flags = flags } };
		entry->latency.actor = actor_read(builder, cursor);
		read_times(&entry->latency, cursor);
	}
	for_each(entry, entries) {
		if (cursor->bad || entry->latency.actor == NO_ACTOR || is_empty(&entry->latency)) {
			free(entry->latency.buckets.items);
			continue;
		}
		entry->latency.function = graph_refer(builder, entry->location, true);
		*append(graph->latencies) = entry->latency;
		if (timed && filter_has_actors(&builder->selection->filter))
			add_arc(builder, &entry->latency);
	}
	if (cursor->bad || !timed)
		return;
	graph->timing_cost = MAX(graph->timing_cost, cost);
	set_add(&builder->timed, span_of_value(recording));
	if (flags & PROFBUF_LATENCY_SUBTRACTED)
		set_add(&builder->subtracted, span_of_value(recording));
}

void latencies_judge_cost(const struct graph_builder *builder)
{
	if (builder->subtracted.count)
		builder->graph->subtracted = builder->subtracted.count == builder->timed.count ?
						     SUBTRACTED_ALL :
						     SUBTRACTED_SOME;
}

static int by_number(const void *left, const void *right)
{
	return cmp_int(((const struct bucket *)left)->number,
		       ((const struct bucket *)right)->number);
}

static void add_bucket(void *kept, void *other)
{
	struct bucket *sum = kept, *bucket = other;

	sum->calls = add_saturating(sum->calls, bucket->calls);
}

/* The buckets are left out of order. */
static void add_latency(struct latency *sum, const struct latency *part)
{
	sum->flags &= part->flags;
	sum->calls = add_saturating(sum->calls, part->calls);
	sum->total = add_saturating(sum->total, part->total);
	sum->self = add_saturating(sum->self, part->self);
	sum->waiting = add_saturating(sum->waiting, part->waiting);
	sum->self_waiting = add_saturating(sum->self_waiting, part->self_waiting);
	for_each(bucket, part->buckets)
		*append(sum->buckets) = *bucket;
}

static void absorb(void *kept, void *other)
{
	add_latency(kept, other);
	free(((struct latency *)other)->buckets.items);
}

static int by_function(const void *left, const void *right)
{
	const struct latency *a = left, *b = right;

	return cmp_int(a->method, b->method) ?: cmp_int(a->function, b->function);
}

static int by_function_and_actor(const void *left, const void *right)
{
	const struct latency *a = left, *b = right;

	return by_function(a, b) ?: cmp_int(a->actor, b->actor);
}

void latencies_merge(struct call_graph *graph)
{
	array_merge(graph->latencies, by_function_and_actor, absorb);
	for_each(latency, graph->latencies)
		array_merge(latency->buckets, by_number, add_bucket);
}

static int longest_first(const struct latency *a, const struct latency *b)
{
	return cmp_int(b->total, a->total) ?: by_function_and_actor(a, b);
}

static int longest_part_first(const void *left, const void *right)
{
	return longest_first(*(struct latency *const *)left, *(struct latency *const *)right);
}

static int longest_sum_first(const void *left, const void *right)
{
	return longest_first(&((const struct function_latency *)left)->sum,
			     &((const struct function_latency *)right)->sum);
}

struct function_latencies latencies_rank(const struct call_graph *graph)
{
	struct function_latencies ranked = {};

	for_each_run(first, end, graph->latencies, by_function) {
		struct function_latency all = {
			.sum = { first->method, first->function, NO_ACTOR, first->flags },
		};

		for (const struct latency *part = first; part < end; part++) {
			add_latency(&all.sum, part);
			*append(all.parts) = part;
		}
		array_merge(all.sum.buckets, by_number, add_bucket);
		array_sort(all.parts, longest_part_first);
		*append(ranked) = all;
	}
	array_sort(ranked, longest_sum_first);
	return ranked;
}

void latencies_free(struct function_latencies *latencies)
{
	for_each(latency, *latencies) {
		free(latency->sum.buckets.items);
		free(latency->parts.items);
	}
	free(latencies->items);
}
