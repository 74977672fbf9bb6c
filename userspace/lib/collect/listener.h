/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The socket on which a collector accepts its senders.
 */
#ifndef PROFBUF_LISTENER_H
#define PROFBUF_LISTENER_H

#include "lib/collect/connection.h"

struct listener {
	struct connections *connections;
	unsigned int max_senders;
	struct address address; /* listener_open() fills in a port of 0 */

	/* private: */
	struct evconnlistener *socket;
	struct event *rest;
};

/* Exits with a message if it cannot listen. */
void listener_open(struct listener *listener);
void listener_close(struct listener *listener);

#endif
