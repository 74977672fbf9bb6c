// SPDX-License-Identifier: GPL-2.0
/*
 * Decodes one of the collector's inputs, a connection or a serial line, and adds its intact
 * frames to its store. A recording that has no id is given one here.
 */
#include "lib/net/collector.h"

static void resume_recording(struct collector_input *input, const struct record *first)
{
	input->resume = store_resume_point(input->store);
	if (recording_ids_resume(&input->ids, first, input->resume))
		message("%s has no recording id, and goes on where its last connection ended",
			input->name);
	else
		message("%s has no recording id, and is taken for a new run", input->name);
}

static void take_record(void *context, const struct record *record)
{
	struct collector_input *input = context;
	struct record named = *record;
	const struct record *earlier;

	if (!input->store)
		return;
	if (!record->key.recording && !input->resume)
		resume_recording(input, record);
	earlier = recording_ids_assign(&input->ids, &named);
	if (!record->key.recording)
		*input->resume = (struct resume_point){ named.key.recording, named.snapshot };
	if (earlier)
		store_add(input->store, earlier);
	store_add(input->store, &named);
	input->sealed = named.key.type == PROFBUF_RECORD_SEAL;
}

const char *input_feed(struct collector_input *input, const void *data, size_t size)
{
	struct decoder *decoder = &input->decoder;

	decoder->deliver = take_record;
	decoder->context = input;
	for (const char *at = data, *end = at + size, *next; at < end; at = next) {
		const char *newline = memchr(at, '\n', end - at);

		next = newline ? newline + 1 : end;
		decoder_feed(decoder, at, next - at);
		if (decoder->later)
			return "the frames are of a later format version; use a newer collector";
		if (decoder_held(decoder) > PROFBUF_MAX_FRAME)
			return "a frame is larger than 16 MiB";
		if (newline && decoder_between_frames(decoder))
			input->added = decoder->bytes;
	}
	decoder_shrink(decoder);

	/* An update that is written in one piece takes one sync, and is never read in part. */
	if ((input->sealed && decoder_between_frames(decoder)) || store_is_full(input->store))
		store_flush(input->store);
	input->sealed = false;
	return NULL;
}

void input_end(struct collector_input *input)
{
	decoder_finish(&input->decoder);
	recording_ids_free(&input->ids);
	if (input->store)
		store_flush(input->store);
}

void input_summarize(const struct collector_input *input, const char *verb)
{
	message("%s %s; frames taken: %" PRIu64 ", damaged or cut: %" PRIu64, input->name, verb,
		input->decoder.frames, input->decoder.damaged);
}
