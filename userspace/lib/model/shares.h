/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Estimates what a call costs, its callees included, where that was not measured.
 */
#ifndef PROFBUF_SHARES_H
#define PROFBUF_SHARES_H

#include "lib/model/profile.h"

struct share {
	uint64_t samples, calls;
};

/*
 * One for each of the graph's arcs. A function's own figures, and those of the arcs
 * that leave it, are split among the arcs that reach it by their counts. An arc that
 * closes a cycle gets nothing. The caller frees the array.
 */
struct share *shares_estimate(const struct profile *profile);

#endif
