// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <event2/listener.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/message.h"
#include "lib/collect/listener.h"

/* File descriptors that senders may not take: the disk's workers need some. */
#define SPARE_FILES 24

#define TOO_MANY "the collector has reached its --max-senders"

static void on_accept(struct evconnlistener *socket, evutil_socket_t fd, struct sockaddr *from,
		      int size, void *context)
{
	static const char reply[] = PROFBUF_REPLY_ERROR TOO_MANY "\n";
	struct listener *listener = context;
	struct address peer = { .size = size };
	char *name;

	(void)socket;
	memcpy(&peer.v6, from, size);
	if (listener->connections->count < listener->max_senders) {
		connection_open(listener->connections, fd, &peer);
		return;
	}
	name = address_text(&peer);
	message("refused %s: " TOO_MANY, name);
	free(name);
	if (!listener->connections->tls)
		send(fd, reply, sizeof(reply) - 1, 0);
	close(fd);
}

/* The sender stays in the queue, so trying again at once would spin. */
static void on_error(struct evconnlistener *socket, void *context)
{
	struct listener *listener = context;

	message("cannot accept a sender: %s", strerror(errno));
	evconnlistener_disable(socket);
	event_add(listener->rest, &(struct timeval){ .tv_sec = 1 });
}

static void on_rested(evutil_socket_t fd, short what, void *socket)
{
	(void)fd;
	(void)what;
	evconnlistener_enable(socket);
}

static void claim_files(struct listener *listener)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = listener->max_senders + SPARE_FILES;
	if (limit.rlim_cur > limit.rlim_max || setrlimit(RLIMIT_NOFILE, &limit))
		die("%u senders need %u open files; raise 'ulimit -Hn', or lower --max-senders",
		    listener->max_senders, listener->max_senders + SPARE_FILES);
}

void listener_open(struct listener *listener)
{
	struct event_base *base = listener->connections->base;
	struct address *address = &listener->address;

	claim_files(listener);
	listener->socket = evconnlistener_new_bind(base, on_accept, listener,
						   LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC |
							   LEV_OPT_REUSEABLE,
						   SOMAXCONN, &address->any, address->size);
	if (!listener->socket ||
	    getsockname(evconnlistener_get_fd(listener->socket), &address->any, &address->size)) {
		const char *cause = strerror(errno);

		die("cannot listen on %s: %s; choose another address with --listen",
		    address_text(address), cause);
	}
	evconnlistener_set_error_cb(listener->socket, on_error);
	listener->rest = must(evtimer_new(base, on_rested, listener->socket));
}

void listener_close(struct listener *listener)
{
	event_free(listener->rest);
	evconnlistener_free(listener->socket);
}
