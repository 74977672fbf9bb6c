// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps the winning record for each key, in a hash table. Payloads stay encoded, so a capture
 * takes memory in proportion to its distinct records, whatever they claim to hold.
 */
#include "lib/capture/capture.h"

#define FIRST_INDEX_SIZE 16
#define BLOCK_RECORDS 64

/* Records live as long as their capture, so they are allocated and freed many at a time. */
struct record_block {
	struct record_block *older;
	struct record records[BLOCK_RECORDS];
};

/* With the hash at hand, a search of a large capture misses the cache about once. */
struct index_entry {
	uint64_t hash;
	struct record *record;
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash ^= word;
	for (int round = 0; round < 2; round++)
		hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 32;
}

static uint64_t hash_key(const struct capture *capture, const struct key *key)
{
	uint64_t hash = mix(capture->seed, key->recording);

	hash = mix(hash, (uint64_t)key->interval << 32 | key->type);
	return mix(hash, (uint64_t)key->image << 32 | key->part);
}

static struct index_entry *bucket(const struct capture *capture, uint64_t hash)
{
	return &capture->index.items[hash & (capture->index.count - 1)];
}

/* The entry of @key, or else a free one. With no key, always a free one. */
static struct index_entry *probe(const struct capture *capture, uint64_t hash,
				 const struct key *key)
{
	for (uint64_t at = hash;; at++) {
		struct index_entry *entry = bucket(capture, at);

		if (!entry->record ||
		    (key && entry->hash == hash && !key_compare(key, &entry->record->key)))
			return entry;
	}
}

/* The seed is an address, which differs at each run, so no input can aim at collisions. */
static void grow_index(struct capture *capture)
{
	AUTO_FREE __typeof__(capture->index) old = capture->index;

	array_alloc(capture->index, MAX(2 * old.count, FIRST_INDEX_SIZE));
	if (!old.count)
		capture->seed = (uintptr_t)capture->index.items;
	for_each(entry, old)
		if (entry->record)
			*probe(capture, entry->hash, NULL) = *entry;
}

/* The entry of @key, which has no record yet if the key is new. */
static struct index_entry *claim_entry(struct capture *capture, const struct key *key)
{
	struct index_entry *entry;
	uint64_t hash;

	if (capture->records.count >= capture->index.count / 4 * 3)
		grow_index(capture);
	hash = hash_key(capture, key);
	entry = probe(capture, hash, key);
	entry->hash = hash;
	return entry;
}

void capture_prefetch(const struct capture *capture, const struct key *key)
{
	if (capture->index.count)
		__builtin_prefetch(bucket(capture, hash_key(capture, key)));
}

const struct record *capture_find(const struct capture *capture, const struct key *key)
{
	return capture->index.count ? probe(capture, hash_key(capture, key), key)->record : NULL;
}

const struct record *capture_find_beside(const struct capture *capture, const struct record *record,
					 uint32_t type, uint32_t interval)
{
	const struct key *key = &record->key;

	return capture_find(capture,
			    &(struct key){ key->recording, interval, type, key->image, key->part });
}

static int compare_contents(const struct record *a, const struct record *b)
{
	return cmp_int(a->flags, b->flags) ?: span_compare(a->payload, b->payload);
}

static struct record *new_record(struct capture *capture)
{
	size_t used = capture->records.count % BLOCK_RECORDS;

	if (!used) {
		struct record_block *block = xcalloc(1, sizeof(*block));

		block->older = capture->blocks;
		capture->blocks = block;
	}
	*append(capture->records) = &capture->blocks->records[used];
	return &capture->blocks->records[used];
}

/* Gives @stored the contents of @record, and keeps what it knows of the key's past. */
static void store(struct capture *capture, struct record *stored, const struct record *record)
{
	struct record copy = *record;

	copy.payload.data = xmemdup(record->payload.data, record->payload.size);
	copy.anonymous = stored->anonymous;
	copy.arrival = stored->arrival;
	copy.conflict = stored->conflict;
	capture->bytes -= stored->payload.size;
	capture->bytes += record->payload.size;
	free((void *)stored->payload.data);
	*stored = copy;
}

