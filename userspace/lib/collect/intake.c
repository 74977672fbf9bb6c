// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "lib/base/message.h"
#include "lib/collect/intake.h"

static void find_loose_end(struct intake *intake, const struct record *first)
{
	intake->end = store_loose_end(intake->source.store);
	if (recording_resume(&intake->namer, first, intake->end))
		message("%s has no recording id, and goes on where its last connection ended",
			intake->name);
	else
		message("%s has no recording id, and is taken for a new run", intake->name);
}

static void take_record(void *context, const struct record *record)
{
	struct intake *intake = context;
	struct record named = *record;
	const struct record *earlier;

	if (!intake->source.store)
		return;
	if (!record->key.recording && !intake->end)
		find_loose_end(intake, record);
	earlier = recording_name(&intake->namer, &named);
	if (!record->key.recording)
		*intake->end = (struct loose_end){ named.key.recording, named.snapshot };
	if (earlier)
		store_add(intake->source.store, earlier);
	store_add(intake->source.store, &named);
	intake->sealed = named.key.type == PROFBUF_RECORD_SEAL;
}

void intake_init(struct intake *intake, const char *name,
		 void (*notify)(void *context, const char *problem), void *context)
{
	*intake =
		(struct intake){ .source = { .notify = notify, .context = context }, .name = name };
	intake->decoder = (struct decoder){ .deliver = take_record, .context = intake };
}

const char *intake_feed(struct intake *intake, const void *data, size_t size)
{
	struct decoder *decoder = &intake->decoder;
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
	return decoder_held(&intake->decoder) + recording_namer_size(&intake->namer);
}

void intake_finish(struct intake *intake)
{
	decoder_finish(&intake->decoder);
	recording_namer_free(&intake->namer);
	if (intake->source.store)
		store_flush(intake->source.store);
}
