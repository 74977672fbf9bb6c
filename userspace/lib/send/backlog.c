// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/base/message.h"
#include "lib/send/backlog.h"

struct parcel {
	struct parcel *previous, *next; /* musl has no <sys/queue.h> */
	uint64_t recording;
	uint32_t interval; /* 0 for totals */
	uint64_t end; /* the place of its end in this connection's stream; 0 if unsent */
	struct buffer frames;
};

void backlog_init(struct backlog *backlog, enum profbuf_form form, size_t limit)
{
	*backlog = (struct backlog){ .form = form, .limit = limit };
}

/* Returns the parcel after it. */
static struct parcel *discard(struct backlog *backlog, struct parcel *parcel)
{
	struct parcel *next = parcel->next;

	if (parcel == backlog->oldest)
		backlog->oldest = next;
	else
		parcel->previous->next = next;
	if (next)
		next->previous = parcel->previous;
	else
		backlog->newest = parcel->previous;
	backlog->size -= sizeof(*parcel) + parcel->frames.capacity;
	buffer_free(&parcel->frames);
	free(parcel);
	return next;
}

void backlog_free(struct backlog *backlog)
{
	for (struct parcel *parcel = backlog->oldest; parcel;)
		parcel = discard(backlog, parcel);
}

void backlog_add(struct backlog *backlog, const struct record *record)
{
	struct parcel *parcel = backlog->newest;

	if (!parcel || parcel->recording != record->key.recording ||
	    parcel->interval != record->key.interval) {
		parcel = xcalloc(1, sizeof(*parcel));
		parcel->recording = record->key.recording;
		parcel->interval = record->key.interval;
		parcel->previous = backlog->newest;
		if (backlog->newest)
			backlog->newest->next = parcel;
		else
			backlog->oldest = parcel;
		backlog->newest = parcel;
		backlog->size += sizeof(*parcel);
	}
	backlog->size -= parcel->frames.capacity;
	frame_write(&parcel->frames, record, backlog->form);
	backlog->size += parcel->frames.capacity;
}

uint32_t backlog_first_interval(const struct backlog *backlog, uint64_t recording)
{
	for (struct parcel *at = backlog->oldest; at; at = at->next) {
		if (at->recording == recording && at->interval)
			return at->interval;
	}
	return UINT32_MAX;
}

void backlog_send(struct backlog *backlog, struct uplink *uplink)
{
	for (struct parcel *at = backlog->oldest; at; at = at->next) {
		if (!at->end)
			at->end = uplink_write(uplink, &at->frames);
	}
}

void backlog_acknowledge(struct backlog *backlog, uint64_t acknowledged)
{
	struct parcel *parcel = backlog->oldest;

	while (parcel && parcel->end && parcel->end <= acknowledged)
		parcel = discard(backlog, parcel);
}

void backlog_rewind(struct backlog *backlog)
{
	for (struct parcel *at = backlog->oldest; at; at = at->next)
		at->end = 0;
}

/* Drops as many of a run of intervals as the limit asks for. Returns the parcel after them. */
static struct parcel *drop_intervals(struct backlog *backlog, struct parcel *parcel, bool *unsent)
{
	uint64_t recording = parcel->recording;
	uint32_t first = parcel->interval, last;

	do {
		last = parcel->interval;
		*unsent |= !parcel->end;
		parcel = discard(backlog, parcel);
	} while (parcel && parcel->interval == last + 1 && backlog->size > backlog->limit);

	message("the backlog is full: dropped intervals %u to %u of recording %016" PRIx64
		"; those that profbuf.ko keeps are sent later, and a larger --backlog keeps all",
		first, last, recording);
	return parcel;
}

static void drop_totals(struct backlog *backlog, struct parcel *parcel)
{
	while (parcel && backlog->size > backlog->limit) {
		message("the backlog is full: dropped the last totals of recording %016" PRIx64
			", which has ended; a larger --backlog would have kept them",
			parcel->recording);
		backlog->lost_totals = true;
		parcel = discard(backlog, parcel);
	}
}

bool backlog_trim(struct backlog *backlog)
{
	struct parcel *parcel = backlog->oldest, *oldest_totals = NULL;
	bool unsent = false;

	while (parcel && backlog->size > backlog->limit) {
		if (parcel->interval) {
			parcel = drop_intervals(backlog, parcel, &unsent);
		} else {
			oldest_totals = oldest_totals ?: parcel;
			parcel = parcel->next;
		}
	}
	drop_totals(backlog, oldest_totals);
	return unsent;
}
