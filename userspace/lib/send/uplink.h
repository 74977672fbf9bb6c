/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sender's connection to its destination. It never makes the event loop wait,
 * and after a failure it connects again, with backoff. What cannot get better by
 * itself, such as a wrong key at the first attempt, ends the program with a message.
 */
#ifndef PROFBUF_UPLINK_H
#define PROFBUF_UPLINK_H

#include <event2/event.h>

#include "lib/base/buffer.h"
#include "lib/send/destination.h"

/**
 * struct uplink - starts as all zeros but for the first five fields
 * @to: the destination
 * @patience: milliseconds in which a collector must answer
 * @connected: a new connection is up, and knows nothing of what the last one had
 * @progressed: the link has become ready, or @acknowledged has risen
 * @context: for those two
 * @written: bytes of the stream given to this connection
 * @acknowledged: how many of them are on disk or, on a line, have left the program
 */
struct uplink {
	const struct destination *to;
	unsigned int patience;
	void (*connected)(void *context);
	void (*progressed)(void *context);
	void *context;

	uint64_t written, acknowledged;

	/* private: */
	struct bufferevent *channel; /* NULL between attempts */
	struct event *retry, *watchdog, *keepalive;
	bool up, was_up;
	unsigned int backoff, max_backoff;
	uint64_t passed; /* bytes that the kernel had taken when @watchdog was set */
	char *problem; /* the last one reported, until the link works again */
};

/* The loop must be able to wait on any kind of file. */
void uplink_start(struct uplink *uplink, struct event_base *loop);
void uplink_stop(struct uplink *uplink);

/* Whether it is up, and has passed on all that it was given. */
bool uplink_is_ready(const struct uplink *uplink);

/* Only while it is up. Returns @written. */
uint64_t uplink_write(struct uplink *uplink, const struct buffer *bytes);

/* Time is short: from now on, attempts follow each other closely. */
void uplink_hurry(struct uplink *uplink);

/* Sets, or moves, a libevent timer. */
void timer_set(struct event *timer, unsigned int milliseconds);

#endif
