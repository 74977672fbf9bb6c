/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_HELD_H
#define PROFBUF_HELD_H

#include "coverage.h"
#include "live.h"

/**
 * struct profbuf_hold - how far one run of a module's counters can be trusted
 * @function: its function's place in the object's layout
 * @can_tear: these are the compiler's own counters of a flow graph. If not, the rest is zero.
 * @training: they are for -fprofile-use, which corrects torn counts, so none is held back
 * @trusted: the latest copy of them is proven whole
 * @held: the total is that of an earlier copy; with @training, it is of an unproven one
 * @awaits_reset: they were held at the reset, so the recording begins at their next proof
 * @awaits_mark: likewise for the last mark, and the open interval
 * @missed_reset: they were held at the reset, so the recording lacks some of their counts
 * @missed_mark: likewise
 */
struct profbuf_hold {
	u32 function;
	bool can_tear;
	bool training;
	bool trusted;
	bool held;
	bool awaits_reset;
	bool awaits_mark;
	bool missed_reset;
	bool missed_mark;
};

bool profbuf_held_any_changed(const struct profbuf_coverage *coverage);
void profbuf_held_trust_all(struct profbuf_coverage *coverage, bool trusted);
void profbuf_held_distrust(struct profbuf_coverage *coverage, unsigned long counter);

void profbuf_held_settle(struct profbuf_coverage *coverage, size_t run, size_t at);
void profbuf_held_mark(struct profbuf_coverage *coverage);
void profbuf_held_reset(struct profbuf_coverage *coverage);

bool profbuf_held_any(const struct profbuf_hold *holds, size_t count, u32 interval);
void profbuf_held_put(struct profbuf_encoder *enc, const struct profbuf_hold *holds, size_t count,
		      u32 interval);

#endif
