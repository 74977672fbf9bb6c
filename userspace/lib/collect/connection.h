/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The collector's end of a sender's connection: the handshake, acks and errors.
 */
#ifndef PROFBUF_CONNECTION_H
#define PROFBUF_CONNECTION_H

#include "lib/collect/store.h"
#include "lib/send/address.h"
#include "lib/send/tls.h"

struct connection;

/* What a collector's connections share */
struct connections {
	struct event_base *base;
	struct folder *folder;
	SSL_CTX *tls; /* or NULL */
	unsigned int timeout; /* seconds that a sender may take over a line or a frame */

	/* private, and all zeros at first: */
	LIST_HEAD(, connection) list;
	size_t held; /* by their intakes */

	unsigned int count; /* of those open; for anyone to read */
};

/* Takes over @fd. The connection frees itself when it ends. */
void connection_open(struct connections *all, int fd, const struct address *peer);

/* Stops reading. Acks go on while the event loop runs. */
void connections_finish(struct connections *all);

void connections_close(struct connections *all);

#endif
