// SPDX-License-Identifier: GPL-2.0
/*
 * The sender's connection to its destination. It never makes the event loop wait, and after
 * a failure it connects again, with backoff. What cannot get better by itself, such as a wrong
 * key at the first attempt, ends the program with a message.
 */
#include "lib/net/sender.h"

/* In milliseconds */
#define MIN_BACKOFF 100
#define MAX_BACKOFF 10000
#define HURRIED_BACKOFF 400
#define KEEPALIVE 10000

#define NO_COLLECTOR "what answers there is not 'profbuf collect'"

static void arm_watchdog(struct sender_link *link)
{
	link->passed = link->written - channel_queued(link->channel);
	timer_set(link->watchdog, link->timeout);
}

static void fail(struct sender_link *link, const char *problem)
{
	unsigned int half = link->backoff / 2, jitter;

	if (destination_is_stdout(link->to))
		die("cannot write to standard output: %s", problem);
	if (!link->problem || !streq(problem, link->problem)) {
		message("%s: %s; trying again", link->to->text, problem);
		free(link->problem);
		link->problem = xstrdup(problem);
	}
	if (link->channel)
		bufferevent_free(link->channel);
	link->channel = NULL;
	link->up = false;
	evtimer_del(link->watchdog);
	evtimer_del(link->keepalive);

	/* At random, so that a lab's senders do not all return to a collector at once. */
	evutil_secure_rng_get_bytes(&jitter, sizeof(jitter));
	timer_set(link->retry, half + jitter % half);
	link->backoff = MIN(2 * link->backoff, link->max_backoff);
}

static void come_up(struct sender_link *link)
{
	link->up = true;
	link->was_up = true;
	link->written = 0;
	link->acked = 0;
	evtimer_del(link->watchdog);
	link->connected(link->context);
}

/* Only an ack shows that the link works: a peer may accept every connection and store nothing. */
static void acknowledge(struct sender_link *link, uint64_t count)
{
	if (count == link->acked)
		return;
	if (link->problem)
		message("%s: sending again", link->to->text);
	free(link->problem);
	link->problem = NULL;
	link->backoff = MIN_BACKOFF;
	link->acked = count;
	if (count < link->written)
		arm_watchdog(link);
	else
		evtimer_del(link->watchdog);
	link->progressed(link->context);
}

static void take_ack(struct sender_link *link, const char *digits)
{
	char *end;
	uint64_t count = strtoull(digits, &end, 10);

	if (end == digits || *end || count < link->acked || count > link->written)
		fail(link, "the collector's ack does not fit what was sent");
	else
		acknowledge(link, count);
}

/* Once the link is up, an unknown line is from a later release, and is ignored. */
static void take_reply(struct sender_link *link, const char *line)
{
	if (starts_with(line, PROFBUF_REPLY_ERROR)) {
		AUTO_FREE char *problem =
			xasprintf("the collector says: %s", line + strlen(PROFBUF_REPLY_ERROR));

		fail(link, problem);
	} else if (link->up) {
		if (starts_with(line, PROFBUF_REPLY_ACK))
			take_ack(link, line + strlen(PROFBUF_REPLY_ACK));
	} else if (streq(line, PROFBUF_REPLY_OK)) {
		come_up(link);
	} else {
		fail(link, NO_COLLECTOR);
	}
}

static void on_readable(struct bufferevent *channel, void *context)
{
	struct evbuffer *input = bufferevent_get_input(channel);
	struct sender_link *link = context;

	while (link->channel) {
		size_t size;
		AUTO_FREE char *line = evbuffer_readln(input, &size, EVBUFFER_EOL_CRLF);

		if ((line ? size : evbuffer_get_length(input)) >= PROFBUF_MAX_PROTOCOL_LINE)
			fail(link, NO_COLLECTOR);
		else if (line)
			take_reply(link, line);
		else
			return;
	}
}

