// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/stream/capture.h"
#include "lib/stream/proofs.h"
#include "lib/stream/spool.h"

#define FIRST_INDEX_SIZE 16
#define BLOCK_SLOTS 64

/* Slots live as long as their capture, so they are allocated and freed many at a time. */
struct slot_block {
	struct slot_block *older;
	struct slot slots[BLOCK_SLOTS];
};

/* With the hash at hand, a search of a large capture misses the cache about once. */
struct index_entry {
	uint64_t hash;
	struct slot *slot;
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

/* The entry of @key, or else a free one. With no key, always a free one. */
static struct index_entry *probe(const struct capture *capture, uint64_t hash,
				 const struct key *key)
{
	for (size_t at = hash;; at++) {
		struct index_entry *entry = &capture->index[at & (capture->index_size - 1)];

		if (!entry->slot ||
		    (key && entry->hash == hash && !key_compare(key, &entry->slot->record.key)))
			return entry;
	}
}

/* The seed is an address, which differs at each run, so no input can aim at collisions. */
static void grow_index(struct capture *capture)
{
	struct index_entry *old = capture->index;
	size_t old_size = capture->index_size;

	capture->index_size = old ? 2 * old_size : FIRST_INDEX_SIZE;
	capture->index = xcalloc(capture->index_size, sizeof(*old));
	if (!old)
		capture->seed = (uintptr_t)capture->index;
	for (size_t i = 0; old && i < old_size; i++)
		if (old[i].slot)
			*probe(capture, old[i].hash, NULL) = old[i];
	free(old);
}

/* The entry of @key, which has no slot yet if the key is new. */
static struct index_entry *claim_entry(struct capture *capture, const struct key *key)
{
	struct index_entry *entry;
	uint64_t hash;

	if (capture->count >= capture->index_size / 4 * 3)
		grow_index(capture);
	hash = hash_key(capture, key);
	entry = probe(capture, hash, key);
	entry->hash = hash;
	return entry;
}

void capture_prefetch(const struct capture *capture, const struct key *key)
{
	if (capture->index)
		__builtin_prefetch(
			&capture->index[hash_key(capture, key) & (capture->index_size - 1)]);
}

const struct record *capture_find(const struct capture *capture, const struct key *key)
{
	const struct slot *slot =
		capture->index ? probe(capture, hash_key(capture, key), key)->slot : NULL;

	return slot ? &slot->record : NULL;
}

static int compare_contents(const struct record *a, const struct record *b)
{
	if (a->flags != b->flags)
		return compare_numbers(a->flags, b->flags);
	return span_compare(a->payload, b->payload);
}

static struct slot *new_slot(struct capture *capture)
{
	size_t used = capture->count % BLOCK_SLOTS;

	if (!used) {
		struct slot_block *block = xcalloc(1, sizeof(*block));

		block->older = capture->blocks;
		capture->blocks = block;
	}
	return &capture->blocks->slots[used];
}

static void store(struct capture *capture, struct record *place, const struct record *record)
{
	uint8_t *copy = must(malloc(record->payload.size + 1));

	if (record->payload.size)
		memcpy(copy, record->payload.data, record->payload.size);
	capture->bytes -= place->payload.size;
	capture->bytes += record->payload.size;
	free((void *)place->payload.data);
	*place = *record;
	place->payload.data = copy;
}

static void drop_rival(struct capture *capture, struct slot *slot)
{
	if (!slot->rival)
		return;
	capture->bytes -= slot->rival->payload.size;
	free((void *)slot->rival->payload.data);
	free(slot->rival);
	slot->rival = NULL;
}

/* Keeps the least and the greatest contents, so that the order of input does not matter. */
static void add_rival(struct capture *capture, struct slot *slot, const struct record *record)
{
	if (!slot->rival) {
		slot->rival = xcalloc(1, sizeof(*slot->rival));
		store(capture, slot->rival, &slot->record);
	}
	if (compare_contents(record, &slot->record) < 0)
		store(capture, &slot->record, record);
	else if (compare_contents(record, slot->rival) > 0)
		store(capture, slot->rival, record);
}

enum capture_change capture_add(struct capture *capture, const struct record *record,
				bool anonymous)
{
	struct index_entry *entry = claim_entry(capture, &record->key);
	struct slot *slot = entry->slot;
	bool same;

	if (!slot) {
		slot = new_slot(capture);
		slot->arrival = capture->arrivals++;
		slot->anonymous = anonymous;
		store(capture, &slot->record, record);
		entry->slot = slot;
		*append(capture->slots, capture->count) = slot;
		return CAPTURE_NEW;
	}
	if (record->snapshot < slot->record.snapshot)
		return CAPTURE_OLD;

	same = !compare_contents(record, &slot->record);
	if (record->snapshot > slot->record.snapshot) {
		drop_rival(capture, slot);
		store(capture, &slot->record, record);
		return same ? CAPTURE_SAME : CAPTURE_NEW;
	}
	if (same)
		return CAPTURE_SAME;
	add_rival(capture, slot, record);
	return CAPTURE_CONFLICT;
}

static int by_key(const void *a, const void *b)
{
	const struct slot *const *x = a, *const *y = b;

	return key_compare(&(*x)->record.key, &(*y)->record.key);
}

static int by_arrival(const void *a, const void *b)
{
	const struct slot *const *x = a, *const *y = b;

	return compare_numbers((*x)->arrival, (*y)->arrival);
}

void capture_sort(struct capture *capture)
{
	sort_array(capture->slots, capture->count, by_key);
}

size_t capture_recording_size(const struct capture *capture, size_t start)
{
	uint64_t recording = capture->slots[start]->record.key.recording;
	size_t end = start + 1;

	while (end < capture->count && capture->slots[end]->record.key.recording == recording)
		end++;
	return end - start;
}

void capture_write(struct capture *capture, struct buffer *stream, enum profbuf_form form)
{
	/* The order of input says which build is newest on a target with no clock. */
	sort_array(capture->slots, capture->count, by_arrival);
	for (size_t i = 0; i < capture->count; i++) {
		frame_write(stream, &capture->slots[i]->record, form);
		if (capture->slots[i]->rival)
			frame_write(stream, capture->slots[i]->rival, form);
	}
	proofs_write(capture, stream, form);
}

static void free_records(struct capture *capture)
{
	while (capture->blocks) {
		struct slot_block *block = capture->blocks;

		for (struct slot *slot = block->slots; slot < block->slots + BLOCK_SLOTS; slot++) {
			drop_rival(capture, slot);
			free((void *)slot->record.payload.data);
		}
		capture->blocks = block->older;
		free(block);
	}
	free(capture->index);
	free(capture->slots);
}

void capture_free(struct capture *capture)
{
	if (capture->proofs)
		free_records(capture->proofs);
	free(capture->proofs);
	free_records(capture);
	spool_free(capture->spool);
	*capture = (struct capture){};
}
