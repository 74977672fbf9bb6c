// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "hooks.h"
#include "tally.h"

#define MIN_SLOTS 16
#define MAX_SLOTS (1UL << 20)

/* A table goes out in this many records, so that a lost line does not take it all. */
#define PARTS MIN_SLOTS

_Static_assert(sizeof(struct profbuf_tally) <= 8 * PROFBUF_TABLE_WORDS(0) &&
		       sizeof(struct profbuf_slot) <=
			       8 * (PROFBUF_TABLE_WORDS(1) - PROFBUF_TABLE_WORDS(0)),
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

static PROFBUF_OUT_OF_LINE bool has_counted(const struct profbuf_tally *tally,
					    const struct profbuf_slot *slot)
{
	return !(tally->timed && slot->to == PROFBUF_TRIAL) && profbuf_port_read(&slot->count);
}

static void put_caller(struct profbuf_encoder *enc, uintptr_t from)
{
	bool interrupt = profbuf_port_is_interrupt(from);

	profbuf_put_byte(enc, interrupt ? 0 : PROFBUF_OWN_IMAGE);
	profbuf_put_byte(enc, interrupt ? PROFBUF_CALLER_INTERRUPT : PROFBUF_SECTION_TEXT);
	profbuf_put_word(enc, interrupt ? 0 : profbuf_port_address(from));
}

static unsigned int record_type(const struct profbuf_tally *tally)
{
	if (tally->timed)
		return PROFBUF_RECORD_TIMES;
	return tally->rate ? PROFBUF_RECORD_SAMPLES : PROFBUF_RECORD_ARCS;
}

static enum phase next_phase(struct profbuf_tally *tally, struct profbuf_export *ex)
{
	uint32_t slots = profbuf_table_slots(&tally->table), per_part = slots / PARTS;
	struct profbuf_slot *slot = &tally->table.slots[ex->index];
	struct profbuf_timed_arc *arc = (struct profbuf_timed_arc *)slot;
	uint32_t width = tally->timed ? PROFBUF_TIMED_WIDTH : 1;
	struct profbuf_encoder *enc = &ex->enc;

	switch (ex->phase) {
	case BETWEEN_RECORDS:
		if (ex->index == slots)
			return LOSS;
		if (!has_counted(tally, slot)) {
			ex->index += width;
			return BETWEEN_RECORDS;
		}
		profbuf_export_record(ex, record_type(tally),
				      ex->position * PARTS +
					      (ex->index * PARTS >> (32 - tally->table.shift)));
		return RECORD_HEAD;
	case RECORD_HEAD:
		if (tally->timed)
			profbuf_put_uint(enc, tally->timed->rate);
		if (tally->rate || tally->timed)
			profbuf_put_word(enc, tally->timed ? tally->timed->cost : tally->rate);
		return SLOT_CALLER;
	case SLOT_CALLER:
		if (!tally->rate)
			put_caller(enc, slot->from);
		return SLOT_ADDRESS;
	case SLOT_ADDRESS:
		profbuf_put_byte(enc, PROFBUF_SECTION_TEXT);
		profbuf_put_word(enc, profbuf_port_address(slot->to));
		return SLOT_COUNT;
	case SLOT_COUNT:
		profbuf_source_count(ex, &slot->count);
		return tally->timed ? SLOT_SELF : BETWEEN_SLOTS;
	case SLOT_SELF:
	case SLOT_TOTAL:
		profbuf_source_count(ex, ex->phase == SLOT_SELF ? &arc->self : &arc->total);
		return ex->phase + 1;
	default:
		ex->index += width;
		if (ex->index & (per_part - 1))
			return has_counted(tally, slot + width) ? SLOT_CALLER : BETWEEN_SLOTS;
		profbuf_record_end(enc);
		return BETWEEN_RECORDS;
	}
}

static bool step(struct profbuf_source *source, struct profbuf_export *ex)
{
	struct profbuf_tally *tally = (struct profbuf_tally *)source;

	if (ex->phase >= LOSS)
		return profbuf_source_loss(ex,
					   tally->rate ? PROFBUF_LOSS_SAMPLES : PROFBUF_LOSS_CALLS,
					   &tally->table.dropped);
	ex->phase = next_phase(tally, ex);
	return true;
}

PROFBUF_HOOK struct profbuf_tally *profbuf_tally_init(uint64_t *memory, size_t size, uint32_t rate)
{
	struct profbuf_tally *tally = (struct profbuf_tally *)memory;
	uint32_t shift = 32, slots = 1;

	for (; slots < MAX_SLOTS && 8 * PROFBUF_TABLE_WORDS(2 * slots) <= size; slots *= 2)
		shift--;
	if (slots < MIN_SLOTS)
		return NULL;

	profbuf_zero(memory, PROFBUF_TABLE_WORDS(slots));
	tally->source.step = step;
	tally->rate = rate;
	tally->table.shift = shift;
	return tally;
}

int profbuf_tally_start(uint64_t *memory, size_t size, uint32_t rate, struct profbuf_table **home)
{
	struct profbuf_tally *tally;

	if (*home)
		return PROFBUF_ERR_BUSY;
	tally = profbuf_tally_init(memory, size, rate);
	if (!tally)
		return PROFBUF_ERR_INVALID;
	profbuf_source_add(&tally->source);
	profbuf_hooks_start(home, &tally->table);
	return 0;
}
