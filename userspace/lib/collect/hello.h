/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the first bytes of a connection say about its sender.
 */
#ifndef PROFBUF_HELLO_H
#define PROFBUF_HELLO_H

#include "lib/send/address.h"
#include "lib/stream/cursor.h"

struct hello {
	const char *problem; /* why the sender is refused, or NULL */
	size_t size; /* of the hello line; 0 for a raw stream */
	char name[PROFBUF_MAX_PROTOCOL_LINE]; /* valid, unless there is a problem */
};

/* @start is at most PROFBUF_MAX_PROTOCOL_LINE bytes. Returns false if it takes more to tell. */
bool hello_parse(struct hello *hello, struct span start, const struct address *peer);

#endif
