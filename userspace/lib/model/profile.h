/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a selection says of each function and scope: the figures that every report,
 * screen and export shows. It points into the selection, which must outlive it.
 */
#ifndef PROFBUF_PROFILE_H
#define PROFBUF_PROFILE_H

#include "lib/model/calls.h"
#include "lib/model/scopes.h"

/* Times are in nanoseconds, and sums stop at UINT64_MAX. */
struct figures {
	uint64_t calls;
	uint64_t samples;
	uint64_t self; /* measured by the timing hooks; 0 unless @timed */
	uint64_t total; /* likewise; a recursion counts once */
	bool timed;
};

/* All the arcs from one function to another, whatever their call sites. */
struct edge {
	size_t caller, callee;
	struct figures figures; /* the callee's, for these calls; no samples */
};

struct profile {
	struct call_graph graph;
	struct figures *functions; /* one for each of the graph's */
	struct edge *edges; /* by caller, then callee */
	size_t edge_count;
	struct figures sum; /* of all functions; its total is its self time */
	struct scopes scopes;
};

void profile_init(struct profile *profile, const struct selection *selection,
		  struct findings *findings);
void profile_free(struct profile *profile);

void figures_add(struct figures *sum, const struct figures *part);

/* The order of the edges, for bsearch(). */
int edge_compare(const void *a, const void *b);

/* The time that so many samples stand for. */
uint64_t profile_sampled_time(const struct profile *profile, uint64_t samples);

#endif
