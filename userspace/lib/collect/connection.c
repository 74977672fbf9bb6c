// SPDX-License-Identifier: GPL-2.0
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/bufferevent_ssl.h>
#include <inttypes.h>
#include <openssl/err.h>
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/base/message.h"
#include "lib/collect/connection.h"
#include "lib/collect/hello.h"
#include "lib/collect/intake.h"

/* Seconds for TLS's handshake, and for a peer to take the last reply */
#define HANDSHAKE_TIME 10
#define CLOSING_TIME 2

/* Of unfinished frames, over all connections */
#define MAX_HELD (32 << 20)

enum state {
	GREETING,
	STREAMING,
	FINISHING, /* the input has ended, and its last frames are on their way to disk */
	CLOSING, /* the last reply is on its way to the peer */
};

struct connection {
	struct connections *all;
	LIST_ENTRY(connection) link;
	struct bufferevent *socket;
	struct event *deadline;
	struct address peer;
	char *name; /* for messages */
	enum state state;
	bool silent; /* a raw stream, or a peer that can no longer be written to */
	bool ended; /* nothing more will be read */
	struct intake intake;
	size_t held;
	uint64_t acked;
};

static void allow(struct connection *connection, unsigned int seconds)
{
	event_add(connection->deadline, &(struct timeval){ .tv_sec = seconds });
}

static void count_held(struct connection *connection)
{
	connection->all->held -= connection->held;
	connection->held = intake_held(&connection->intake);
	connection->all->held += connection->held;
}

static void end_input(struct connection *connection)
{
	intake_finish(&connection->intake);
	count_held(connection);
}

static void destroy(struct connection *connection)
{
	end_input(connection);
	store_detach(&connection->intake.source);
	LIST_REMOVE(connection, link);
	connection->all->count--;
	event_free(connection->deadline);
	bufferevent_free(connection->socket);
	free(connection->name);
	free(connection);
}

static bool has_output(const struct connection *connection)
{
	return !connection->silent &&
	       evbuffer_get_length(bufferevent_get_output(connection->socket));
}

/* To close with input unread would reset the connection, and could lose the last reply. */
static void hang_up(struct connection *connection)
{
	SSL *ssl = bufferevent_openssl_get_ssl(connection->socket);

	if (has_output(connection))
		return;
	if (ssl && SSL_is_init_finished(ssl))
		SSL_shutdown(ssl);
	shutdown(bufferevent_getfd(connection->socket), SHUT_WR);
	if (connection->ended)
		allow(connection, 0);
}

/* The deadline frees the connection, so no caller has it vanish. */
static void start_closing(struct connection *connection)
{
	store_detach(&connection->intake.source);
	connection->state = CLOSING;
	if (!connection->ended)
		bufferevent_enable(connection->socket, EV_READ);
	allow(connection, CLOSING_TIME);
	hang_up(connection);
}

static void drop(struct connection *connection, const char *reason)
{
	message("dropped %s: %s", connection->name, reason);
	if (!connection->silent)
		evbuffer_add_printf(
			bufferevent_get_output(connection->socket), PROFBUF_REPLY_ERROR "%.*s\n",
			(int)(PROFBUF_MAX_PROTOCOL_LINE - sizeof(PROFBUF_REPLY_ERROR)), reason);
	end_input(connection);
	start_closing(connection);
}

/* Acks are cumulative, so a peer that does not read them has at most one waiting. */
static void acknowledge(struct connection *connection)
{
	const struct source *source = &connection->intake.source;

	if (!connection->silent && source->stored > connection->acked && !has_output(connection)) {
		connection->acked = source->stored;
		evbuffer_add_printf(bufferevent_get_output(connection->socket),
				    PROFBUF_REPLY_ACK "%" PRIu64 "\n", connection->acked);
	}
	if (connection->state == FINISHING && source->stored == source->offered &&
	    (connection->silent || connection->acked == source->stored))
		start_closing(connection);
}

static void on_stored(void *context, const char *problem)
{
	struct connection *connection = context;

	if (problem) {
		drop(connection, problem);
		return;
	}
	if (connection->state == STREAMING &&
	    !(bufferevent_get_enabled(connection->socket) & EV_READ)) {
		bufferevent_enable(connection->socket, EV_READ);
		allow(connection, connection->all->timeout);
	}
	acknowledge(connection);
}

/* Returns whether the stream has begun. */
static bool greet(struct connection *connection, struct evbuffer *input)
{
	size_t size = evbuffer_get_length(input);
	struct hello hello;
	char *name;

	size = size < PROFBUF_MAX_PROTOCOL_LINE ? size : PROFBUF_MAX_PROTOCOL_LINE;
	if (!hello_parse(&hello, (struct span){ evbuffer_pullup(input, size), size },
			 &connection->peer))
		return false;
	if (hello.problem) {
		drop(connection, hello.problem);
		return false;
	}
	evbuffer_drain(input, hello.size);
	connection->silent = !hello.size;
	if (!connection->silent)
		evbuffer_add_printf(bufferevent_get_output(connection->socket),
				    PROFBUF_REPLY_OK "\n");

	name = xasprintf("%s (%s)", hello.name, connection->name);
	free(connection->name);
	connection->intake.name = connection->name = name;
	if (store_attach(connection->all->folder, hello.name, &connection->intake.source))
		message("%s connected, and shares its capture with another connection", name);
	else
		message("%s connected", name);
	connection->state = STREAMING;
	allow(connection, connection->all->timeout);
	return true;
}

