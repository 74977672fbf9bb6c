// SPDX-License-Identifier: GPL-2.0
/*
 * Decides which recording a record belongs to, where its id does not say. A target may have
 * no id, and a bootloader and its application may share one.
 */
#include <zlib.h>

#include "lib/capture/capture.h"

/* The firmware images that have sent under one id, each as a hash of its name and build id. */
struct id_users {
	uint32_t first, present;
};

static bool starts_recording(const struct recording_ids *ids, const struct record *record)
{
	const struct record *previous = &ids->previous;

	if (!ids->alias || ids->alias_ended || record->snapshot < previous->snapshot)
		return true;
	if (record->snapshot > previous->snapshot)
		return false;
	/* After its seal, a snapshot has no more for an interval, unless a line is printed twice. */
	return record->hash != previous->hash &&
	       set_has(&ids->sealed, span_of_value(record->key.interval));
}

static void make_up_id(struct recording_ids *ids, struct record *record)
{
	bool starts = starts_recording(ids, record);

	if (starts && getentropy(&ids->alias, sizeof(ids->alias)))
		die("cannot make a random recording id: %s", strerror(errno));
	if (starts || record->snapshot != ids->previous.snapshot)
		set_free(&ids->sealed);
	if (record->key.type == PROFBUF_RECORD_SEAL)
		set_add(&ids->sealed, span_of_value(record->key.interval));
	ids->alias_ended = false;
	ids->previous = (struct record){ .snapshot = record->snapshot, .hash = record->hash };
	record->key.recording = ids->alias;
	record->anonymous = true;
}

bool recording_ids_resume(struct recording_ids *ids, const struct record *first,
			  const struct resume_point *point)
{
	if (!point->alias || record_starts_boot(first) || first->snapshot - point->snapshot > 1)
		return false;
	ids->alias = point->alias;
	ids->previous.snapshot = point->snapshot;
	return true;
}

static struct id_users *find_users(struct recording_ids *ids, uint64_t id)
{
	if (set_add(&ids->firmware_ids, span_of_value(id)))
		*append(ids->users) = (struct id_users){};
	return &ids->users.items[set_intern(&ids->firmware_ids, span_of_value(id))->index];
}

/* Returns whether the record shows that another firmware than before is now using its id. */
static bool note_image(struct recording_ids *ids, const struct record *record)
{
	struct id_users *users;
	struct image image;
	uint32_t before, hash;

	if (!image_parse(record, &image) || !(image.flags & PROFBUF_IMAGE_ELF_ADDRESSES))
		return false;
	hash = crc32(0, image.name.data, image.name.size);
	hash = crc32(hash, image.build_id.data, image.build_id.size) | 1;
	users = find_users(ids, record->key.recording);
	before = users->present;
	*users = (struct id_users){ users->first ?: hash, hash };
	return before && before != hash;
}

/* The first image keeps the id. Another's follows from it, so that a copy counts once. */
static uint64_t own_id(struct recording_ids *ids, uint64_t id)
{
	const struct id_users *users = find_users(ids, id);

	return users->present == users->first ? id : id ^ (uint64_t)users->present << 32;
}

const struct record *recording_ids_assign(struct recording_ids *ids, struct record *record)
{
	uint64_t id = record->key.recording;
	bool changed;

	if (!id) {
		make_up_id(ids, record);
		return NULL;
	}
	if (record->key.type == PROFBUF_RECORD_TARGET &&
	    record->payload.size <= sizeof(ids->target_payload)) {
		ids->target = *record;
		ids->target.payload.data =
			memcpy(ids->target_payload, record->payload.data, record->payload.size);
	}
	changed = note_image(ids, record);
	ids->shared |= changed;
	if (ids->shared)
		record->key.recording = own_id(ids, id);
	if (!changed || ids->target.key.recording != id)
		return NULL;
	ids->target.key.recording = record->key.recording;
	return &ids->target;
}

size_t recording_ids_size(const struct recording_ids *ids)
{
	return (ids->sealed.count + ids->users.count) * RECORD_MEMORY;
}

void recording_ids_free(struct recording_ids *ids)
{
	set_free(&ids->sealed);
	set_free(&ids->firmware_ids);
	free(ids->users.items);
	ids->users = (__typeof__(ids->users)){};
}
