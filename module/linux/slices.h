/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Cuts a pass over all counters into slices, between which other tasks can run even on a
 * kernel that does not preempt.
 */
#ifndef PROFBUF_SLICES_H
#define PROFBUF_SLICES_H

#include <linux/irqflags.h>
#include <linux/kernel.h>
#include <linux/sched.h>

#define PROFBUF_SLICE 512

/* The same passes run in a panic and under stop_machine(), and both have interrupts off. */
static inline void profbuf_slice_end(void)
{
	if (!irqs_disabled())
		cond_resched();
}

/* Each slice is the @count items from number @at. */
#define for_each_slice(at, count, total)                                               \
	for (size_t at = 0, count; (count = min_t(size_t, (total)-at, PROFBUF_SLICE)); \
	     at += count, profbuf_slice_end())

/* For a pass over many short runs. @spent starts as 0. */
static inline void profbuf_slice_spend(size_t *spent, size_t count)
{
	*spent += count;
	if (*spent >= PROFBUF_SLICE) {
		*spent = 0;
		profbuf_slice_end();
	}
}

#endif
