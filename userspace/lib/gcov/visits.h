/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How often a line ran: each arrival from another line, and each turn of a loop within it.
 */
#ifndef PROFBUF_VISITS_H
#define PROFBUF_VISITS_H

#include "lib/gcov/flow.h"

/*
 * @blocks are the line's, in order. As in gcov, arrivals at a block count each time that it
 * is listed. The work is taken from *@steps, and the result is void once they run out.
 */
uint64_t count_visits(const struct flow *flow, const uint32_t *blocks, size_t count,
		      int64_t *steps);

#endif
