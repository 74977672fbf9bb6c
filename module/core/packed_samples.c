// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Counts a firmware's samples in slots of four bytes, since most addresses are seen only a few
 * times. The few that outgrow such a slot go on in an ordinary table.
 *
 * A long run reaches more addresses than any small table holds. So once the slots are crowded, a
 * new address is counted at its nearest neighbour, and the free slots are kept for code that has
 * none. Slots are never emptied, since the host subtracts one mark's counts from the next.
 */
#include "export_source.h"

#ifdef PROFBUF_BARE_H

/*
 * A slot holds a page's number, a place in that page and a count, or is 0 while it is free. No
 * instruction is at an odd address, so a place is two bytes, and a page is 128 KiB.
 */
#define PAGES 16
#define PLACE_BITS 16
#define COUNT_BITS 12
#define MAX_COUNT ((1U << COUNT_BITS) - 1)

/* Neighbours are in one block of so many places, which is 32 bytes. */
#define BLOCK_BITS 4

#define PARTS PROFBUF_SOURCE_PARTS
#define MAX_SLOTS (1UL << 16)
#define MAX_PROBES 64

/* The ordinary table has this share of the memory, but at least MIN_WIDE slots. */
#define WIDE_SHARE 16
#define MIN_WIDE 16

/* In the application's memory, after the ordinary table. */
struct packed {
	struct profbuf_source source;
	uint32_t rate;
	/* The number of slots, which is a multiple of PARTS. */
	uint32_t size;
	/* The slots in use. Claims that race may count as one. */
	uint32_t used;
	/* The key of the latest sample that was counted at a neighbour, and how many were. */
	uint32_t last_moved;
	uint64_t moved;
	/* One more than the upper bits of each page's addresses, or 0. */
	uintptr_t pages[PAGES];
	uint32_t slots[];
};

/* Not in profbuf_hooks, which all programs have. The host looks for this name. */
static struct packed *packed __asm__("profbuf_packed");

/* Compare and swap, where the core has that and may use it, and otherwise under the mask. */
static PROFBUF_HOOK PROFBUF_OUT_OF_LINE bool replace(uint32_t *slot, uint32_t old, uint32_t value)
{
#ifdef PROFBUF_PORT_EXCLUSIVE
	return __sync_bool_compare_and_swap(slot, old, value);
#else
	uintptr_t before;
	bool same;

#ifdef PROFBUF_PORT_ATOMIC_64
	if (profbuf_port_atomics_work())
		return __sync_bool_compare_and_swap(slot, old, value);
#endif
	before = profbuf_port_mask();
	same = *slot == old;
	if (same)
		*slot = value;
	profbuf_port_unmask(before);
	return same;
#endif
}

/* Returns PAGES if they are all taken by other code. */
PROFBUF_INLINE uint32_t find_page(uintptr_t pc)
{
	uintptr_t wanted = (pc / 2 >> PLACE_BITS) + 1;
	uint32_t page;

	for (page = 0; page < PAGES; page++) {
		if (!PROFBUF_ONCE(packed->pages[page]))
			profbuf_port_publish(&packed->pages[page], wanted);
		if (PROFBUF_ONCE(packed->pages[page]) == wanted)
			break;
	}
	return page;
}

/* What a search for one key has found. */
struct search {
	/* The key's slot, or else the first that is free, or NULL. */
	uint32_t *slot;
	/* The nearest other key's in its block, or NULL. */
	uint32_t *neighbour;
	/* The key has a slot that can count no further. */
	bool outgrown;
};

/* The keys of one block share their sequence of probes, so it passes all the neighbours. */
PROFBUF_INLINE void search(struct search *found, uint32_t key)
{
	uint32_t hash = key >> BLOCK_BITS, nearest = UINT32_MAX;

	found->neighbour = NULL;
	found->outgrown = false;
	for (uint32_t probes = 0; probes < MAX_PROBES; probes++) {
		uint32_t value, other, distance;

		hash = (hash + 1) * PROFBUF_HASH_FACTOR;
		found->slot = &packed->slots[(hash >> 16) * packed->size >> 16];
		value = PROFBUF_ONCE(*found->slot);
		if (!value)
			return;
		other = value >> COUNT_BITS;
		if ((other ^ key) >> BLOCK_BITS)
			continue;
		distance = other > key ? other - key : key - other;
		if ((value & MAX_COUNT) == MAX_COUNT) {
			found->outgrown |= !distance;
		} else if (!distance) {
			return;
		} else if (distance < nearest) {
			nearest = distance;
			found->neighbour = found->slot;
		}
	}
	found->slot = NULL;
}

/* Returns false if the slot has become full, or another key's, since the search. */
static PROFBUF_HOOK PROFBUF_OUT_OF_LINE bool increment(uint32_t *slot, uint32_t key)
{
	uint32_t old = PROFBUF_ONCE(*slot);

	if (old && (old >> COUNT_BITS != key || (old & MAX_COUNT) == MAX_COUNT))
		return false;
	packed->used += !old;
	return replace(slot, old, (old ?: key << COUNT_BITS) + 1);
}

/*
 * A neighbour may be in another function, so a busy address must not stay there. An address shows
 * that it is busy by having to move twice in a row.
 */
