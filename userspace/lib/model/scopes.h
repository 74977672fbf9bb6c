/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The named timers of a selection, with the copies of each site combined.
 */
#ifndef PROFBUF_SCOPES_H
#define PROFBUF_SCOPES_H

#include <profbuf/scope.h>

#include "lib/model/selection.h"

/* Times are in nanoseconds. The texts may hold control characters. */
struct scope {
	const struct build *build;
	char *name;
	char *file;
	uint64_t line;
	uint64_t calls, total, least, greatest;
	double cost; /* of the hooks, for each call */
	double tick; /* its length, which gives the buckets their bounds */
	uint64_t buckets[PROFBUF_BUCKETS];
};

struct scopes {
	struct scope *list; /* by image, name, file and line */
	size_t count;
};

/* A malformed record is left out, with a finding. */
void scopes_init(struct scopes *scopes, const struct selection *selection,
		 struct findings *findings);
void scopes_free(struct scopes *scopes);

/* The order of the list, for bsearch(). */
int scope_compare(const void *a, const void *b);

/* The times in a bucket are below this, except in the last, which has no bound. */
double scope_bound(const struct scope *scope, unsigned int bucket);

#endif
