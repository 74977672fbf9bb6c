// SPDX-License-Identifier: GPL-2.0
/*
 * The hook that counts a call's duration, and this layer's table of operations. The hook uses the
 * per-CPU tables of timed arcs, with the actor and the histogram's bucket in place of the caller.
 */
#include "durations/durations.h"

/* A function takes a slot for each bucket that it hits, so a small "slots" must not apply. */
#define MIN_SLOTS 8192

extern struct profbuf_kind profbuf_durations_kind;

/* The data in each image. profbuf.lock protects it. */
static struct rb_root *series_of(const struct profbuf_image *image)
{
	return profbuf_image_data(image, &profbuf_durations_kind);
}

/* No slot goes into the tables' own histograms. */
static bool take_slot(const struct profbuf_slot *slot)
{
	struct profbuf_location where;

	if (profbuf_is_calibration(slot))
		return true;
	if (profbuf_symbols_add(&where, slot->to) ||
	    profbuf_series_add(series_of(where.load->image), &where, (const void *)slot))
		profbuf.losses[PROFBUF_LOSS_DURATIONS] += slot->count;
	return true;
}

static DEFINE_PER_CPU(struct profbuf_table *, duration_table);

static struct profbuf_tables duration_tables = {
	.local = &duration_table,
	.record = PROFBUF_RECORD_LATENCY,
	.loss = PROFBUF_LOSS_DURATIONS,
	.discard = take_slot,
	.slots = MIN_SLOTS,
};

int profbuf_durations_prepare(void)
{
	return profbuf_tables_prepare(&duration_tables);
}

/* A time's highest bits choose its bucket, as an exponent and a mantissa make a float. */
static __always_inline u32 bucket_of(u64 time)
{
	u32 shift;

	time = min(time, BIT_ULL(PROFBUF_TIME_BITS) - 1);
	shift = fls64(time | PROFBUF_OCTAVE) - fls(PROFBUF_OCTAVE);
	return shift * PROFBUF_OCTAVE + (time >> shift);
}

static __always_inline void count(union profbuf_duration_key key, unsigned long function,
				  const struct profbuf_spent *spent)
{
	struct profbuf_table *table = raw_cpu_read(duration_table);
	struct profbuf_timed_arc *arc = profbuf_timed_find(table, key.word, function);

	if (likely(arc)) {
		profbuf_port_increment(&arc->slot.count);
		profbuf_port_add_own(&arc->self, spent->self);
		profbuf_port_add_own(&arc->total, spent->total);
	} else if (!profbuf_tables_spill(&duration_tables, key.word, function, NULL) ||
		   !profbuf_tables_spill(&duration_tables, key.word, function, spent)) {
		profbuf_port_increment(&table->dropped);
	}
}

void notrace profbuf_durations_add(enum profbuf_method method, unsigned long function,
				   const struct profbuf_duration *call)
{
	struct profbuf_spent spent = { call->self, call->recursive ? 0 : call->time };
	union profbuf_duration_key key = { .word = 0 };

	key.valid = 1;
	key.method = method;
	key.bucket = bucket_of(call->time);

	preempt_disable_notrace();
	key.actor = profbuf_actor_current();
	count(key, function, &spent);
	if (call->waited) {
		key.bucket = PROFBUF_BUCKET_WAITED;
		spent.self = call->self_waited;
		spent.total = call->recursive ? 0 : call->waited;
		count(key, function, &spent);
	}
	preempt_enable_notrace();
}

static void durations_encode(struct profbuf_image *image, struct profbuf_encoder *enc, u32 interval)
{
	if (profbuf_tables_are_whole())
		profbuf_series_encode(series_of(image), image, enc, interval);
}

static void durations_mark(struct profbuf_image *image)
{
	profbuf_series_mark(series_of(image));
}

static void durations_pause(bool was_read)
{
	profbuf_actors_forget();
}

static void durations_clear(struct profbuf_image *image)
{
	profbuf_series_clear(series_of(image));
}

PROFBUF_KIND(durations) = {
	.image_size = sizeof(struct rb_root),
	.encode = durations_encode,
	.mark = durations_mark,
	.pause = durations_pause,
	.reset = durations_clear,
	.free = durations_clear,
};
