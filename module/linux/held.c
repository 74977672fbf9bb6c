// SPDX-License-Identifier: GPL-2.0
/*
 * Holds back a function's counts until they are proven whole; proof.c says when that is.
 * Totals keep the last proven values, so marks, resets and panics only ever see whole ones.
 */
#include "encoder.h"
#include "held.h"

#define for_each_hold(hold, coverage)                       \
	for (struct profbuf_hold *hold = (coverage)->holds; \
	     hold && hold < (coverage)->holds + (coverage)->nr_runs; hold++)

/* Counters that have not moved since their last proof need no other. */
static bool has_changed(const struct profbuf_coverage *coverage, size_t run, size_t at)
{
	const struct profbuf_run *counters = &coverage->live->runs[run];

	for (size_t i = 0; i < counters->count; i++) {
		if (coverage->total[at + i] != coverage->base[at + i] + counters->copy[i])
			return true;
	}
	return coverage->holds[run].held;
}

bool profbuf_held_any_changed(const struct profbuf_coverage *coverage)
{
	if (!coverage->holds || !coverage->live)
		return false;
	for (size_t run = 0, at = 0; run < coverage->nr_runs; run++) {
		if (coverage->holds[run].can_tear && has_changed(coverage, run, at))
			return true;
		at += coverage->live->runs[run].count;
	}
	return false;
}

void profbuf_held_trust_all(struct profbuf_coverage *coverage, bool trusted)
{
	for_each_hold(hold, coverage)
		hold->trusted = trusted;
}

/* Distrusts the function that has a counter at this address, if any has. */
void profbuf_held_distrust(struct profbuf_coverage *coverage, unsigned long counter)
{
	const struct profbuf_live *live = coverage->live;

	if (!profbuf_live_may_hold(live, counter))
		return;
	for (size_t run = 0; run < live->nr_runs; run++) {
		unsigned long offset = counter - (unsigned long)live->runs[run].values;

		if (offset < live->runs[run].count * sizeof(u64))
			coverage->holds[run].trusted = false;
	}
}

/* Takes in the copy of a @run whose first counter is number @at. A panic can do this again. */
void profbuf_held_settle(struct profbuf_coverage *coverage, size_t run, size_t at)
{
	const struct profbuf_run *counters = &coverage->live->runs[run];
	struct profbuf_hold *hold = &coverage->holds[run];

	WRITE_ONCE(hold->held, !hold->trusted && has_changed(coverage, run, at));
	barrier();
	if (hold->held && !hold->training)
		return;
	for (size_t i = 0; i < counters->count; i++, at++) {
		if (hold->awaits_reset)
			coverage->base[at] = -counters->copy[i];
		coverage->total[at] = coverage->base[at] + counters->copy[i];
		if (hold->awaits_mark)
			coverage->marked[at] = coverage->total[at];
	}
	barrier();
	hold->awaits_reset = false;
	hold->awaits_mark = false;
}

/* What was held back happened before the mark, so it must not show in the next interval. */
void profbuf_held_mark(struct profbuf_coverage *coverage)
{
	for_each_hold(hold, coverage) {
		hold->awaits_mark = hold->held && !hold->training;
		hold->missed_mark = hold->held;
	}
}

void profbuf_held_reset(struct profbuf_coverage *coverage)
{
	profbuf_held_mark(coverage);
	for_each_hold(hold, coverage) {
		hold->awaits_reset = hold->awaits_mark;
		hold->missed_reset = hold->missed_mark;
	}
}

static bool is_short(const struct profbuf_hold *hold, u32 interval)
{
	return hold->held || (interval ? hold->missed_mark : hold->missed_reset);
}

/* Whether the open interval lacks counts of these runs, or with @interval 0 the totals do. */
bool profbuf_held_any(const struct profbuf_hold *holds, size_t count, u32 interval)
{
	for (size_t i = 0; holds && i < count; i++) {
		if (is_short(&holds[i], interval))
			return true;
	}
	return false;
}

/* Writes the payload of a HELD record, from the runs of one object. */
void profbuf_held_put(struct profbuf_encoder *enc, const struct profbuf_hold *holds, size_t count,
		      u32 interval)
{
	profbuf_put_uint(enc, count && holds->training ? PROFBUF_HELD_TRAINING : 0);
	for (size_t i = 0; i < count; i++) {
		if (is_short(&holds[i], interval))
			profbuf_put_uint(enc, holds[i].function);
	}
}
