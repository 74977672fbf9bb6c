// SPDX-License-Identifier: GPL-2.0
/*
 * A temporary file for the recordings of a large input. Any later frame may continue or repeat
 * a recording, so none can be added up before the input ends. They wait here, and not in memory.
 */
#include "lib/capture/capture.h"

/* So many may send at once and stay in memory, where their repeats take no room. */
#define FEW_RECORDINGS 8

/* In the file, before each payload. Only this process reads it. */
struct header {
	enum spooled kind;
	struct record record;
};

/* In the file, each range of a recording follows a struct spool_range that gives the one before. */
struct known_recording {
	uint64_t id;
	struct spool_range last; /* empty while the recording is in memory */
};

struct spool {
	FILE *file; /* NULL until it is needed */
	uint64_t size;
	bool at_end; /* that is the file's position */
	struct set ids;
	ARRAY(struct known_recording) recordings; /* one for each of @ids */
	struct known_recording *latest; /* the one that was looked up last */
	size_t resident; /* how many of them are in memory */
	struct buffer payload;
};

/* Not /tmp, which is often in memory. */
static const char *folder(void)
{
	const char *name = getenv("TMPDIR");

	return name && *name ? name : "/var/tmp";
}

static FILE *open_nameless(void)
{
	AUTO_FREE char *path = xasprintf("%s/profbuf-XXXXXX", folder());
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0)
		return NULL;
	unlink(path);
	return must(fdopen(fd, "w+"));
}

static void check(bool good)
{
	if (!good)
		die("cannot keep recordings in a temporary file in %s: %s; make room, or set TMPDIR to another folder",
		    folder(), strerror(errno));
}

static void put(struct spool *spool, const void *data, size_t size)
{
	check(spool->at_end || !fseeko(spool->file, 0, SEEK_END));
	check(!size || fwrite(data, size, 1, spool->file) == 1);
	spool->at_end = true;
	spool->size += size;
}

static void seek(struct spool *spool, uint64_t offset)
{
	check(!fseeko(spool->file, (off_t)offset, SEEK_SET));
	spool->at_end = false;
}

static void *get(struct spool *spool, void *data, size_t size)
{
	check(!size || fread(data, size, 1, spool->file) == 1);
	return data;
}

void spool_write(struct spool *spool, struct spool_range *range, enum spooled kind,
		 const struct record *record)
{
	if (!range->size)
		range->start = spool->size;
	for (; record; record = record->conflict) {
		put(spool, &(struct header){ kind, *record }, sizeof(struct header));
		put(spool, record->payload.data, record->payload.size);
	}
	range->size = spool->size - range->start;
}

static void load_record(struct capture *capture, enum spooled kind, const struct record *record)
{
	if (kind == SPOOLED_PROOF) {
		proofs_keep(capture, record);
		return;
	}
	if (kind == SPOOLED_FRAME)
		proofs_note(capture, record);
	capture->arrivals = record->arrival;
	capture_add(capture, record);
	if (capture->records.count > MAX_RECORDS || capture->bytes > MAX_RECORD_BYTES)
		die("recording %016" PRIx64
		    " is past the limit of 2^24 records or 4 GiB; give fewer captures at a time",
		    record->key.recording);
}

void spool_load(struct spool *spool, struct spool_range range, struct capture *capture,
		struct capture *deltas)
{
	struct header header;
	struct span *payload = &header.record.payload;

	seek(spool, range.start);
	for (uint64_t done = 0; done < range.size; done += sizeof(header) + payload->size) {
		get(spool, &header, sizeof(header));
		spool->payload.size = 0;
		payload->data =
			get(spool, buffer_extend(&spool->payload, payload->size), payload->size);
		load_record(header.kind == SPOOLED_DELTA ? deltas : capture, header.kind,
			    &header.record);
	}
}

