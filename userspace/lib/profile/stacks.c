// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the STACKS records of a selection into one tree of frames. Equal stacks are combined, over
 * all intervals and recordings, and only those that pass through a chosen image are kept.
 */
#include "lib/profile/graph_builder.h"

/* An entry of one record. */
struct entry {
	size_t parent; /* among the entries, or NO_FRAME for an actor's */
	size_t actor;
	uint32_t depth;
	struct location location;
	uint64_t count, value;
	bool chosen; /* its stack passes through a chosen image */
	bool needed; /* it, or a frame that it leads to, is kept */
	size_t frame;
};

NAMED_ARRAY(entries, struct entry);

void costs_add(struct costs *sum, const struct costs *part)
{
	for (int measure = 0; measure < PROFBUF_MEASURES; measure++) {
		sum->count[measure] = add_saturating(sum->count[measure], part->count[measure]);
		sum->time[measure] = add_saturating(sum->time[measure], part->time[measure]);
	}
}

static struct entry read_entry(struct graph_builder *builder, struct cursor *cursor,
			       struct entries entries, uint64_t recording)
{
	uint64_t up = cursor_uint(cursor);
	struct entry entry = { NO_FRAME, .frame = NO_FRAME };
	const struct entry *parent;

	cursor_require(cursor, up <= entries.count);
	if (!up || up > entries.count) {
		entry.actor = actor_read(builder, cursor);
		return entry;
	}
	entry.parent = entries.count - up;
	parent = &entries.items[entry.parent];
	entry.actor = parent->actor;
	entry.depth = parent->depth + 1;
	entry.location = location_read_anywhere(cursor, builder->selection, recording);
	entry.count = cursor_uint(cursor);
	entry.value = cursor_uint(cursor);
	entry.chosen = parent->chosen || is_profiled_code(entry.location.build);
	entry.needed = entry.chosen && entry.actor != NO_ACTOR && (entry.count || entry.value);
	cursor_require(cursor, entry.depth <= PROFBUF_MAX_STACK_DEPTH);
	return entry;
}

static size_t find_frame(struct graph_builder *builder, size_t parent, const struct entry *entry)
{
	const struct location *at = &entry->location;
	const uint64_t key[] = { parent, entry->actor, (uintptr_t)at->build, at->section,
				 at->offset };
	size_t index = set_intern(&builder->frames, span_of_value(key))->index;

	if (index == builder->graph->frames.count)
		*append(builder->graph->frames) = (struct frame){
			.parent = parent,
			.actor = entry->actor,
			.function = graph_refer(builder, *at, false),
			.offset = at->offset,
		};
	return index;
}

void stacks_read(struct graph_builder *builder, struct cursor *cursor, uint64_t recording)
{
	uint64_t measure = cursor_uint(cursor);
	const struct clock clock = { .rate = cursor_uint(cursor) };
	AUTO_FREE struct entries entries = {};

	/* A later release may measure something else. */
	if (!cursor_require(cursor, clock.rate) || measure >= PROFBUF_MEASURES)
		return;
	while (cursor->left) {
		struct entry entry = read_entry(builder, cursor, entries, recording);

		*append(entries) = entry;
	}
	if (cursor->bad)
		return;

	for (size_t i = entries.count; i--;)
		if (entries.items[i].needed && entries.items[i].parent != NO_FRAME)
			entries.items[entries.items[i].parent].needed = true;
	for_each(entry, entries) {
		struct costs costs = {};

		if (!entry->needed || entry->parent == NO_FRAME)
			continue;
		entry->frame = find_frame(builder, entries.items[entry->parent].frame, entry);
		costs.count[measure] = entry->count;
		costs.time[measure] = clock_nanoseconds(&clock, entry->value);
		if (entry->chosen)
			costs_add(&builder->graph->frames.items[entry->frame].costs, &costs);
	}
	if (measure == PROFBUF_MEASURE_SAMPLED && clock.rate <= UINT32_MAX)
		builder->stack_rate = MAX(builder->stack_rate, clock.rate);
}

bool frame_has_costs(const struct frame *frame)
{
	return memcmp(&frame->costs, &(struct costs){}, sizeof(frame->costs)) != 0;
}

/* A function that is on one stack several times counts once. */
void stacks_add_figures(struct profile *profile)
{
	struct call_graph *graph = &profile->graph;
	AUTO_FREE const struct frame **last_seen = xcalloc(graph->functions.count, sizeof(void *));

	for_each(frame, graph->frames) {
		if (!frame_has_costs(frame))
			continue;
		costs_add(&profile->stack_costs, &frame->costs);
		costs_add(&graph->actors.items[frame->actor].costs, &frame->costs);
		costs_add(&graph->functions.items[frame->function].innermost, &frame->costs);
		for_each_caller(on_stack, graph, frame) {
			if (last_seen[on_stack->function] == frame)
				continue;
			last_seen[on_stack->function] = frame;
			costs_add(&graph->functions.items[on_stack->function].inclusive,
				  &frame->costs);
		}
	}
}
