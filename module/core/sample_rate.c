// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Times the gaps between samples, from which the host gets their true rate. A process's timer
 * counts CPU time and not that of any clock here, so this is only for bare metal.
 */
#include "export_source.h"

#ifdef PROFBUF_BARE_H

#pragma weak profbuf_task_sampled

/* A gap is as long as the application declared if it is within one part in this many. */
#define TOLERANCE 64

/* In place of the gap before the first sample, or before a pause. */
#define NO_GAP UINT32_MAX

/* All the cores may take samples, so only the first to do so is watched. */
struct pace {
	struct profbuf_source source;
	/* A copy, because the timers may count the cycles of another core in its @last. */
	struct profbuf_clock clock;
	/* The gaps that were measured: their sum, their number, and how many were as declared. */
	uint64_t ticks;
	uint32_t gaps;
	uint32_t as_declared;
	/* The time of the latest sample, and the gap before it. */
	uint32_t last;
	uint32_t gap;
	/* The rate that the application declared, or 0 until the first sample. */
	uint32_t declared;
	uint32_t core;
	uint32_t flags;
};

/* The host looks for this name. */
static struct pace *started __asm__("profbuf_pace");
static struct pace pace;

PROFBUF_INLINE uint32_t declared_rate(void)
{
	const char *table = (const char *)profbuf_hooks.samples;
	const struct profbuf_table_source *source =
		(const void *)(table - offsetof(struct profbuf_table_source, table));

	return source->rate;
}

PROFBUF_INLINE bool is_as_declared(uint32_t gap)
{
	uint64_t second = pace.clock.rate, error = second / TOLERANCE;

	return (uint64_t)gap * pace.declared - (second - error) <= 2 * error;
}

/*
 * A gap counts only if it is about as long as the one before it. That leaves out the time before
 * the timer starts, and any in which it is stopped.
 */
PROFBUF_INLINE void time_gap(void)
{
	uint32_t before = pace.gap, gap = (uint32_t)profbuf_clock_read(&pace.clock) - pace.last;

	pace.last += gap;
	pace.gap = gap;
	if (before == NO_GAP || gap / 2 > before || before / 2 > gap || pace.gaps == UINT32_MAX)
		return;
	pace.ticks += gap;
	pace.gaps++;
	pace.as_declared += is_as_declared(gap);
}

PROFBUF_HOOK void profbuf_sample_timed(void)
{
	uint32_t core = profbuf_task_sampled ? profbuf_task_sampled() : 0;

	if (!PROFBUF_ONCE(started))
		return;
	__atomic_thread_fence(__ATOMIC_ACQUIRE); /* for another core's profbuf_hooks_start() */
	core = core ?: profbuf_port_task();
	if (!pace.declared) {
		pace.declared = declared_rate();
		pace.core = core;
	}
	if (pace.core == core)
		time_gap();
}

PROFBUF_HOOK void profbuf_sample_skipped(void)
{
	pace.gap = NO_GAP;
}

/* The steps of a SAMPLE_RATE record. */
enum phase {
	HEAD,
	RATES,
	GAPS,
	AS_DECLARED,
	END,
};

/* A task may wait long between two reads, so the number and the sum must be of one moment. */
static void put_gaps(struct profbuf_encoder *enc)
{
	uint64_t ticks;
	uint32_t gaps;

	do {
		gaps = PROFBUF_ONCE(pace.gaps);
		ticks = profbuf_port_read(&pace.ticks);
	} while (gaps != PROFBUF_ONCE(pace.gaps));
	profbuf_put_word(enc, gaps);
	profbuf_put_uint(enc, ticks);
}

static bool rate_source_step(struct profbuf_source *source, struct profbuf_export *ex)
{
	(void)source;
	switch (ex->phase++) {
	case HEAD:
		if (!pace.gaps)
			return false;
		profbuf_export_record(ex, PROFBUF_RECORD_SAMPLE_RATE, ex->position);
		return true;
	case RATES:
		profbuf_put_word(&ex->enc, pace.declared);
		profbuf_put_uint(&ex->enc, pace.clock.rate);
		profbuf_put_byte(&ex->enc, pace.flags);
		return true;
	case GAPS:
		put_gaps(&ex->enc);
		return true;
	case AS_DECLARED:
		profbuf_put_word(&ex->enc, pace.as_declared);
		return true;
	default:
		profbuf_record_end(&ex->enc);
		return false;
	}
}

/* For the host, which can read the gaps straight from RAM. */
PROFBUF_INLINE void state_pace_layout(void)
{
	PROFBUF_STATE_OFFSET(pace_declared, pace, declared);
	PROFBUF_STATE_OFFSET(pace_clock_rate, pace, clock.rate);
	PROFBUF_STATE_OFFSET(pace_flags, pace, flags);
	PROFBUF_STATE_OFFSET(pace_gaps, pace, gaps);
	PROFBUF_STATE_OFFSET(pace_ticks, pace, ticks);
	PROFBUF_STATE_OFFSET(pace_as_declared, pace, as_declared);
}

/* A port's clock that does not know its own rate is the core's cycle counter. */
static bool counts_cycles(const struct profbuf_clock *clock)
{
	uint64_t own_rate = 0;

	if (clock->read)
		return false;
	profbuf_port_clock_start(&own_rate);
	return !own_rate;
}

int profbuf_samples_clock(struct profbuf_clock *clock)
{
	if (started)
		return PROFBUF_ERR_BUSY;
	if (!profbuf_clock_start(clock))
		return PROFBUF_ERR_INVALID;

	state_pace_layout();
	pace.source.step = rate_source_step;
	pace.clock.read = clock->read;
	pace.clock.rate = clock->rate;
	pace.gap = NO_GAP;
	pace.flags = counts_cycles(clock) ? PROFBUF_RATE_CYCLES : 0;
	profbuf_hooks_start(&started, &pace);
	profbuf_source_add(&pace.source);
	return 0;
}

#endif