/* Sets @spool->latest. Returns whether the id is new. */
static bool look_up(struct spool *spool, uint64_t id)
{
	size_t known = spool->recordings.count, index;

	if (spool->latest && spool->latest->id == id)
		return false;
	index = set_intern(&spool->ids, span_of_value(id))->index;
	if (index == known)
		*append(spool->recordings) = (struct known_recording){ .id = id };
	spool->latest = &spool->recordings.items[index];
	return index == known;
}

static void extend_recording(struct spool *spool, enum spooled kind, const struct record *record)
{
	struct spool_range *last;

	look_up(spool, record->key.recording);
	last = &spool->latest->last;
	if (!last->size || last->start + last->size != spool->size) {
		put(spool, last, sizeof(*last));
		last->size = 0;
	}
	spool_write(spool, last, kind, record);
}

static void write_records(struct spool *spool, enum spooled kind, struct capture *capture)
{
	capture_sort(capture);
	for_each_value(record, capture->records)
		extend_recording(spool, kind, record);
}

static void move_out(struct capture *capture)
{
	struct capture empty = { .spool_at = capture->spool_at,
				 .spool = capture->spool,
				 .arrivals = capture->arrivals };

	write_records(capture->spool, SPOOLED_WINNER, capture);
	if (capture->proofs)
		write_records(capture->spool, SPOOLED_PROOF, capture->proofs);
	capture->spool->resident = 0;
	capture->spool = NULL;
	capture_free(capture);
	*capture = empty;
}

/* Returns whether the recording is in the file. With no folder to write in, none ever is. */
static bool make_room(struct capture *capture, uint64_t id)
{
	struct spool *spool = capture->spool ?: xcalloc(1, sizeof(*spool));
	bool is_new = look_up(spool, id);
	const struct known_recording *recording = spool->latest;

	capture->spool = spool;
	if ((is_new || spool->resident > FEW_RECORDINGS) &&
	    capture->bytes + RECORD_MEMORY * capture->records.count >= capture->spool_at) {
		spool->file = spool->file ?: open_nameless();
		if (spool->file)
			move_out(capture);
		else
			capture->spool_at = 0;
	}
	spool->resident += is_new;
	return recording->last.size;
}

void spool_take(struct capture *capture, const struct record *record)
{
	if (capture->spool_at && make_room(capture, record->key.recording)) {
		struct record numbered = *record;

		numbered.arrival = capture->arrivals++;
		extend_recording(capture->spool, SPOOLED_FRAME, &numbered);
		return;
	}
	proofs_note(capture, record);
	capture_add(capture, record);
}

uint64_t spool_size(const struct capture *capture)
{
	return capture->spool ? capture->spool->size : 0;
}

static void load_recording(struct spool *spool, struct spool_range range, struct capture *recording)
{
	AUTO_FREE ARRAY(struct spool_range) ranges = {};

	while (range.size) {
		*append(ranges) = range;
		seek(spool, range.start - sizeof(range));
		get(spool, &range, sizeof(range));
	}
	while (ranges.count--)
		spool_load(spool, ranges.items[ranges.count], recording, recording);
	capture_sort(recording);
}

static int by_id(const void *left, const void *right)
{
	const struct known_recording *a = left, *b = right;

	return cmp_int(a->id, b->id);
}

void spool_visit(struct capture *capture, void (*visit)(void *context, struct capture *recording),
		 void *context)
{
	AUTO_FREE ARRAY(struct known_recording) sorted = {};

	move_out(capture);
	array_copy(sorted, capture->spool->recordings);
	array_sort(sorted, by_id);
	for_each(known, sorted) {
		CLEANUP(capture_free) struct capture recording = {};

		load_recording(capture->spool, known->last, &recording);
		visit(context, &recording);
	}
}

void spool_free(struct spool *spool)
{
	if (!spool)
		return;
	if (spool->file)
		fclose(spool->file);
	set_free(&spool->ids);
	free(spool->recordings.items);
	buffer_free(&spool->payload);
	free(spool);
}
