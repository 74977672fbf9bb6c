/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Takes the values of one record from those of a later one with the same key but
 * for the interval. The result is the payload of an ordinary record.
 */
#ifndef PROFBUF_SUBTRACT_H
#define PROFBUF_SUBTRACT_H

#include "lib/model/layout.h"

struct subtraction {
	const struct record *later;
	const struct record *earlier; /* NULL stands for all zeros */
	const struct layout *layout; /* for COUNTS and VALUES; NULL if it is lost */
	bool totals; /* what cannot be subtracted is wanted for the recording, not the interval */

	struct buffer payload; /* the result */
	bool saturated; /* a counter has counted less than it should */
};

/* Returns false if either record is malformed. */
bool subtract(struct subtraction *job);

#endif
