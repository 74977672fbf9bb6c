// SPDX-License-Identifier: GPL-2.0
/*
 * Runs the collector on a network: it listens for senders and opens a connection for each.
 * At a signal, it stores and acknowledges all that has arrived.
 */
#include <event2/listener.h>
#include <sys/resource.h>

#include "lib/net/collector.h"

/* File descriptors that senders may not take: the disk's workers need some. */
#define SPARE_FILES 24

/* Milliseconds for which accept() is not tried after an error */
#define ACCEPT_PAUSE 1000

static struct event *resume;

static void on_accept(struct evconnlistener *listener, evutil_socket_t fd, struct sockaddr *from,
		      int size, void *settings)
{
	struct address peer = { .size = size };

	memcpy(&peer.v6, from, size);
	connection_open(settings, fd, &peer);
}

/* The sender stays in the queue, so trying again at once would spin. */
static void on_error(struct evconnlistener *listener, void *context)
{
	message("cannot accept a sender: %s", strerror(errno));
	evconnlistener_disable(listener);
	timer_set(resume, ACCEPT_PAUSE);
}

static void on_resume(evutil_socket_t fd, short what, void *listener)
{
	evconnlistener_enable(listener);
}

static void set_file_limit(unsigned int senders)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = senders + SPARE_FILES;
	if (limit.rlim_cur > limit.rlim_max || setrlimit(RLIMIT_NOFILE, &limit))
		die("%u senders need %u open files; raise 'ulimit -Hn', or lower --max-senders",
		    senders, senders + SPARE_FILES);
}

static struct evconnlistener *start_listening(const struct collector_settings *settings)
{
	const int flags = LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE;
	struct address address = settings->address;
	AUTO_FREE char *wanted = address_text(&address), *bound = NULL;
	struct evconnlistener *listener;

	listener = evconnlistener_new_bind(main_loop, on_accept, (void *)settings, flags, SOMAXCONN,
					   &address.any, address.size);
	if (!listener || getsockname(evconnlistener_get_fd(listener), &address.any, &address.size))
		die("cannot listen on %s: %s; choose another address with --listen", wanted,
		    strerror(errno));
	evconnlistener_set_error_cb(listener, on_error);
	resume = timer_new(on_resume, listener);
	bound = address_text(&address);
	print_line(stdout, "listening on %s", bound);
	fflush(stdout);
	return listener;
}

bool collect_from_network(const struct collector_settings *settings)
{
	struct evconnlistener *listener;
	bool stored;

	loop_init(0, loop_stop, NULL);
	stores_open(settings);
	set_file_limit(settings->max_senders);
	listener = start_listening(settings);

	event_base_dispatch(main_loop);

	event_del(resume);
	evconnlistener_free(listener);
	connections_finish();
	stored = stores_sync();
	event_base_loop(main_loop, EVLOOP_NONBLOCK); /* sends the last acks */
	return stored;
}
