/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sender, which keeps a destination up to date with profbuf.ko. sender.c takes the snapshots,
 * the backlog holds what a later snapshot may lack, and the link carries the bytes.
 */
#ifndef PROFBUF_NET_SENDER_H
#define PROFBUF_NET_SENDER_H

#include "lib/net/net.h"
#include "lib/target/target.h"

/* sender_destination.c */

enum destination_kind {
	TO_COLLECTOR,
	TO_FILE, /* a regular one, which loses nothing that it took */
	TO_LINE, /* a pipe or a device: there is no way back, and nobody may be listening */
};

struct destination {
	const char *text; /* HOST:PORT, a path, or "-" for standard output */
	enum destination_kind kind;
	enum profbuf_form form; /* of the frames that go there */
	speed_t speed; /* of a serial line; B0 leaves it as it is */

	/* Only for a collector: */
	struct address address;
	const char *name; /* the sender's */
	SSL_CTX *tls; /* may be NULL */
};

static inline bool destination_is_stdout(const struct destination *to)
{
	return streq(to->text, "-");
}

/* Sets the kind and the address from the text. Returns NULL, or why nothing can be sent there. */
const char *destination_examine(struct destination *to);

/* Opens or starts to connect, without waiting. Returns a descriptor or a negative errno. */
int destination_open(const struct destination *to);

/* sender_link.c */

/* Starts as all zeros but for the first five fields. */
struct sender_link {
	const struct destination *to;
	unsigned int timeout; /* milliseconds in which a collector must answer */
	void (*connected)(void *context); /* a new connection is up, and has been sent nothing */
	void (*progressed)(void *context); /* the link has become ready, or @acked has risen */
	void *context;

	bool up;
	uint64_t written; /* bytes of the stream given to this connection */
	uint64_t acked; /* how many of them are on disk or, on a line, have left the program */

	/* private: */
	struct bufferevent *channel; /* NULL between attempts */
	struct event *retry, *watchdog, *keepalive;
	bool was_up;
	unsigned int backoff, max_backoff;
	uint64_t passed; /* bytes that the kernel had taken when @watchdog was set */
	char *problem; /* the last one reported, until the link works again */
};

void link_start(struct sender_link *link);

/* Whether it is up, and has passed on all that it was given. */
bool link_is_ready(const struct sender_link *link);

/* Only while it is up. Returns @link->written. */
uint64_t link_write(struct sender_link *link, struct span bytes);

/* Shortens the backoff from now on, because the sender is about to exit. */
void link_hurry(struct sender_link *link);

/* sender_backlog.c. This starts as all zeros but for @form and @limit. */
struct backlog {
	enum profbuf_form form;
	uint64_t limit, size; /* of its memory */
	ARRAY(struct backlog_group) groups; /* the oldest first */
	bool lost_totals; /* it has had to drop some */
};

/* The records of a group come one after another, and a recording's intervals in order. */
void backlog_add(struct backlog *backlog, const struct record *record);

/* The recording's intervals are held from this one on. UINT32_MAX if none is. */
uint32_t backlog_first_interval(const struct backlog *backlog, uint64_t recording);

/* Writes what this connection has not had yet. */
void backlog_send(struct backlog *backlog, struct sender_link *link);

/* Frees what lay within the connection's first @acked bytes. */
void backlog_acknowledge(struct backlog *backlog, uint64_t acked);

/* For a new connection: all that is held counts as unsent. */
void backlog_rewind(struct backlog *backlog);

/*
 * Drops the oldest intervals, and then the oldest totals, until the rest is within
 * the limit, and names them in messages. Returns whether any interval was still unsent.
 */
bool backlog_trim(struct backlog *backlog);

/* sender.c. Times are in milliseconds. */
struct sender_settings {
	struct destination to;
	unsigned int period; /* between updates, when no event brings one sooner */
	unsigned int resend; /* on a line, between the times that everything is sent again */
	unsigned int timeout; /* for a collector's answer, and for the last snapshot to arrive */
	uint64_t backlog_kib; /* of memory for what is not acknowledged */
};

enum sender_outcome {
	SENDER_FAILED,
	SENDER_PARTIAL, /* all that was held arrived, but some totals are older than they might be */
	SENDER_ARRIVED,
};

/* Runs until SIGTERM or SIGINT. Says in messages what goes wrong, and exits if it cannot start. */
enum sender_outcome sender_run(const struct sender_settings *settings);

#endif
