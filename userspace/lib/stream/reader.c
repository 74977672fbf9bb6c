// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>

#include "lib/base/limits.h"
#include "lib/stream/reader.h"
#include "lib/stream/spool.h"

static void add_batch(struct reader *reader)
{
	for (size_t i = 0; i < reader->waiting; i++)
		spool_take(reader->capture, &reader->batch[i], false);
	reader->waiting = 0;
}

static void add_later(struct reader *reader, const struct record *record)
{
	struct record *copy = &reader->batch[reader->waiting];

	*copy = *record;
	copy->payload.data = memcpy(reader->payloads[reader->waiting], record->payload.data,
				    record->payload.size);
	capture_prefetch(reader->capture, &record->key);
	if (++reader->waiting == READER_BATCH)
		add_batch(reader);
}

static void keep(struct reader *reader, const struct record *record, bool anonymous)
{
	if (!anonymous && record->payload.size <= sizeof(reader->payloads[0])) {
		add_later(reader, record);
		return;
	}
	add_batch(reader);
	spool_take(reader->capture, record, anonymous);
}

static bool file_continues(const struct file_ends *after, const struct file_ends *before)
{
	return before->last_snapshot && after->first_id == before->last_id &&
	       !after->starts_recording && after->first_snapshot - before->last_snapshot <= 1;
}

bool file_needs(const struct file_ends *after, const struct file_ends *before)
{
	return file_continues(after, before) && (!after->first_id || before->cut);
}

static void note_ends(struct reader *reader, const struct record *record)
{
	struct file_ends *ends = &reader->ends;

	if (reader->decoder.frames == reader->start.frames + 1) {
		ends->first_id = record->key.recording;
		ends->first_snapshot = record->snapshot;
		ends->starts_recording = record_starts_boot(record);
		reader->namer.alias_ended |= !file_continues(ends, &reader->ends_before);
	}
	ends->last_id = record->key.recording;
	ends->last_snapshot = record->snapshot;
	reader->last_frame = reader->decoder.bytes;
}

/* A target ends one frame before it begins the next. A line that is printed twice does not. */
static void note_anonymous(struct reader *reader, const struct record *record)
{
	reader->mixed |= reader->anonymous_piece > reader->decoder.began &&
			 reader->anonymous_hash != record->hash;
	reader->anonymous = true;
	reader->anonymous_piece = reader->decoder.pieces.taken;
	reader->anonymous_hash = record->hash;
}

static void add_record(void *context, const struct record *record)
{
	struct reader *reader = context;
	struct record named = *record;
	const struct record *earlier;

	note_ends(reader, record);
	if (!record->key.recording)
		note_anonymous(reader, record);
	earlier = recording_name(&reader->namer, &named);
	if (earlier)
		keep(reader, earlier, false);
	keep(reader, &named, !record->key.recording);
}

void reader_init(struct reader *reader, struct capture *capture)
{
	*reader = (struct reader){
		.decoder = { .deliver = add_record, .context = reader },
		.capture = capture,
	};
}

void reader_feed(struct reader *reader, const void *data, size_t size)
{
	decoder_feed(&reader->decoder, data, size);
	add_batch(reader);
}

void reader_pause(struct reader *reader)
{
	decoder_pause(&reader->decoder);
	add_batch(reader);
}

void reader_end(struct reader *reader)
{
	decoder_finish(&reader->decoder);
	add_batch(reader);
	recording_namer_free(&reader->namer);
}

const char *reader_refusal(const struct reader *reader)
{
	if (reader->mixed)
		return "it has the lines of two targets that have no recording id, which cannot be told apart; give each target an id, or a log of its own";
	if (reader->capture->count > MAX_RECORDS || reader->capture->bytes > MAX_RECORD_BYTES)
		return "the input is past the limit of 2^24 records or 4 GiB; give fewer captures at a time";
	if (spool_size(reader->capture) > MAX_SPOOL_BYTES)
		return "the input is past the limit of 64 GiB in a temporary file; give fewer captures at a time";
	return NULL;
}

uint64_t reader_idle_bytes(const struct reader *reader)
{
	return reader->decoder.bytes - reader->last_frame;
}

static void describe_file(const struct reader *reader, const char *name, struct findings *findings)
{
	const struct decoder_totals *start = &reader->start;
	const struct decoder *decoder = &reader->decoder;

	if (decoder->later > start->later)
		findings_add(findings, FINDING_PARTIAL,
			     "%s has frames of a later format version; use a newer profbuf", name);
	else if (decoder->bytes == start->bytes)
		findings_add(
			findings, FINDING_PARTIAL,
			"%s is empty; check that profbuf.ko is loaded on the target and /dev/profbuf was read as root, or that the firmware's console was saved",
			name);
	else if (decoder->frames == start->frames && !pieces_in_frame(&decoder->pieces))
		findings_add(
			findings, FINDING_PARTIAL,
			"%s holds no intact frame; check that it is a capture, and send the text form over a link that alters bytes",
			name);
	else if (decoder->damaged > start->damaged)
		findings_add(findings, FINDING_NOTE,
			     "%s: lines skipped as damaged or cut: %" PRIu64, name,
			     decoder->damaged - start->damaged);
	if (reader->anonymous && !reader->ends.first_id &&
	    file_continues(&reader->ends, &reader->ends_before))
		findings_add(findings, FINDING_NOTE,
			     "%s has no recording id, and goes on where another file ends", name);
	else if (reader->anonymous)
		findings_add(findings, FINDING_NOTE,
			     "%s has no recording id, so a copy of it would count as another run",
			     name);
}

struct file_ends reader_end_file(struct reader *reader, const char *name, struct findings *findings)
{
	const struct decoder *decoder = &reader->decoder;
	struct file_ends ends;

	reader_pause(reader);
	describe_file(reader, name, findings);
	reader->ends.cut = !decoder_between_frames(decoder);
	ends = reader->ends;
	if (ends.last_snapshot)
		reader->ends_before = ends;
	reader->ends = (struct file_ends){};
	reader->start = (struct decoder_totals){ decoder->bytes, decoder->frames, decoder->damaged,
						 decoder->later };
	reader->last_frame = decoder->bytes;
	reader->anonymous = false;
	return ends;
}
