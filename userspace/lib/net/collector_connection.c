// SPDX-License-Identifier: GPL-2.0
/*
 * The collector's end of a sender's connection: the handshake, acks, errors and time limits.
 * Only a connection's deadline frees it, so it never vanishes under a caller.
 */
#include "lib/net/collector.h"

/* Seconds for TLS's handshake, and for a peer to take the last reply */
#define HANDSHAKE_TIME 10
#define CLOSING_TIME 2

/* Bytes of unfinished frames, over all connections */
#define MAX_HELD (32 << 20)

#define TOO_MANY "the collector has reached its --max-senders"

enum connection_state {
	GREETING,
	STREAMING,
	FINISHING, /* the input has ended, and its last frames are on their way to disk */
	CLOSING, /* the last reply is on its way to the peer */
};

struct connection {
	LIST_ENTRY(connection) link;
	struct bufferevent *socket;
	struct event *deadline;
	uint64_t timeout; /* as in the settings */
	struct address peer;
	enum connection_state state;
	bool no_replies; /* a raw stream, TLS before its handshake, or a peer that has gone */
	bool ended; /* nothing more will be read */
	struct collector_input input; /* the connection owns its name */
	size_t held; /* bytes of memory that the input ties up until it sends more */
	uint64_t acked;
};

static LIST_HEAD(, connection) connections;
static size_t connection_count, total_held;

static void set_deadline(struct connection *c, uint64_t seconds)
{
	timer_set(c->deadline, seconds * 1000);
}

static void count_held(struct connection *c)
{
	total_held -= c->held;
	c->held = decoder_held(&c->input.decoder) + recording_ids_size(&c->input.ids);
	total_held += c->held;
}

static void end_input(struct connection *c)
{
	input_end(&c->input);
	count_held(c);
}

static void destroy(struct connection *c)
{
	end_input(c);
	store_detach(&c->input);
	LIST_REMOVE(c, link);
	connection_count--;
	event_free(c->deadline);
	bufferevent_free(c->socket);
	free((char *)c->input.name);
	free(c);
}

PRINTF(2) static void reply(struct connection *c, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (!c->no_replies)
		evbuffer_add_vprintf(bufferevent_get_output(c->socket), format, args);
	va_end(args);
}

static bool has_output(const struct connection *c)
{
	return !c->no_replies && channel_queued(c->socket);
}

/* To close with input unread would reset the connection, and could lose the last reply. */
static void hang_up(struct connection *c)
{
	SSL *ssl = bufferevent_openssl_get_ssl(c->socket);

	if (has_output(c))
		return;
	if (ssl && SSL_is_init_finished(ssl))
		SSL_shutdown(ssl);
	shutdown(bufferevent_getfd(c->socket), SHUT_WR);
	if (c->ended)
		set_deadline(c, 0);
}

static void start_closing(struct connection *c)
{
	store_detach(&c->input);
	c->state = CLOSING;
	if (!c->ended)
		bufferevent_enable(c->socket, EV_READ);
	set_deadline(c, CLOSING_TIME);
	hang_up(c);
}

static void drop(struct connection *c, const char *reason)
{
	message("dropped %s: %s", c->input.name, reason);
	reply(c, PROFBUF_REPLY_ERROR "%.*s\n",
	      (int)(PROFBUF_MAX_PROTOCOL_LINE - sizeof(PROFBUF_REPLY_ERROR)), reason);
	end_input(c);
	start_closing(c);
}

/* Acks are cumulative, so a peer that does not read them has at most one waiting. */
static void acknowledge(struct connection *c)
{
	if (c->input.stored > c->acked && !has_output(c)) {
		c->acked = c->input.stored;
		reply(c, PROFBUF_REPLY_ACK "%" PRIu64 "\n", c->acked);
	}
	if (c->state == FINISHING && c->acked == c->input.added)
		start_closing(c);
}

static void on_stored(void *context, const char *problem)
{
	struct connection *c = context;

	if (problem) {
		drop(c, problem);
		return;
	}
	if (c->state == STREAMING && !(bufferevent_get_enabled(c->socket) & EV_READ)) {
		bufferevent_enable(c->socket, EV_READ);
		set_deadline(c, c->timeout);
	}
	acknowledge(c);
}

/* Returns whether the stream has begun. */
static bool greet(struct connection *c, struct evbuffer *bytes)
{
	size_t size = MIN(evbuffer_get_length(bytes), PROFBUF_MAX_PROTOCOL_LINE);
	AUTO_FREE const char *address = NULL;
	struct hello hello;

	if (!hello_parse(&hello, (struct span){ evbuffer_pullup(bytes, size), size }, &c->peer))
		return false;
	if (hello.problem) {
		drop(c, hello.problem);
		return false;
	}
	evbuffer_drain(bytes, hello.size);
	c->no_replies = !hello.size;
	reply(c, PROFBUF_REPLY_OK "\n");

	address = c->input.name;
	c->input.name = xasprintf("%s (%s)", hello.name, address);
	if (store_attach(&c->input, hello.name))
		message("%s connected, and shares its capture with another connection",
			c->input.name);
	else
		message("%s connected", c->input.name);
	c->state = STREAMING;
	set_deadline(c, c->timeout);
	return true;
}

