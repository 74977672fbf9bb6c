/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The winning record for each key. Payloads stay encoded, so a capture takes
 * memory in proportion to its distinct records, whatever they claim to hold.
 */
#ifndef PROFBUF_CAPTURE_H
#define PROFBUF_CAPTURE_H

#include "lib/stream/frame.h"

/* A slot, its entry in the index and the allocator's share */
#define SLOT_MEMORY 192

struct slot {
	struct record record;
	uint64_t arrival; /* grows with the place where the key first appeared */
	bool anonymous; /* the target gave no recording id, so this one is made up */
	struct record *rival; /* other contents under the same key and snapshot */
};

/* Starts as all zeros. */
struct capture {
	struct slot **slots;
	size_t count;
	uint64_t bytes; /* of the payloads held */
	struct capture *proofs; /* see proofs.h; may be NULL */
	uint64_t spool_at; /* see spool.h; 0 keeps every recording in memory */
	struct spool *spool;
	uint64_t arrivals; /* for the next new key */

	/* private: */
	struct slot_block *blocks; /* the newest */
	struct index_entry *index;
	size_t index_size; /* a power of two */
	uint64_t seed;
};

enum capture_change {
	CAPTURE_NEW, /* the key was not there, or its contents changed */
	CAPTURE_SAME, /* the contents were there already; at most the snapshot number rose */
	CAPTURE_OLD, /* a later snapshot has superseded it */
	CAPTURE_CONFLICT, /* same key and snapshot, other contents */
};

/* Copies @record in if it wins. Pointers to records hold until the next change. */
enum capture_change capture_add(struct capture *capture, const struct record *record,
				bool anonymous);

/* Makes a later capture_add() of @key quicker, in a capture too large for the CPU's cache. */
void capture_prefetch(const struct capture *capture, const struct key *key);

/* The winning record for @key, or NULL. */
const struct record *capture_find(const struct capture *capture, const struct key *key);

/* Puts the slots in key order. */
void capture_sort(struct capture *capture);

/* In a sorted capture, how many slots from @start on belong to one recording. */
size_t capture_recording_size(const struct capture *capture, size_t start);

/* Appends a stream that reads back as the same capture. This reorders the slots. */
void capture_write(struct capture *capture, struct buffer *stream, enum profbuf_form form);

void capture_free(struct capture *capture);

#endif