static void drop_greediest(struct connections *all)
{
	struct connection *connection, *greediest = NULL;

	LIST_FOREACH(connection, &all->list, link)
		if (!greediest || connection->held > greediest->held)
			greediest = connection;
	if (greediest)
		drop(greediest, "senders have over 32 MiB of unfinished frames, and it has most");
}

static void take_input(struct connection *connection, struct evbuffer *input)
{
	struct intake *intake = &connection->intake;
	uint64_t progress = intake->source.offered + intake->decoder.frames;
	size_t size = evbuffer_get_length(input);
	const char *problem = size ? intake_feed(intake, evbuffer_pullup(input, -1), size) : NULL;

	count_held(connection);
	if (problem) {
		drop(connection, problem);
	} else if (store_is_full(intake->source.store)) {
		/* The wait for the disk is not the sender's fault. */
		bufferevent_disable(connection->socket, EV_READ);
		event_del(connection->deadline);
	} else if (intake->source.offered + intake->decoder.frames > progress) {
		allow(connection, connection->all->timeout);
	}
	if (connection->all->held > MAX_HELD)
		drop_greediest(connection->all);
}

static void on_read(struct bufferevent *socket, void *context)
{
	struct evbuffer *input = bufferevent_get_input(socket);
	struct connection *connection = context;

	if (connection->state == STREAMING ||
	    (connection->state == GREETING && greet(connection, input)))
		take_input(connection, input);
	if (connection->state != GREETING)
		evbuffer_drain(input, evbuffer_get_length(input));
}

static void on_written(struct bufferevent *socket, void *context)
{
	struct connection *connection = context;

	(void)socket;
	if (connection->state == CLOSING)
		hang_up(connection);
	else
		acknowledge(connection);
}

static void finish(struct connection *connection)
{
	const struct decoder *decoder = &connection->intake.decoder;

	connection->ended = true;
	bufferevent_disable(connection->socket, EV_READ);
	if (connection->state == GREETING || connection->state == CLOSING) {
		start_closing(connection);
	} else if (connection->state == STREAMING) {
		end_input(connection);
		message("%s left; frames taken: %" PRIu64 ", damaged or cut: %" PRIu64,
			connection->name, decoder->frames, decoder->damaged);
		connection->state = FINISHING;
		allow(connection, connection->all->timeout);
		acknowledge(connection);
	}
}

static void refuse_handshake(struct connection *connection)
{
	static const char reply[] = PROFBUF_REPLY_ERROR "the collector needs TLS; give --key\n";
	unsigned long error, cause = 0;

	while ((error = bufferevent_get_openssl_error(connection->socket)))
		cause = ERR_GET_LIB(error) ? error : cause;
	if (ERR_GET_REASON(cause) == SSL_R_WRONG_VERSION_NUMBER)
		send(bufferevent_getfd(connection->socket), reply, sizeof(reply) - 1, 0);
	connection->silent = connection->ended = true;
	drop(connection, tls_problem(cause));
}

static void on_event(struct bufferevent *socket, short what, void *context)
{
	SSL *ssl = bufferevent_openssl_get_ssl(socket);
	struct connection *connection = context;

	if (what & BEV_EVENT_CONNECTED) {
		connection->silent = false;
		allow(connection, connection->all->timeout);
	} else if (ssl && connection->state == GREETING && connection->silent) {
		refuse_handshake(connection);
	} else if (!ssl && (what & BEV_EVENT_WRITING)) {
		/* What the peer sent before it left can still be read. */
		connection->silent = true;
		on_written(socket, connection);
	} else {
		connection->silent |= !!(what & (BEV_EVENT_ERROR | BEV_EVENT_WRITING));
		finish(connection);
	}
}

static void on_deadline(evutil_socket_t fd, short what, void *context)
{
	struct connection *connection = context;

	(void)fd;
	(void)what;
	if (connection->state == CLOSING || connection->state == FINISHING)
		destroy(connection);
	else if (connection->state == GREETING && connection->silent)
		drop(connection, "it did not finish TLS's handshake in time");
	else
		drop(connection, "it sent no whole line or frame within the collector's --timeout");
}

void connection_open(struct connections *all, int fd, const struct address *peer)
{
	struct connection *connection = xcalloc(1, sizeof(*connection));

	*connection = (struct connection){ .all = all, .peer = *peer, .silent = all->tls };
	connection->name = address_text(peer);
	intake_init(&connection->intake, connection->name, on_stored, connection);
	LIST_INSERT_HEAD(&all->list, connection, link);
	all->count++;

	if (all->tls)
		connection->socket = must(bufferevent_openssl_socket_new(
			all->base, fd, must(SSL_new(all->tls)), BUFFEREVENT_SSL_ACCEPTING,
			BEV_OPT_CLOSE_ON_FREE));
	else
		connection->socket =
			must(bufferevent_socket_new(all->base, fd, BEV_OPT_CLOSE_ON_FREE));
	bufferevent_setcb(connection->socket, on_read, on_written, on_event, connection);
	bufferevent_enable(connection->socket, EV_READ | EV_WRITE);
	connection->deadline = must(evtimer_new(all->base, on_deadline, connection));
	allow(connection,
	      all->tls && all->timeout > HANDSHAKE_TIME ? HANDSHAKE_TIME : all->timeout);
}

void connections_finish(struct connections *all)
{
	struct connection *connection;

	LIST_FOREACH(connection, &all->list, link)
		finish(connection);
}

void connections_close(struct connections *all)
{
	for (struct connection *connection = LIST_FIRST(&all->list), *next; connection;
	     connection = next) {
		next = LIST_NEXT(connection, link);
		destroy(connection);
	}
}
