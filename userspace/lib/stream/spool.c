// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/limits.h"
#include "lib/base/message.h"
#include "lib/stream/proofs.h"
#include "lib/stream/spool.h"

/* So many may send at once and stay in memory, where their repeats take no room. */
#define FEW_RECORDINGS 8

/* In the file, before each payload. Only this process reads it. */
struct header {
	struct key key;
	uint64_t arrival;
	uint32_t snapshot, hash, size;
	uint8_t kind, flags;
	bool saturated, anonymous;
};

/* In the file, each stretch of a recording follows a struct stretch that gives the one before. */
struct known_recording {
	uint64_t id;
	struct stretch last; /* empty while the recording is in memory */
};

struct spool {
	FILE *file; /* NULL until it is needed */
	uint64_t size;
	bool at_end; /* is the file's position */
	void *recordings;
	struct known_recording **list; /* the same, for musl has no twalk_r() */
	size_t count;
	size_t resident; /* how many of those are in memory */
	struct known_recording *latest;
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
	char *path = xasprintf("%s/profbuf-XXXXXX", folder());
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd >= 0)
		unlink(path);
	free(path);
	return fd < 0 ? NULL : must(fdopen(fd, "w+"));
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

static void get(struct spool *spool, void *data, size_t size)
{
	check(!size || fread(data, size, 1, spool->file) == 1);
}

static void put_record(struct spool *spool, enum spooled kind, const struct slot *slot,
		       const struct record *record)
{
	const struct header header = {
		.key = record->key,
		.arrival = slot->arrival,
		.snapshot = record->snapshot,
		.hash = record->hash,
		.size = record->payload.size,
		.kind = kind,
		.flags = record->flags,
		.saturated = record->saturated,
		.anonymous = slot->anonymous,
	};

	put(spool, &header, sizeof(header));
	put(spool, record->payload.data, header.size);
}

void spool_write(struct spool *spool, struct stretch *stretch, enum spooled kind,
		 const struct slot *slot)
{
	if (!stretch->size)
		stretch->start = spool->size;
	put_record(spool, kind, slot, &slot->record);
	if (slot->rival)
		put_record(spool, kind, slot, slot->rival);
	stretch->size = spool->size - stretch->start;
}

static void load_record(const struct header *header, const uint8_t *payload,
			struct capture *capture)
{
	const struct record record = {
		.key = header->key,
		.snapshot = header->snapshot,
		.hash = header->hash,
		.flags = header->flags,
		.saturated = header->saturated,
		.payload = { payload, header->size },
	};

	if (header->kind == SPOOLED_PROOF) {
		proofs_keep(capture, &record);
		return;
	}
	if (header->kind == SPOOLED_FRAME)
		proofs_note(capture, &record);
	capture->arrivals = header->arrival;
	capture_add(capture, &record, header->anonymous);
	if (capture->count > MAX_RECORDS || capture->bytes > MAX_RECORD_BYTES)
		die("recording %016" PRIx64
		    " is past the limit of 2^24 records or 4 GiB; give fewer captures at a time",
		    header->key.recording);
}

void spool_load(struct spool *spool, struct stretch stretch, struct capture *capture,
		struct capture *deltas)
{
	struct header header;

	seek(spool, stretch.start);
	for (uint64_t done = 0; done < stretch.size; done += sizeof(header) + header.size) {
		get(spool, &header, sizeof(header));
		spool->payload.size = 0;
		get(spool, buffer_extend(&spool->payload, header.size + 1), header.size);
		load_record(&header, spool->payload.data,
			    header.kind == SPOOLED_DELTA ? deltas : capture);
	}
}

static int by_id(const void *a, const void *b)
{
	const struct known_recording *x = a, *y = b;

	return compare_numbers(x->id, y->id);
}

/* Sets @spool->latest. Returns whether the id is new. */
static bool look_up(struct spool *spool, uint64_t id)
{
	struct known_recording wanted = { .id = id }, **node;
	bool is_new;

	if (spool->latest && spool->latest->id == id)
		return false;
	node = must(tsearch(&wanted, &spool->recordings, by_id));
	is_new = *node == &wanted;
	if (is_new) {
		*node = memcpy(xcalloc(1, sizeof(wanted)), &wanted, sizeof(wanted));
		*append(spool->list, spool->count) = *node;
	}
	spool->latest = *node;
	return is_new;
}

static void extend_recording(struct spool *spool, enum spooled kind, const struct slot *slot)
{
	struct stretch *last;

	look_up(spool, slot->record.key.recording);
	last = &spool->latest->last;
	if (!last->size || last->start + last->size != spool->size) {
		put(spool, last, sizeof(*last));
		last->size = 0;
	}
	spool_write(spool, last, kind, slot);
}

static void write_slots(struct spool *spool, enum spooled kind, struct capture *capture)
{
	capture_sort(capture);
	for (size_t i = 0; i < capture->count; i++)
		extend_recording(spool, kind, capture->slots[i]);
}

static void move_out(struct capture *capture)
{
	struct capture empty = { .spool_at = capture->spool_at,
				 .spool = capture->spool,
				 .arrivals = capture->arrivals };

	write_slots(capture->spool, SPOOLED_WINNER, capture);
	if (capture->proofs)
		write_slots(capture->spool, SPOOLED_PROOF, capture->proofs);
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
	    capture->bytes + SLOT_MEMORY * capture->count >= capture->spool_at) {
		spool->file = spool->file ?: open_nameless();
		if (spool->file)
			move_out(capture);
		else
			capture->spool_at = 0;
	}
	spool->resident += is_new;
	return recording->last.size;
}

void spool_take(struct capture *capture, const struct record *record, bool anonymous)
{
	if (capture->spool_at && make_room(capture, record->key.recording)) {
		extend_recording(capture->spool, SPOOLED_FRAME,
				 &(struct slot){ .record = *record,
						 .arrival = capture->arrivals++,
						 .anonymous = anonymous });
		return;
	}
	proofs_note(capture, record);
	capture_add(capture, record, anonymous);
}

uint64_t spool_size(const struct capture *capture)
{
	return capture->spool ? capture->spool->size : 0;
}

static void load_recording(struct spool *spool, struct stretch stretch, struct capture *recording)
{
	struct stretch *stretches = NULL;
	size_t count = 0;

	while (stretch.size) {
		*append(stretches, count) = stretch;
		seek(spool, stretch.start - sizeof(stretch));
		get(spool, &stretch, sizeof(stretch));
	}
	while (count--)
		spool_load(spool, stretches[count], recording, recording);
	free(stretches);
	capture_sort(recording);
}

static int by_id_indirectly(const void *a, const void *b)
{
	return by_id(*(void *const *)a, *(void *const *)b);
}

void spool_visit(struct capture *capture, void (*visit)(void *context, struct capture *recording),
		 void *context)
{
	struct spool *spool = capture->spool;

	move_out(capture);
	sort_array(spool->list, spool->count, by_id_indirectly);
	for (size_t i = 0; i < spool->count; i++) {
		struct capture recording = {};

		load_recording(spool, spool->list[i]->last, &recording);
		visit(context, &recording);
		capture_free(&recording);
	}
}

void spool_free(struct spool *spool)
{
	if (!spool)
		return;
	if (spool->file)
		fclose(spool->file);
	tdestroy(spool->recordings, free);
	free(spool->list);
	buffer_free(&spool->payload);
	free(spool);
}
