// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "lib/base/message.h"
#include "lib/collect/intake.h"

/* A slot, its node in the index and the allocator's share */
#define SEAL_MEMORY 192

/* The reader splits recordings by the seals of the latest snapshot, so only those are kept. */
static void identify(struct intake *intake, struct record *record)
{
	struct reader *reader = &intake->reader;
	uint32_t snapshot = reader->previous.snapshot;
	uint64_t alias = reader->alias;

	if (!alias)
		message("%s has no recording id, so what it sends again after a new connection counts twice",
			intake->name);
	reader_identify(reader, record);
	if (reader->alias != alias || record->snapshot != snapshot)
		capture_free(&intake->seals);
	if (record->key.type == PROFBUF_RECORD_SEAL)
		capture_add(&intake->seals,
			    &(struct record){ .key = record->key, .snapshot = record->snapshot },
			    true);
}

static void take_record(void *context, const struct record *record)
{
	struct intake *intake = context;
	struct record named = *record;

	if (!intake->source.store)
		return;
	if (!named.key.recording)
		identify(intake, &named);
	store_add(intake->source.store, &named);
	intake->sealed = named.key.type == PROFBUF_RECORD_SEAL;
}

void intake_init(struct intake *intake, const char *name,
		 void (*notify)(void *context, const char *problem), void *context)
{
	*intake =
		(struct intake){ .source = { .notify = notify, .context = context }, .name = name };
	reader_init(&intake->reader, &intake->seals);
	intake->reader.decoder.deliver = take_record;
	intake->reader.decoder.context = intake;
}

const char *intake_feed(struct intake *intake, const void *data, size_t size)
{
	struct decoder *decoder = &intake->reader.decoder;
	struct source *source = &intake->source;

	for (const char *at = data, *end = at + size, *next; at < end; at = next) {
		const char *newline = memchr(at, '\n', end - at);

		next = newline ? newline + 1 : end;
		decoder_feed(decoder, at, next - at);
		if (decoder->later)
			return "the frames are of a later format version; use a newer collector";
		if (decoder_held(decoder) > PROFBUF_MAX_FRAME)
			return "a frame is larger than 16 MiB";
		if (newline && decoder_between_frames(decoder))
			source->offered = decoder->bytes;
	}
	decoder_shrink(decoder);

	/* An update that is written in one piece takes one sync, and is never read in part. */
	if ((intake->sealed && decoder_between_frames(decoder)) || store_is_full(source->store))
		store_flush(source->store);
	intake->sealed = false;
	return NULL;
}

size_t intake_held(const struct intake *intake)
{
	return decoder_held(&intake->reader.decoder) + intake->seals.count * SEAL_MEMORY;
}

void intake_finish(struct intake *intake)
{
	decoder_finish(&intake->reader.decoder);
	capture_free(&intake->seals);
	if (intake->source.store)
		store_flush(intake->source.store);
}
