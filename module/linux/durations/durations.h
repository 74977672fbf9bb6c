/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How long each call took, which the timing hooks and the return probes both measure. This layer
 * keeps a histogram for each function and actor, and encodes, marks and resets those. An actor is
 * who made the call: the tasks that have one name, or a kind of interrupt.
 */
#ifndef PROFBUF_DURATIONS_H
#define PROFBUF_DURATIONS_H

#include "tables/tables.h"

/* One call, in nanoseconds. A method leaves 0 what it does not measure. */
struct profbuf_duration {
	u64 time;
	u64 self;
	/* The parts of those two for which the task was switched out. */
	u64 waited;
	u64 self_waited;
	/* The task is in another call of the function, whose total has this time already. */
	bool recursive;
};

/* The made-up functions, and call sites, of the calls that measure the timing hooks' cost. */
#define PROFBUF_INNER_CALL PROFBUF_CALIBRATION
#define PROFBUF_OUTER_CALL (PROFBUF_CALIBRATION + 1)

static inline bool profbuf_is_calibration(const struct profbuf_slot *slot)
{
	return slot->to <= PROFBUF_OUTER_CALL;
}

/* This must succeed before the first call is added. */
int profbuf_durations_prepare(void);

/* Sets the fields of a method's LATENCY records, which are 0 at first. */
void profbuf_durations_set_head(enum profbuf_method method, u32 flags, u32 cost);

/* Adds a call that has just ended on this CPU. It is safe in any context. */
void profbuf_durations_add(enum profbuf_method method, unsigned long function,
			   const struct profbuf_duration *call);

/* The rest is private to this folder. */

/*
 * actors.c gives each actor a number. The first are those of enum profbuf_context, where
 * PROFBUF_CONTEXT_TASK stands for the tasks whose names found no room.
 */
#define PROFBUF_ACTOR_BITS 12

u32 profbuf_actor_current(void);
void profbuf_actor_encode(struct profbuf_encoder *enc, u32 actor);
void profbuf_actors_forget(void);

/* series.c. The last bucket's number stands for no time, but for the sums of waiting. */
#define PROFBUF_BUCKET_BITS 10
#define PROFBUF_BUCKET_WAITED (BIT(PROFBUF_BUCKET_BITS) - 1)

/* A call of 2^46 ns, which is 19 hours, or of any longer time, is in the last octave. */
#define PROFBUF_TIME_BITS 46

/* What a slot of the tables has in place of a caller. */
union profbuf_duration_key {
	struct {
		u32 actor : PROFBUF_ACTOR_BITS;
		u32 bucket : PROFBUF_BUCKET_BITS;
		u32 method : 1;
		/* Always 1, since a table cannot hold the address 0. */
		u32 valid : 1;
	};
	u32 word;
};

int profbuf_series_add(struct rb_root *tree, const struct profbuf_location *where,
		       const struct profbuf_timed_arc *arc);
void profbuf_series_encode(struct rb_root *tree, struct profbuf_image *image,
			   struct profbuf_encoder *enc, u32 interval);
void profbuf_series_mark(struct rb_root *tree);
void profbuf_series_clear(struct rb_root *tree);

#endif
