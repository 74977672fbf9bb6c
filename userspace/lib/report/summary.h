/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that a report says of one selection, with the hottest first. It points into
 * the selection, which must outlive it.
 */
#ifndef PROFBUF_SUMMARY_H
#define PROFBUF_SUMMARY_H

#include "lib/gcov/sources.h"
#include "lib/model/profile.h"

/* What makes a function hot: the first of these that the selection has. */
enum rank {
	RANK_SELF,
	RANK_SAMPLES,
	RANK_CALLS,
};

/* The edges on one side of a function, the heaviest first. */
struct neighbours {
	const struct edge **list;
	size_t count;
};

struct ranked {
	const char *name;
	const char *image; /* NULL for a caller that is no function, such as <interrupt> */
	const struct figures *figures;
	size_t position; /* in the summary's order */
	struct neighbours callers, callees;
};

struct summary {
	const struct selection *selection;
	struct sources sources;
	struct profile profile;
	enum rank rank;
	struct ranked *functions; /* one for each of the graph's */
	struct ranked **order;
	size_t count;
	const struct scope **timers; /* by falling total time */
	uint64_t timed_calls;
	uint64_t hooks_time; /* what the hooks of those calls took, by the target's measure */
};

void summary_init(struct summary *summary, const struct selection *selection,
		  const struct source_options *options, struct findings *findings);
void summary_free(struct summary *summary);

bool summary_is_empty(const struct summary *summary);

uint64_t rank_weight(enum rank rank, const struct figures *figures);

/* Rounds, and stops at UINT64_MAX. */
static inline uint64_t whole_nanoseconds(double time)
{
	return time < 0x1p64 ? (uint64_t)(time + 0.5) : UINT64_MAX;
}

#endif
