// SPDX-License-Identifier: GPL-2.0
/*
 * Counters that the compiler placed are of use only from a snapshot whose seal says that it is
 * consistent. A later snapshot supersedes that seal and those counts, so they are kept aside here.
 */
#include "lib/capture/capture.h"

/* Seals are kept with their snapshot's number as the part, so that none supersedes another. */
static struct key seal_key(const struct record *record, uint32_t interval)
{
	return (struct key){ .recording = record->key.recording,
			     .interval = interval,
			     .type = PROFBUF_RECORD_SEAL,
			     .part = record->snapshot };
}

/* Firmware sends the seal of interval 0 first, so that proves a dump whose end is cut off. */
static const struct record *proving_seal(const struct capture *capture, const struct record *counts)
{
	struct key own = seal_key(counts, counts->key.interval), first = seal_key(counts, 0);

	if (!capture->proofs)
		return NULL;
	return capture_find(capture->proofs, &own) ?: capture_find(capture->proofs, &first);
}

/* The plugin's counters need no proof, and a target that sends HELD has made its own. */
static bool needs_proof(const struct capture *capture, const struct record *record)
{
	const struct record *layout;

	if (record_plain_type(record) != PROFBUF_RECORD_COUNTS ||
	    capture_find_beside(capture, record, PROFBUF_RECORD_HELD, record->key.interval))
		return false;
	layout = capture_find_beside(capture, record, PROFBUF_RECORD_LAYOUT, 0);
	return !layout || layout_can_tear(layout);
}

void proofs_keep(struct capture *capture, const struct record *record)
{
	if (!capture->proofs)
		capture->proofs = xcalloc(1, sizeof(*capture->proofs));
	if (capture->proofs->records.count < MAX_PROOFS && capture->proofs->bytes < MAX_PROOF_BYTES)
		capture_add(capture->proofs, record);
}

void proofs_note(struct capture *capture, const struct record *record)
{
	const struct record *other;
	struct seal seal;

	if (seal_parse(record, &seal) && seal.flags & PROFBUF_SEAL_CONSISTENT) {
		struct record renamed = *record;

		renamed.key = seal_key(record, record->key.interval);
		proofs_keep(capture, &renamed);
	}
	if (record_plain_type(record) != PROFBUF_RECORD_COUNTS || !capture->proofs)
		return;
	other = capture_find(capture, &record->key);
	if (!other || other->snapshot == record->snapshot || !needs_proof(capture, record))
		return;
	if (other->snapshot < record->snapshot)
		record = other;
	if (proving_seal(capture, record))
		proofs_keep(capture, record);
}

const struct record *proofs_find(const struct capture *capture, const struct record *counts)
{
	if (proving_seal(capture, counts))
		return counts;
	return capture->proofs ? capture_find(capture->proofs, &counts->key) : NULL;
}

void proofs_write(const struct capture *capture, struct buffer *stream, enum profbuf_form form)
{
	CLEANUP(capture_free) struct capture written = {};

	for_each_value(counts, capture->records) {
		const struct record *proven, *winner;
		struct record seal;
		bool is_new;

		proven = needs_proof(capture, counts) ? proofs_find(capture, counts) : NULL;
		if (!proven)
			continue;
		seal = *proving_seal(capture, proven);
		is_new = capture_add(&written, &seal) == CAPTURE_NEW;
		seal.key.part = 0;
		winner = capture_find(capture, &seal.key);
		if (is_new && winner && winner->snapshot > seal.snapshot)
			frame_write(stream, &seal, form);
		if (proven != counts)
			frame_write(stream, proven, form);
	}
}