static void on_drained(struct bufferevent *channel, void *context)
{
	struct sender_link *link = context;

	/* Reading starts after the hello, or it would swallow a refused connection's error. */
	if (!link->up)
		bufferevent_enable(channel, EV_READ);
	if (!link_is_ready(link))
		return;
	if (link->to->kind == TO_COLLECTOR)
		link->progressed(link->context);
	else if (link->to->kind == TO_FILE && fdatasync(bufferevent_getfd(channel)))
		fail(link, strerror(errno));
	else
		acknowledge(link, link->written);
}

static void on_event(struct bufferevent *channel, short what, void *context)
{
	int cause = what & BEV_EVENT_ERROR ? errno : 0;
	struct sender_link *link = context;
	unsigned long error;

	if (what & BEV_EVENT_CONNECTED)
		return;
	error = link->to->tls ? tls_error(channel) : 0;
	if (error && !link->was_up)
		die("%s: %s", link->to->text, tls_problem(error));
	if (error)
		fail(link, tls_problem(error));
	else if (cause)
		fail(link, strerror(cause));
	else if (link->up)
		fail(link, "the connection was closed");
	else
		fail(link, "the connection was closed before any answer");
}

static void on_watchdog(evutil_socket_t fd, short what, void *context)
{
	struct sender_link *link = context;
	size_t queued = link->up ? channel_queued(link->channel) : 0;

	/* A slow link may still be busy with one large frame. */
	if (queued && link->written - queued > link->passed)
		arm_watchdog(link);
	else
		fail(link, "no answer within --timeout");
}

/* A collector drops a sender that is silent, and updates may be far apart. */
static void on_keepalive(evutil_socket_t fd, short what, void *link)
{
	link_write(link, span_of("\n"));
}

static void on_retry(evutil_socket_t unused, short what, void *context)
{
	struct sender_link *link = context;
	const struct destination *to = link->to;
	int fd = destination_open(to);

	if (fd < 0) {
		if (fd != -ENXIO && to->kind != TO_COLLECTOR && !link->was_up)
			die("cannot open %s: %s", to->text, strerror(-fd));
		fail(link, fd == -ENXIO ? "nothing is at its other end" : strerror(-fd));
		return;
	}
	link->channel =
		channel_new(fd, to->tls, BUFFEREVENT_SSL_CONNECTING, BEV_OPT_DEFER_CALLBACKS);
	bufferevent_setcb(link->channel, on_readable, on_drained, on_event, link);

	/* Standard output is shared, so it stays blocking. A writable pipe takes this much. */
	if (destination_is_stdout(to))
		bufferevent_set_max_single_write(link->channel, PIPE_BUF);
	if (to->kind != TO_COLLECTOR) {
		come_up(link);
		return;
	}
	evbuffer_add_printf(bufferevent_get_output(link->channel), PROFBUF_HELLO "%s\n", to->name);
	bufferevent_enable(link->channel, to->tls ? EV_READ | EV_WRITE : EV_WRITE);
	arm_watchdog(link);
}

void link_start(struct sender_link *link)
{
	link->retry = timer_new(on_retry, link);
	link->watchdog = timer_new(on_watchdog, link);
	link->keepalive = timer_new(on_keepalive, link);
	link->backoff = MIN_BACKOFF;
	link->max_backoff = MAX_BACKOFF;
	timer_set(link->retry, 0);
}

bool link_is_ready(const struct sender_link *link)
{
	return link->up && !channel_queued(link->channel);
}

uint64_t link_write(struct sender_link *link, struct span bytes)
{
	if (!bytes.size)
		return link->written;
	if (bufferevent_write(link->channel, bytes.data, bytes.size))
		die("out of memory");
	link->written += bytes.size;
	if (link->to->kind == TO_COLLECTOR) {
		timer_set(link->keepalive, KEEPALIVE);
		if (!evtimer_pending(link->watchdog, NULL))
			arm_watchdog(link);
	}
	return link->written;
}

void link_hurry(struct sender_link *link)
{
	link->backoff = MIN_BACKOFF;
	link->max_backoff = HURRIED_BACKOFF;
	if (!link->channel)
		timer_set(link->retry, 0);
}