PROFBUF_INLINE bool must_move(const struct search *found, uint32_t key)
{
	if (!found->neighbour || !found->slot)
		return found->neighbour;
	return !PROFBUF_ONCE(*found->slot) && !found->outgrown && key != packed->last_moved &&
	       packed->used >= packed->size - packed->size / 4;
}

/*
 * Returns false if the sample is for the ordinary table. If that has no room for an address that
 * has outgrown its slot, the address takes another slot here, and the host adds them up.
 */
PROFBUF_INLINE bool count(struct profbuf_table *table, uintptr_t pc)
{
	uint32_t page = find_page(pc), key = page << PLACE_BITS | (uint16_t)(pc / 2);
	struct search found;

	if (page == PAGES)
		return false;
	for (;;) {
		search(&found, key);
		if (found.outgrown && !(found.slot && PROFBUF_ONCE(*found.slot)) &&
		    profbuf_table_find(table, PROFBUF_FROM_TIMER, pc, 1))
			return false;
		if (must_move(&found, key)) {
			if (increment(found.neighbour,
				      PROFBUF_ONCE(*found.neighbour) >> COUNT_BITS))
				break;
		} else if (!found.slot || increment(found.slot, key)) {
			return found.slot;
		}
	}
	packed->last_moved = key;
	profbuf_port_add(&packed->moved, 1);
	return true;
}

PROFBUF_HOOK void profbuf_sample_count(struct profbuf_table *table, uintptr_t pc)
{
	if (!PROFBUF_ONCE(packed) || !count(table, pc))
		profbuf_table_probe(table, PROFBUF_FROM_TIMER, pc);
}

/* There is a SAMPLES record for each part of the slots that has any samples. */
enum phase {
	BETWEEN_RECORDS,
	RATE,
	SLOT,
	END,
};

static void put_slot(struct profbuf_encoder *enc, uint32_t slot)
{
	uintptr_t page;

	/* Another core stored the page before the slot. */
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	page = packed->pages[slot >> (PLACE_BITS + COUNT_BITS)] - 1;
	profbuf_put_address(enc, PROFBUF_SECTION_TEXT,
			    (page << PLACE_BITS | (uint16_t)(slot >> COUNT_BITS)) * 2);
	profbuf_put_word(enc, slot & MAX_COUNT);
}

static bool packed_source_step(struct profbuf_source *source, struct profbuf_export *ex)
{
	uint32_t in_part = packed->size / PARTS, slot;

	(void)source;
	switch (ex->phase) {
	case BETWEEN_RECORDS:
		if (ex->index == packed->size) {
			ex->phase = PROFBUF_PHASE_LOSS;
			break;
		}
		if (!PROFBUF_ONCE(packed->slots[ex->index])) {
			ex->index++;
			break;
		}
		ex->phase = RATE;
		profbuf_export_record(ex, PROFBUF_RECORD_SAMPLES,
				      ex->position + ex->index / in_part);
		break;
	case RATE:
		ex->phase = SLOT;
		profbuf_put_word(&ex->enc, packed->rate);
		break;
	case SLOT:
		slot = PROFBUF_ONCE(packed->slots[ex->index]);
		if (++ex->index % in_part == 0)
			ex->phase = END;
		if (slot)
			put_slot(&ex->enc, slot);
		break;
	case END:
		ex->phase = BETWEEN_RECORDS;
		profbuf_record_end(&ex->enc);
		break;
	default:
		return profbuf_source_loss(ex, PROFBUF_LOSS_MOVED, &packed->moved);
	}
	return true;
}

/* For the host, which can read the slots straight from RAM. */
PROFBUF_INLINE void state_packed_layout(void)
{
	PROFBUF_STATE_OFFSET(packed_rate, packed, rate);
	PROFBUF_STATE_OFFSET(packed_size, packed, size);
	PROFBUF_STATE_OFFSET(packed_moved, packed, moved);
	PROFBUF_STATE_OFFSET(packed_pages, packed, pages);
	PROFBUF_STATE_OFFSET(packed_slots, packed, slots);
	PROFBUF_STATE_LAYOUT(packed_place_bits, PLACE_BITS);
	PROFBUF_STATE_LAYOUT(packed_count_bits, COUNT_BITS);
}

int profbuf_samples_start_packed(uint64_t *memory, size_t size, uint32_t rate)
{
	size_t words = size / sizeof(uint64_t), wide = MIN_WIDE, slots;
	struct packed *state;
	int result;

	if (words < PROFBUF_TABLE_WORDS(2 * wide))
		return profbuf_samples_start(memory, size, rate);
	while (PROFBUF_TABLE_WORDS(2 * wide * WIDE_SHARE) <= words)
		wide *= 2;
	result = profbuf_samples_start(memory, sizeof(uint64_t) * PROFBUF_TABLE_WORDS(wide), rate);
	if (result)
		return result;

	state_packed_layout();
	memory += PROFBUF_TABLE_WORDS(wide);
	words -= PROFBUF_TABLE_WORDS(wide);
	slots = (sizeof(uint64_t) * words - sizeof(*state)) / sizeof(state->slots[0]);
	profbuf_zero(memory, words);
	state = (struct packed *)memory;
	state->source.step = packed_source_step;
	state->rate = rate;
	state->size = slots < MAX_SLOTS ? slots - slots % PARTS : MAX_SLOTS;
	profbuf_hooks_start(&packed, state);
	profbuf_source_add(&state->source);
	return 0;
}

#endif
