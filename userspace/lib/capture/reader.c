// SPDX-License-Identifier: GPL-2.0
/*
 * Reads a series of files, or a connection, into a capture. A file may go on where the one
 * before it ended, even within a frame.
 */
#include "lib/capture/capture.h"

static void add_batch(struct reader *reader)
{
	for (size_t i = 0; i < reader->waiting; i++)
		spool_take(reader->capture, &reader->batch[i]);
	reader->waiting = 0;
}

static void keep(struct reader *reader, const struct record *record)
{
	struct record *copy = &reader->batch[reader->waiting];

	if (record->payload.size > sizeof(reader->payloads[0])) {
		add_batch(reader);
		spool_take(reader->capture, record);
		return;
	}
	*copy = *record;
	copy->payload.data = memcpy(reader->payloads[reader->waiting], record->payload.data,
				    record->payload.size);
	capture_prefetch(reader->capture, &record->key);
	if (++reader->waiting == READER_BATCH)
		add_batch(reader);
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
		reader->ids.alias_ended |= !file_continues(ends, &reader->ends_before);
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
	earlier = recording_ids_assign(&reader->ids, &named);
	if (earlier)
		keep(reader, earlier);
	keep(reader, &named);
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
	recording_ids_free(&reader->ids);
}

const char *reader_refusal(const struct reader *reader)
{
	if (reader->mixed)
		return "it has the lines of two targets that have no recording id, which cannot be told apart; give each target an id, or a log of its own";
	if (reader->capture->records.count > MAX_RECORDS ||
	    reader->capture->bytes > MAX_RECORD_BYTES)
		return "the input is past the limit of 2^24 records or 4 GiB; give fewer captures at a time";
	if (spool_size(reader->capture) > MAX_SPOOL_BYTES)
		return "the input is past the limit of 64 GiB in a temporary file; give fewer captures at a time";
	return NULL;
}

static void describe_file(const struct reader *reader, const char *name)
{
	const struct decoder *start = &reader->start, *now = &reader->decoder;

	if (now->later > start->later)
		diag_error("%s has frames of a later format version; use a newer profbuf", name);
	else if (now->bytes == start->bytes)
		diag_error(
			"%s is empty; check that profbuf.ko is loaded on the target and /dev/profbuf was read as root, or that the firmware's console was saved",
			name);
	else if (now->frames == start->frames && !pieces_in_frame(&now->pieces))
		diag_error(
			"%s holds no intact frame; check that it is a capture, and send the text form over a link that alters bytes",
			name);
	else if (now->damaged > start->damaged)
		diag_note("%s: lines skipped as damaged or cut: %" PRIu64, name,
			  now->damaged - start->damaged);
	if (reader->anonymous && !reader->ends.first_id &&
	    file_continues(&reader->ends, &reader->ends_before))
		diag_note("%s has no recording id, and goes on where another file ends", name);
	else if (reader->anonymous)
		diag_note("%s has no recording id, so a copy of it would count as another run",
			  name);
}

struct file_ends reader_end_file(struct reader *reader, const char *name)
{
	struct file_ends ends;

	reader_pause(reader);
	describe_file(reader, name);
	reader->ends.cut = !decoder_between_frames(&reader->decoder);
	ends = reader->ends;
	if (ends.last_snapshot)
		reader->ends_before = ends;
	reader->ends = (struct file_ends){};
	reader->start = reader->decoder;
	reader->last_frame = reader->decoder.bytes;
	reader->anonymous = false;
	return ends;
}

void capture_read_bytes(struct capture *capture, struct span bytes, const char *name)
{
	struct reader reader;

	reader_init(&reader, capture);
	reader_feed(&reader, bytes.data, bytes.size);
	reader_end_file(&reader, name);
	reader_end(&reader);
}
