/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A profile as one flat list, in which every sample, call and nanosecond stands exactly once.
 * The exports for other profilers are made from it.
 */
#ifndef PROFBUF_ANALYSIS_TALLIES_H
#define PROFBUF_ANALYSIS_TALLIES_H

#include "lib/profile/profile.h"

/* Times are in nanoseconds, and samples are at the graph's rate. */
enum figure {
	FIGURE_CALLS,
	FIGURE_SAMPLES,
	FIGURE_CPU,
	FIGURE_SELF,
	FIGURE_TOTAL,
	FIGURE_SCOPE_CALLS,
	FIGURE_SCOPE_TIME,
	FIGURE_BLOCKED,
	FIGURE_RUNNABLE,
	FIGURES
};

struct tally {
	/* The list of the profile that @index is for. */
	enum {
		TALLY_FUNCTION, /* its total time */
		TALLY_ARC, /* the calls and self time that no stack has */
		TALLY_SAMPLE, /* the samples that no stack has */
		TALLY_SCOPE,
		TALLY_STACK, /* a frame, for the stack that ends there */
	} kind;
	size_t index;
	const char *interval; /* a label, or NULL; only tallies_split() sets it */
	uint64_t values[FIGURES];
};

NAMED_ARRAY(tallies, struct tally);

/* An address in one of the graph's functions. */
struct place {
	size_t function;
	uint64_t offset;
	bool whole; /* it stands for the function, and not for one of its instructions */
};

NAMED_ARRAY(places, struct place);

/* What an export calls the caller of whatever was recorded without a stack. */
#define NO_STACK_NAME "<no stack>"

/* tallies.c: the caller frees the arrays that these return. */
struct tallies tallies_find(const struct profile *profile);

/* The tally's own place, and then those of its callers. A scope has none. */
struct places tally_places(const struct profile *profile, const struct tally *tally);

/* The source of a place in @function, as locator_find() gives it. */
struct inline_stack place_lines(const struct locator *locator, const struct function *function,
				const struct place *place);

/* Who ran the tally's code, or NULL if that is not known. */
const struct actor *tally_actor(const struct profile *profile, const struct tally *tally);

void values_add(uint64_t sum[FIGURES], const uint64_t part[FIGURES]);
bool values_are_zero(const uint64_t values[FIGURES]);

/* The samples that stand for so much CPU time. */
uint64_t samples_in(const struct profile *profile, uint64_t time);

/*
 * tally_intervals.c: moves the share of each labelled interval out of @tallies, and into new tallies that
 * have its label. No sum changes, and a tally may be left with only zeros. @labels holds the texts.
 */
void tallies_split(struct tallies *tallies, const struct profile *profile, struct set *labels);

/* inclusive_cost.c */

/*
 * All the calls from one call site to one function. Each stack also has a call from its actor.
 * As callers, the actors follow the graph's functions, and NO_STACK_NAME follows the actors.
 */
struct call_cost {
	size_t caller, callee;
	uint64_t site;
	uint64_t calls; /* 0 if they were not counted */
	uint64_t values[FIGURES]; /* of the callee and all that it calls */
};

NAMED_ARRAY(call_costs, struct call_cost);

/* By caller, site and callee. The costs of the calls into a function add up to its own. */
struct call_costs inclusive_costs(const struct profile *profile, struct tallies tallies);

#endif
