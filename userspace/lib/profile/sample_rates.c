// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the true rate of a firmware's samples, from the gaps between them that it has timed. The
 * rate that its application declared stands only if the gaps bear it out, or cannot tell.
 */
#include "lib/profile/graph_builder.h"

/* Less than this says too little about the rate. */
#define MIN_GAPS 8
#define MIN_TICKS 16

/* The error that a measurement may have, besides that of the clock's whole ticks. */
#define TOLERANCE 0.01

/* If one gap in this many has the declared length, the others are pauses or delays. */
#define CONFIRMING_SHARE 8

/* With fewer ticks in a period, gaps of many lengths would pass for the declared one. */
#define FINE_TICKS 64

static int by_key(const void *left, const void *right)
{
	const struct sample_rate *a = left, *b = right;

	return cmp_int(a->build, b->build) ?: cmp_int(a->declared, b->declared);
}

static void add_up(void *kept, void *other)
{
	struct sample_rate *sum = kept, *rate = other;

	sum->gaps += rate->gaps;
	sum->as_declared += rate->as_declared;
	sum->seconds += rate->seconds;
	sum->ticks = MAX(sum->ticks, rate->ticks);
	sum->clock = MIN(sum->clock, rate->clock);
	sum->cycles |= rate->cycles;
}

static void add_record(struct sample_rates *rates, const struct build *build,
		       const struct record *record)
{
	struct cursor cursor = cursor_of(record->payload);
	struct sample_rate rate = { build, cursor_uint32(&cursor) };

	rate.clock = (double)cursor_uint(&cursor);
	rate.cycles = cursor_uint(&cursor) & PROFBUF_RATE_CYCLES;
	rate.gaps = (double)cursor_uint(&cursor);
	rate.ticks = (double)cursor_uint(&cursor);
	rate.as_declared = (double)cursor_uint(&cursor);
	if (!cursor_require(&cursor, rate.declared && rate.clock > 0)) {
		diag_error("%s: a malformed record of the sampling rate is left out", build->name);
	} else if (rate.gaps >= MIN_GAPS) {
		rate.seconds = rate.ticks / rate.clock;
		*append(*rates) = rate;
	}
}

static bool clock_stood_still(const struct sample_rate *rate)
{
	return rate->ticks <= 0 && rate->gaps / rate->declared * rate->clock >= MIN_TICKS;
}

static uint32_t judge(const struct sample_rate *rate)
{
	double measured, ratio, error;

	if (rate->ticks < MIN_TICKS)
		return 0;
	measured = rate->gaps / rate->seconds;
	ratio = measured / rate->declared;
	error = TOLERANCE + 2 / rate->ticks;
	if (ratio >= 1 - error && ratio <= 1 + error)
		return rate->declared;
	if (rate->as_declared * CONFIRMING_SHARE >= rate->gaps &&
	    rate->clock / rate->declared >= FINE_TICKS)
		return rate->declared;
	/* A core that sleeps makes the gaps seem shorter to its cycle counter, but never longer. */
	if (rate->cycles && ratio > 1)
		return 0;
	return measured < UINT32_MAX ? (uint32_t)MAX(measured + 0.5, 1.0) : UINT32_MAX;
}

void sample_rates_read(struct graph_builder *builder)
{
	const struct selection *selection = builder->selection;
	struct sample_rates rates = {};

	for_each_batch(batch, selection) {
		for_each(build, selection->builds)
			for_each_value(record, build->records)
				if (record->key.type == PROFBUF_RECORD_SAMPLE_RATE &&
				    build->profiled)
					add_record(&rates, build, record);
		array_merge(rates, by_key, add_up);
	}
	for_each(rate, rates) {
		rate->actual = judge(rate);
		if (clock_stood_still(rate))
			diag_stopped_clock("gap between samples");
		else if (rate->actual && rate->actual != rate->declared)
			diag_note(
				"%s: its samples came at %u Hz, and not at the %u Hz that it declared; the times use the measured rate",
				rate->build->name, rate->actual, rate->declared);
	}
	builder->rates = rates;
}

uint32_t sample_rate_measured(struct sample_rates rates, const struct build *build,
			      uint32_t declared)
{
	const struct sample_rate key = { build, declared };
	struct sample_rates run;

	array_range(run, rates, &key, by_key);
	return run.count ? run.items->actual : 0;
}