static void drop_conflict(struct capture *capture, struct record *stored)
{
	if (!stored->conflict)
		return;
	capture->bytes -= stored->conflict->payload.size;
	free((void *)stored->conflict->payload.data);
	free(stored->conflict);
	stored->conflict = NULL;
}

/* Keeps the contents that sort first and last, so that the order of input does not matter. */
static void add_conflict(struct capture *capture, struct record *stored,
			 const struct record *record)
{
	if (!stored->conflict) {
		stored->conflict = xcalloc(1, sizeof(*stored));
		store(capture, stored->conflict, stored);
	}
	if (compare_contents(record, stored) < 0)
		store(capture, stored, record);
	else if (compare_contents(record, stored->conflict) > 0)
		store(capture, stored->conflict, record);
}

enum capture_change capture_add(struct capture *capture, const struct record *record)
{
	struct index_entry *entry = claim_entry(capture, &record->key);
	struct record *stored = entry->record;
	bool same;

	if (!stored) {
		entry->record = new_record(capture);
		entry->record->arrival = capture->arrivals++;
		entry->record->anonymous = record->anonymous;
		store(capture, entry->record, record);
		return CAPTURE_NEW;
	}
	if (record->snapshot < stored->snapshot)
		return CAPTURE_OLD;

	same = !compare_contents(record, stored);
	if (record->snapshot > stored->snapshot) {
		drop_conflict(capture, stored);
		store(capture, stored, record);
		return same ? CAPTURE_SAME : CAPTURE_NEW;
	}
	if (same)
		return CAPTURE_SAME;
	add_conflict(capture, stored, record);
	return CAPTURE_CONFLICT;
}

static int by_key(const void *left, const void *right)
{
	const struct record *const *a = left, *const *b = right;

	return key_compare(&(*a)->key, &(*b)->key);
}

static int by_arrival(const void *left, const void *right)
{
	const struct record *const *a = left, *const *b = right;

	return cmp_int((*a)->arrival, (*b)->arrival);
}

int records_compare_recordings(const void *left, const void *right)
{
	const struct record *const *a = left, *const *b = right;

	return cmp_int((*a)->key.recording, (*b)->key.recording);
}

int records_compare_intervals(const void *left, const void *right)
{
	const struct record *const *a = left, *const *b = right;

	return records_compare_recordings(a, b) ?: cmp_int((*a)->key.interval, (*b)->key.interval);
}

void capture_sort(struct capture *capture)
{
	array_sort(capture->records, by_key);
}

struct records capture_interval(const struct capture *capture, uint64_t recording,
				uint32_t interval)
{
	const struct record *wanted = &(struct record){ .key = { recording, interval } };
	const struct record **first = NULL, **end;

	if (capture)
		first = array_find(capture->records, &wanted, records_compare_intervals);
	if (!first)
		return (struct records){};
	end = run_end(first, array_end(capture->records), sizeof(void *),
		      records_compare_intervals);
	while (first > capture->records.items && !records_compare_intervals(first - 1, &wanted))
		first--;
	return (struct records){ first, end - first };
}

void capture_write(struct capture *capture, struct buffer *stream, enum profbuf_form form)
{
	/* The order of input says which build is newest on a target with no clock. */
	array_sort(capture->records, by_arrival);
	for_each_value(record, capture->records) {
		frame_write(stream, record, form);
		if (record->conflict)
			frame_write(stream, record->conflict, form);
	}
	proofs_write(capture, stream, form);
}

/* NOLINTNEXTLINE(misc-no-recursion): the proofs have none of their own. */
void capture_free(struct capture *capture)
{
	for_each_value(record, capture->records) {
		drop_conflict(capture, (struct record *)record);
		free((void *)record->payload.data);
	}
	while (capture->blocks) {
		AUTO_FREE struct record_block *block = capture->blocks;

		capture->blocks = block->older;
	}
	if (capture->proofs)
		capture_free(capture->proofs);
	free(capture->proofs);
	free(capture->index.items);
	free(capture->records.items);
	spool_free(capture->spool);
	*capture = (struct capture){};
}
