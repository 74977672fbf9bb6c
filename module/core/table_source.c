// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A table of arcs, samples or timed arcs in the application's memory, and the steps that export it.
 */
#include "export_source.h"

#define MIN_SLOTS PROFBUF_SOURCE_PARTS
#define MAX_SLOTS (1UL << 20)

/* A table goes out in this many records, so that a lost line does not take it all. */
#define PARTS PROFBUF_SOURCE_PARTS

_Static_assert(sizeof(struct profbuf_table_source) <= sizeof(uint64_t) * PROFBUF_TABLE_WORDS(0) &&
		       sizeof(struct profbuf_slot) <=
			       sizeof(uint64_t) * (PROFBUF_TABLE_WORDS(1) - PROFBUF_TABLE_WORDS(0)),
	       "PROFBUF_TABLE_WORDS() is too small");

enum phase {
	BETWEEN_RECORDS,
	RECORD_HEAD,
	SLOT_CALLER,
	SLOT_ADDRESS,
	SLOT_COUNT,
	SLOT_SELF,
	SLOT_TOTAL,
	BETWEEN_SLOTS,
	LOSS = PROFBUF_PHASE_LOSS,
};

static PROFBUF_OUT_OF_LINE bool has_counted(const struct profbuf_table_source *self,
					    const struct profbuf_slot *slot)
{
	return !(self->timed && slot->to == PROFBUF_CALIBRATION) && profbuf_port_read(&slot->count);
}

static void put_caller(struct profbuf_encoder *enc, uintptr_t from)
{
	bool interrupt = profbuf_port_is_interrupt(from);

	profbuf_put_caller(enc, interrupt ? 0 : PROFBUF_OWN_IMAGE,
			   interrupt ? PROFBUF_CALLER_INTERRUPT : PROFBUF_SECTION_TEXT,
			   interrupt ? 0 : profbuf_port_address(from));
}

static unsigned int record_type(const struct profbuf_table_source *self)
{
	if (self->timed)
		return PROFBUF_RECORD_TIMES;
	return self->rate ? PROFBUF_RECORD_SAMPLES : PROFBUF_RECORD_ARCS;
}

static enum phase next_phase(struct profbuf_table_source *self, struct profbuf_export *ex)
{
	uint32_t slots = profbuf_table_slots(&self->table), per_part = slots / PARTS;
	struct profbuf_slot *slot = &self->table.slots[ex->index];
	struct profbuf_timed_arc *arc = (struct profbuf_timed_arc *)slot;
	uint32_t width = self->timed ? PROFBUF_TIMED_WIDTH : 1;
	struct profbuf_encoder *enc = &ex->enc;

	switch (ex->phase) {
	case BETWEEN_RECORDS:
		if (ex->index == slots)
			return LOSS;
		if (!has_counted(self, slot)) {
			ex->index += width;
			return BETWEEN_RECORDS;
		}
		profbuf_export_record(ex, record_type(self),
				      ex->position + (ex->index * PARTS >>
						      (PROFBUF_HASH_BITS - self->table.shift)));
		return RECORD_HEAD;
	case RECORD_HEAD:
		if (self->timed)
			profbuf_put_clock(enc, self->timed->rate, self->timed->cost);
		else if (self->rate)
			profbuf_put_word(enc, self->rate);
		return SLOT_CALLER;
	case SLOT_CALLER:
		if (!self->rate)
			put_caller(enc, slot->from);
		return SLOT_ADDRESS;
	case SLOT_ADDRESS:
		profbuf_put_address(enc, PROFBUF_SECTION_TEXT, profbuf_port_address(slot->to));
		return SLOT_COUNT;
	case SLOT_COUNT:
		profbuf_source_count(ex, &slot->count);
		return self->timed ? SLOT_SELF : BETWEEN_SLOTS;
	case SLOT_SELF:
	case SLOT_TOTAL:
		profbuf_source_count(ex, ex->phase == SLOT_SELF ? &arc->self : &arc->total);
		return ex->phase + 1;
	default:
		ex->index += width;
		if (ex->index & (per_part - 1))
			return has_counted(self, slot + width) ? SLOT_CALLER : BETWEEN_SLOTS;
		profbuf_record_end(enc);
		return BETWEEN_RECORDS;
	}
}

static bool table_source_step(struct profbuf_source *source, struct profbuf_export *ex)
{
	struct profbuf_table_source *self = (struct profbuf_table_source *)source;

	if (ex->phase >= LOSS)
		return profbuf_source_loss(ex,
					   self->rate ? PROFBUF_LOSS_SAMPLES : PROFBUF_LOSS_CALLS,
					   &self->table.dropped);
	ex->phase = next_phase(self, ex);
	return true;
}

/* For the host, which can read a table straight from RAM. */
PROFBUF_INLINE void state_layout(void)
{
	PROFBUF_STATE_OFFSET(rate, profbuf_table_source, rate);
	PROFBUF_STATE_OFFSET(timed, profbuf_table_source, timed);
	PROFBUF_STATE_OFFSET(table, profbuf_table_source, table);
	PROFBUF_STATE_OFFSET(shift, profbuf_table_source, table.shift);
	PROFBUF_STATE_OFFSET(dropped, profbuf_table_source, table.dropped);
	PROFBUF_STATE_OFFSET(slots, profbuf_table_source, table.slots);
	PROFBUF_STATE_OFFSET(from, profbuf_slot, from);
	PROFBUF_STATE_OFFSET(to, profbuf_slot, to);
	PROFBUF_STATE_OFFSET(count, profbuf_slot, count);
	PROFBUF_STATE_LAYOUT(slot_size, sizeof(struct profbuf_slot));
	PROFBUF_STATE_LAYOUT(marked, profbuf_nonzero(2) & 1);
#ifdef PROFBUF_PORT_THREADS
	PROFBUF_STATE_LAYOUT(threads, 1);
#endif
}

PROFBUF_HOOK struct profbuf_table_source *profbuf_table_init(uint64_t *memory, size_t size,
							     uint32_t rate)
{
	struct profbuf_table_source *self = (struct profbuf_table_source *)memory;
	uint32_t shift = PROFBUF_HASH_BITS, slots = 1;

	for (; slots < MAX_SLOTS && sizeof(uint64_t) * PROFBUF_TABLE_WORDS(2 * slots) <= size;
	     slots *= 2)
		shift--;
	if (slots < MIN_SLOTS)
		return NULL;

	state_layout();
	profbuf_zero(memory, PROFBUF_TABLE_WORDS(slots));
	self->source.step = table_source_step;
	self->rate = rate;
	self->table.shift = shift;
	return self;
}

/* retain.c replaces this. */
__attribute__((weak)) struct profbuf_table_source *profbuf_retain_table(uint64_t *memory,
									size_t size, uint32_t rate)
{
	return profbuf_table_init(memory, size, rate);
}

int profbuf_table_start(uint64_t *memory, size_t size, uint32_t rate, struct profbuf_table **home)
{
	struct profbuf_table_source *self;

	if (*home)
		return PROFBUF_ERR_BUSY;
	self = profbuf_retain_table(memory, size, rate);
	if (!self)
		return PROFBUF_ERR_INVALID;
	profbuf_source_add(&self->source);
	profbuf_hooks_start(home, &self->table);
	return 0;
}
