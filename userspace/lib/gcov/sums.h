/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From the counters of profbuf's GCC plugin to the count of every edge. The plugin
 * lists in the .gcno which counters add up to which edge, so nothing is subtracted.
 */
#ifndef PROFBUF_SUMS_H
#define PROFBUF_SUMS_H

#include "lib/gcov/notes.h"
#include "lib/model/layout.h"

/* Whether @notes describe as many counters and bit sets as @layout has. */
bool sums_fit(const struct notes *notes, const struct layout *layout);

/*
 * The counts of a .gcda, for each function in turn, which the caller frees. @counters
 * may be NULL if all are zero. With @hits, they say only whether code ran.
 */
uint64_t *sums_count_edges(const struct notes *notes, const uint64_t *counters, bool hits);

#endif