static void drop_largest(void)
{
	struct connection *c, *largest = NULL;

	LIST_FOREACH(c, &connections, link)
		if (!largest || c->held > largest->held)
			largest = c;
	if (largest)
		drop(largest, "senders have over 32 MiB of unfinished frames, and it has most");
}

static void take_bytes(struct connection *c, struct evbuffer *bytes)
{
	uint64_t progress = c->input.added + c->input.decoder.frames;
	size_t size = evbuffer_get_length(bytes);
	const char *problem = size ? input_feed(&c->input, evbuffer_pullup(bytes, -1), size) : NULL;

	count_held(c);
	if (problem) {
		drop(c, problem);
	} else if (store_is_full(c->input.store)) {
		/* The wait for the disk is not the sender's fault. */
		bufferevent_disable(c->socket, EV_READ);
		event_del(c->deadline);
	} else if (c->input.added + c->input.decoder.frames > progress) {
		set_deadline(c, c->timeout);
	}
	if (total_held > MAX_HELD)
		drop_largest();
}

static void on_read(struct bufferevent *socket, void *context)
{
	struct evbuffer *bytes = bufferevent_get_input(socket);
	struct connection *c = context;

	if (c->state == STREAMING || (c->state == GREETING && greet(c, bytes)))
		take_bytes(c, bytes);
	if (c->state != GREETING)
		evbuffer_drain(bytes, evbuffer_get_length(bytes));
}

static void on_written(struct bufferevent *socket, void *context)
{
	struct connection *c = context;

	if (c->state == CLOSING)
		hang_up(c);
	else
		acknowledge(c);
}

static void finish(struct connection *c)
{
	c->ended = true;
	bufferevent_disable(c->socket, EV_READ);
	if (c->state == GREETING || c->state == CLOSING) {
		start_closing(c);
	} else if (c->state == STREAMING) {
		end_input(c);
		input_summarize(&c->input, "left");
		c->state = FINISHING;
		set_deadline(c, c->timeout);
		acknowledge(c);
	}
}

static void refuse_handshake(struct connection *c)
{
	unsigned long error = tls_error(c->socket);

	if (ERR_GET_REASON(error) == SSL_R_WRONG_VERSION_NUMBER)
		dprintf(bufferevent_getfd(c->socket),
			PROFBUF_REPLY_ERROR "the collector needs TLS; give --key\n");
	c->ended = true;
	drop(c, tls_problem(error));
}

static void on_event(struct bufferevent *socket, short what, void *context)
{
	SSL *ssl = bufferevent_openssl_get_ssl(socket);
	struct connection *c = context;

	if (what & BEV_EVENT_CONNECTED) {
		c->no_replies = false;
		set_deadline(c, c->timeout);
	} else if (ssl && c->state == GREETING && c->no_replies) {
		refuse_handshake(c);
	} else if (!ssl && (what & BEV_EVENT_WRITING)) {
		/* What the peer sent before it left can still be read. */
		c->no_replies = true;
		on_written(socket, c);
	} else {
		c->no_replies |= !!(what & (BEV_EVENT_ERROR | BEV_EVENT_WRITING));
		finish(c);
	}
}

static void on_deadline(evutil_socket_t fd, short what, void *context)
{
	struct connection *c = context;

	if (c->state == CLOSING || c->state == FINISHING)
		destroy(c);
	else if (c->state == GREETING && c->no_replies)
		drop(c, "it did not finish TLS's handshake in time");
	else
		drop(c, "it sent no whole line or frame within the collector's --timeout");
}

void connection_open(const struct collector_settings *settings, int fd, const struct address *peer)
{
	AUTO_FREE char *name = address_text(peer);
	struct connection *c;

	if (connection_count >= settings->max_senders) {
		message("refused %s: " TOO_MANY, name);
		if (!settings->tls)
			dprintf(fd, PROFBUF_REPLY_ERROR TOO_MANY "\n");
		close(fd);
		return;
	}
	c = xcalloc(1, sizeof(*c));
	*c = (struct connection){
		.socket = channel_new(fd, settings->tls, BUFFEREVENT_SSL_ACCEPTING, 0),
		.deadline = timer_new(on_deadline, c),
		.timeout = settings->timeout,
		.peer = *peer,
		.no_replies = settings->tls,
		.input = { xstrdup(name), on_stored, c },
	};
	LIST_INSERT_HEAD(&connections, c, link);
	connection_count++;
	bufferevent_setcb(c->socket, on_read, on_written, on_event, c);
	bufferevent_enable(c->socket, EV_READ | EV_WRITE);
	set_deadline(c, settings->tls ? MIN(c->timeout, HANDSHAKE_TIME) : c->timeout);
}

void connections_finish(void)
{
	struct connection *c;

	LIST_FOREACH(c, &connections, link)
		finish(c);
}
