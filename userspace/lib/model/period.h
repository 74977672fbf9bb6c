/* SPDX-License-Identifier: GPL-2.0 */
/*
 * When a selection was recorded, by the target's clock.
 */
#ifndef PROFBUF_PERIOD_H
#define PROFBUF_PERIOD_H

#include "lib/model/selection.h"

/* In nanoseconds. Both are 0 if the target does not know the date. */
struct period {
	uint64_t start; /* since 1970 */
	uint64_t duration; /* summed over recordings and intervals */
};

struct period selection_period(const struct selection *selection);

#endif
