/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the files that read records into a call graph share, while they do so.
 */
#ifndef PROFBUF_PROFILE_GRAPH_BUILDER_H
#define PROFBUF_PROFILE_GRAPH_BUILDER_H

#include "lib/profile/profile.h"

/* What a firmware has measured of the samples that it declared one rate for. */
struct sample_rate {
	const struct build *build;
	uint32_t declared;
	uint32_t actual; /* 0 if the measurement cannot tell */
	double gaps, as_declared, seconds;
	double ticks; /* of the longest measurement */
	double clock; /* its ticks a second */
	bool cycles; /* that clock may stop while the core sleeps */
};

NAMED_ARRAY(sample_rates, struct sample_rate);

/* Until the functions are known, the graph refers to them by indexes into @references. */
struct graph_builder {
	struct call_graph *graph;
	const struct selection *selection;
	struct symbols *recorded; /* the capture's symbols, for each build */
	struct set names; /* theirs, once their batch is gone */
	struct references references;
	struct set frames, actors; /* each numbers the graph's list of that name */
	struct set matched_tasks; /* the filter's words that have matched */
	struct set timed,
		subtracted; /* the recordings that have times, and those without the cost */
	uint32_t stack_rate; /* the highest of any sampled stacks */
	struct sample_rates rates;
};

/* call_graph.c: returns what stands for the function at @location. */
size_t graph_refer(struct graph_builder *builder, struct location location, bool entry);

/* Reads an address in @build. */
struct location location_read(struct cursor *cursor, const struct build *build);

/* Reads an image's number and an address in it. Code in no known image has no build. */
struct location location_read_anywhere(struct cursor *cursor, const struct selection *selection,
				       uint64_t recording);

/* actors.c: reads a context and a task's name. Returns NO_ACTOR if the user chose others. */
#define NO_ACTOR SIZE_MAX
size_t actor_read(struct graph_builder *builder, struct cursor *cursor);

/* Once all records are read, names any word of that choice that has matched nothing. */
void actors_check_choice(const struct graph_builder *builder);

/* sample_rates.c: fills in @builder->rates, with a note for each declared rate that is wrong. */
void sample_rates_read(struct graph_builder *builder);

/* The measured rate of the samples for which @build declared that one, or 0. */
uint32_t sample_rate_measured(struct sample_rates rates, const struct build *build,
			      uint32_t declared);

/* stacks.c: adds a STACKS record, unless it leaves @cursor bad. */
void stacks_read(struct graph_builder *builder, struct cursor *cursor, uint64_t recording);

/* latency.c: likewise for a LATENCY record. */
void latency_read(struct graph_builder *builder, const struct build *build, struct cursor *cursor,
		  uint64_t recording);

/* Combines the graph's latencies that have the same method, function and actor. */
void latencies_merge(struct call_graph *graph);

/* Once all records are read, sets the graph's @subtracted. */
void latencies_judge_cost(const struct graph_builder *builder);

#endif
