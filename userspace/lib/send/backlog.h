/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a sender holds until it is acknowledged, because a later snapshot may no
 * longer have it: closed intervals, and the totals of recordings that have ended.
 */
#ifndef PROFBUF_BACKLOG_H
#define PROFBUF_BACKLOG_H

#include "lib/send/uplink.h"
#include "lib/stream/frame.h"

struct backlog {
	struct parcel *oldest, *newest; /* a list, with one parcel for each group */
	enum profbuf_form form;
	size_t size, limit; /* of their memory */
	bool lost_totals;
};

void backlog_init(struct backlog *backlog, enum profbuf_form form, size_t limit);
void backlog_free(struct backlog *backlog);

/* The records of a group come one after another, and a recording's intervals in order. */
void backlog_add(struct backlog *backlog, const struct record *record);

/* The recording's intervals are held from this one on. UINT32_MAX if none is. */
uint32_t backlog_first_interval(const struct backlog *backlog, uint64_t recording);

/* Writes what this connection has not had yet. */
void backlog_send(struct backlog *backlog, struct uplink *uplink);

/* Frees what lay within the connection's first @acknowledged bytes. */
void backlog_acknowledge(struct backlog *backlog, uint64_t acknowledged);

/* For a new connection: all that is held counts as unsent. */
void backlog_rewind(struct backlog *backlog);

/*
 * Drops the oldest intervals, and then the oldest totals, until the rest is within
 * the limit, and names them in messages. Returns whether any was still unsent.
 */
bool backlog_trim(struct backlog *backlog);

#endif
