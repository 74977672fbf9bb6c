/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A record, and the payloads that have only fixed fields. Spans point into the
 * record, and each parser returns false if the payload is malformed.
 */
#ifndef PROFBUF_RECORD_H
#define PROFBUF_RECORD_H

#include <profbuf/format.h>

#include "lib/stream/cursor.h"

/* -1, 0 or 1, for comparison functions. */
#define compare_numbers(a, b) (((a) > (b)) - ((a) < (b)))

/* Keys sort in the order of these fields, which keeps a group together. */
struct key {
	uint64_t recording;
	uint32_t interval;
	uint32_t type;
	uint32_t image;
	uint32_t part;
};

struct record {
	struct key key;
	uint32_t snapshot;
	uint32_t hash;
	uint8_t flags; /* PROFBUF_HEAD_* */
	bool saturated; /* made on the host, from counters of which one had stopped */
	struct span payload;
};

struct seal {
	uint64_t flags; /* PROFBUF_SEAL_* */
	uint64_t records;
	uint32_t digest;
	uint64_t time;
	uint32_t first, last;
	struct span label;
};

struct target {
	uint32_t machine;
	uint32_t word;
	bool big_endian;
	struct span system;
};

struct image {
	struct span name;
	struct span build_id;
	uint64_t flags; /* PROFBUF_IMAGE_* */
	uint64_t time;
	uint64_t loads;
};

struct loss {
	uint64_t cause; /* enum profbuf_loss */
	uint64_t count;
	uint64_t detail;
	bool undivided; /* it is the whole recording's, though only some intervals are chosen */
};

int key_compare(const struct key *a, const struct key *b);

static inline bool record_starts_boot(const struct record *record)
{
	return record->key.type == PROFBUF_RECORD_TARGET && record->snapshot == 1;
}

static inline bool record_is_cumulative(const struct record *record)
{
	return record->key.type & PROFBUF_RECORD_CUMULATIVE;
}

static inline uint32_t record_plain_type(const struct record *record)
{
	return record->key.type & ~PROFBUF_RECORD_CUMULATIVE;
}

/* Whether this release can read the record's type. */
bool record_is_known(const struct record *record);

static inline struct cursor record_cursor(const struct record *record)
{
	return (struct cursor){ .at = record->payload.data, .left = record->payload.size };
}

bool seal_parse(const struct record *record, struct seal *seal);
bool target_parse(const struct record *record, struct target *target);
bool image_parse(const struct record *record, struct image *image);

/* Whether a LAYOUT record is of the compiler's own counters, and not of the plugin's. */
bool layout_can_tear(const struct record *layout);

/* The next entry of a LOSSES record. Returns false at the end, or with @cursor bad. */
bool loss_next(struct cursor *cursor, struct loss *loss);

#endif
