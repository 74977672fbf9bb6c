// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "lib/base/message.h"
#include "lib/stream/recordings.h"

/* The parts under which @owners keeps an id's images. */
enum {
	FIRST_OWNER,
	PRESENT_OWNER
};

static bool starts_recording(const struct recording_namer *namer, const struct record *record)
{
	const struct record *previous = &namer->previous;
	struct key seal = { .interval = record->key.interval };

	if (!namer->alias || namer->alias_ended || record->snapshot < previous->snapshot)
		return true;
	if (record->snapshot > previous->snapshot)
		return false;
	/* A line may have been printed twice. */
	return record->hash != previous->hash && capture_find(&namer->seals, &seal);
}

static void name_anonymous(struct recording_namer *namer, struct record *record)
{
	bool starts = starts_recording(namer, record);

	if (starts && getentropy(&namer->alias, sizeof(namer->alias)))
		die("cannot make a random recording id: %s", strerror(errno));
	if (starts || record->snapshot != namer->previous.snapshot)
		capture_free(&namer->seals);
	if (record->key.type == PROFBUF_RECORD_SEAL)
		capture_add(&namer->seals, &(struct record){ .key.interval = record->key.interval },
			    true);
	namer->alias_ended = false;
	namer->previous = (struct record){ .snapshot = record->snapshot, .hash = record->hash };
	record->key.recording = namer->alias;
}

bool recording_resume(struct recording_namer *namer, const struct record *first,
		      const struct loose_end *end)
{
	if (!end->alias || record_starts_boot(first) || first->snapshot - end->snapshot > 1)
		return false;
	namer->alias = end->alias;
	namer->previous.snapshot = end->snapshot;
	return true;
}

/* What @owners has for an id: the hash of an image's name and build id, or 0. */
static uint32_t find_owner(const struct recording_namer *namer, uint64_t id, uint32_t part)
{
	const struct record *owner =
		capture_find(&namer->owners, &(struct key){ .recording = id, .part = part });

	return owner ? owner->hash : 0;
}

static void set_owner(struct recording_namer *namer, uint64_t id, uint32_t part, uint32_t hash)
{
	struct record owner = { .key = { .recording = id, .part = part }, .hash = hash };
	const struct record *before = capture_find(&namer->owners, &owner.key);

	owner.snapshot = before ? before->snapshot + 1 : 0;
	capture_add(&namer->owners, &owner, false);
}

/* Returns whether another firmware than before is now sending under the record's id. */
static bool note_image(struct recording_namer *namer, const struct record *record)
{
	uint64_t id = record->key.recording;
	uint32_t hash, before;
	struct image image;

	if (!image_parse(record, &image) || !(image.flags & PROFBUF_IMAGE_ELF_ADDRESSES))
		return false;
	hash = crc32(crc32(0, image.name.data, image.name.size), image.build_id.data,
		     image.build_id.size);
	hash |= 1;
	before = find_owner(namer, id, PRESENT_OWNER);
	if (!before)
		set_owner(namer, id, FIRST_OWNER, hash);
	set_owner(namer, id, PRESENT_OWNER, hash);
	return before && before != hash;
}

/* The first image keeps the id. Another's follows from it, so that a copy counts once. */
static uint64_t own_id(const struct recording_namer *namer, uint64_t id)
{
	uint32_t present = find_owner(namer, id, PRESENT_OWNER);

	return present == find_owner(namer, id, FIRST_OWNER) ? id : id ^ (uint64_t)present << 32;
}

const struct record *recording_name(struct recording_namer *namer, struct record *record)
{
	uint64_t id = record->key.recording;
	bool changed;

	if (!id) {
		name_anonymous(namer, record);
		return NULL;
	}
	if (record->key.type == PROFBUF_RECORD_TARGET &&
	    record->payload.size <= sizeof(namer->target_payload)) {
		namer->target = *record;
		namer->target.payload.data =
			memcpy(namer->target_payload, record->payload.data, record->payload.size);
	}
	changed = record->key.type == PROFBUF_RECORD_IMAGE && note_image(namer, record);
	namer->shared |= changed;
	if (namer->shared)
		record->key.recording = own_id(namer, id);
	if (!changed || namer->target.key.recording != id)
		return NULL;
	namer->target.key.recording = record->key.recording;
	return &namer->target;
}

size_t recording_namer_size(const struct recording_namer *namer)
{
	return (namer->seals.count + namer->owners.count) * SLOT_MEMORY;
}

void recording_namer_free(struct recording_namer *namer)
{
	capture_free(&namer->seals);
	capture_free(&namer->owners);
}
