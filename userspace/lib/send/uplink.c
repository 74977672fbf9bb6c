// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/bufferevent_ssl.h>
#include <limits.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/message.h"
#include "lib/send/uplink.h"

/* In milliseconds */
#define MIN_BACKOFF 100
#define MAX_BACKOFF 10000
#define HURRIED_BACKOFF 400
#define KEEPALIVE 10000

#define CHANNEL_OPTIONS (BEV_OPT_CLOSE_ON_FREE | BEV_OPT_DEFER_CALLBACKS)

void timer_set(struct event *timer, unsigned int milliseconds)
{
	const struct timeval time = { milliseconds / 1000, milliseconds % 1000 * 1000L };

	/* The loop's idea of the time is from before the callback that is running. */
	event_base_update_cache_time(event_get_base(timer));
	evtimer_add(timer, &time);
}

static size_t queued(const struct uplink *uplink)
{
	return evbuffer_get_length(bufferevent_get_output(uplink->channel));
}

static void watch(struct uplink *uplink)
{
	uplink->passed = uplink->written - queued(uplink);
	timer_set(uplink->watchdog, uplink->patience);
}

static void fail(struct uplink *uplink, const char *problem)
{
	unsigned int half = uplink->backoff / 2, jitter;

	if (destination_is_stdout(uplink->to))
		die("cannot write to standard output: %s", problem);
	if (!uplink->problem || strcmp(problem, uplink->problem) != 0) {
		message("%s: %s; trying again", uplink->to->text, problem);
		free(uplink->problem);
		uplink->problem = must(strdup(problem));
	}
	if (uplink->channel)
		bufferevent_free(uplink->channel);
	uplink->channel = NULL;
	uplink->up = false;
	evtimer_del(uplink->watchdog);
	evtimer_del(uplink->keepalive);

	/* At random, so that a lab's senders do not all return to a collector at once. */
	evutil_secure_rng_get_bytes(&jitter, sizeof(jitter));
	timer_set(uplink->retry, half + jitter % half);
	uplink->backoff *= 2;
	if (uplink->backoff > uplink->max_backoff)
		uplink->backoff = uplink->max_backoff;
}

static void come_up(struct uplink *uplink)
{
	uplink->up = true;
	uplink->was_up = true;
	uplink->written = 0;
	uplink->acknowledged = 0;
	evtimer_del(uplink->watchdog);
	uplink->connected(uplink->context);
}

/* Only this shows that the link works: a peer may accept every connection and store nothing. */
static void acknowledge(struct uplink *uplink, uint64_t count)
{
	if (count == uplink->acknowledged)
		return;
	if (uplink->problem)
		message("%s: sending again", uplink->to->text);
	free(uplink->problem);
	uplink->problem = NULL;
	uplink->backoff = MIN_BACKOFF;
	uplink->acknowledged = count;
	if (count < uplink->written)
		watch(uplink);
	else
		evtimer_del(uplink->watchdog);
	uplink->progressed(uplink->context);
}

/* What follows @word at the start of @line, or NULL. */
static const char *after(const char *word, const char *line)
{
	return strncmp(line, word, strlen(word)) == 0 ? line + strlen(word) : NULL;
}

static void take_ack(struct uplink *uplink, const char *digits)
{
	char *end;
	uint64_t count = strtoull(digits, &end, 10);

	if (end == digits || *end || count < uplink->acknowledged || count > uplink->written)
		fail(uplink, "the collector's ack does not fit what was sent");
	else
		acknowledge(uplink, count);
}

static void take_reply(struct uplink *uplink, const char *line)
{
	const char *reason = after(PROFBUF_REPLY_ERROR, line);
	const char *digits = after(PROFBUF_REPLY_ACK, line);

	if (reason) {
		char *problem = xasprintf("the collector says: %s", reason);

		fail(uplink, problem);
		free(problem);
	} else if (uplink->up) {
		/* Any other line is from a later release. */
		if (digits)
			take_ack(uplink, digits);
	} else if (!strcmp(line, PROFBUF_REPLY_OK)) {
		come_up(uplink);
	} else {
		fail(uplink, "what answers there is not 'profbuf collect'");
	}
}

static void on_readable(struct bufferevent *channel, void *context)
{
	struct evbuffer *input = bufferevent_get_input(channel);
	struct uplink *uplink = context;

	while (uplink->channel) {
		size_t size;
		char *line = evbuffer_readln(input, &size, EVBUFFER_EOL_CRLF);

		if ((line ? size : evbuffer_get_length(input)) >= PROFBUF_MAX_PROTOCOL_LINE)
			fail(uplink, "what answers there is not 'profbuf collect'");
		else if (line)
			take_reply(uplink, line);
		else
			return;
		free(line);
	}
}

static void on_drained(struct bufferevent *channel, void *context)
{
	struct uplink *uplink = context;

	/* The hello is out. An earlier read would have swallowed a refused connection's error. */
	if (!uplink->up)
		bufferevent_enable(channel, EV_READ);
	if (!uplink_is_ready(uplink))
		return;
	if (uplink->to->kind == TO_COLLECTOR)
		uplink->progressed(uplink->context);
	else if (uplink->to->kind == TO_FILE && fdatasync(bufferevent_getfd(channel)))
		fail(uplink, strerror(errno));
	else
		acknowledge(uplink, uplink->written);
}

/* libevent keeps other kinds of code among OpenSSL's own. */
static unsigned long tls_error(struct bufferevent *channel)
{
	unsigned long error;

	do {
		error = bufferevent_get_openssl_error(channel);
	} while (error && ERR_GET_LIB(error) != ERR_LIB_SSL);
	return error;
}

static void on_event(struct bufferevent *channel, short what, void *context)
{
	int cause = what & BEV_EVENT_ERROR ? errno : 0;
	struct uplink *uplink = context;
	unsigned long error;

	if (what & BEV_EVENT_CONNECTED)
		return;
	error = uplink->to->tls ? tls_error(channel) : 0;
	if (error && !uplink->was_up)
		die("%s: %s", uplink->to->text, tls_problem(error));
	if (error)
		fail(uplink, tls_problem(error));
	else if (cause)
		fail(uplink, strerror(cause));
	else if (uplink->up)
		fail(uplink, "the connection was closed");
	else
		fail(uplink, "the connection was closed before any answer");
}

static void on_silence(evutil_socket_t fd, short what, void *context)
{
	struct uplink *uplink = context;

	(void)fd, (void)what;
	/* A slow link may still be busy with one large frame. */
	if (uplink->up && queued(uplink) && uplink->written - queued(uplink) > uplink->passed)
		watch(uplink);
	else
		fail(uplink, "no answer within --timeout");
}

/* A collector drops a sender that is silent, and updates may be far apart. */
static void on_keepalive(evutil_socket_t fd, short what, void *context)
{
	(void)fd, (void)what;
	uplink_write(context, &(struct buffer){ .data = (uint8_t *)"\n", .size = 1 });
}

static void adopt(struct uplink *uplink, struct bufferevent *channel)
{
	uplink->channel = must(channel);
	bufferevent_setcb(channel, on_readable, on_drained, on_event, uplink);
}

static void call_collector(struct uplink *uplink, struct event_base *loop)
{
	const struct destination *to = uplink->to;
	int fd = socket(to->address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	const int on = 1;

	if (fd < 0 || (connect(fd, &to->address.any, to->address.size) && errno != EINPROGRESS)) {
		fail(uplink, strerror(errno));
		if (fd >= 0)
			close(fd);
		return;
	}
	/* An update that waits for more to send with it may not outlive the target. */
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
	if (to->tls)
		adopt(uplink,
		      bufferevent_openssl_socket_new(loop, fd, must(SSL_new(to->tls)),
						     BUFFEREVENT_SSL_CONNECTING, CHANNEL_OPTIONS));
	else
		adopt(uplink, bufferevent_socket_new(loop, fd, CHANNEL_OPTIONS));
	evbuffer_add_printf(bufferevent_get_output(uplink->channel), PROFBUF_HELLO "%s\n",
			    to->name);
	bufferevent_enable(uplink->channel, to->tls ? EV_READ | EV_WRITE : EV_WRITE);
	watch(uplink);
}

static void open_path(struct uplink *uplink, struct event_base *loop)
{
	int fd = destination_open(uplink->to);

	if (fd == -ENXIO) {
		fail(uplink, "nothing is at its other end");
	} else if (fd < 0) {
		if (!uplink->was_up)
			die("cannot open %s: %s", uplink->to->text, strerror(-fd));
		fail(uplink, strerror(-fd));
	} else {
		adopt(uplink, bufferevent_socket_new(loop, fd, CHANNEL_OPTIONS));
		/* Others share it, so it stays blocking. A pipe that has room takes this much. */
		if (destination_is_stdout(uplink->to))
			bufferevent_set_max_single_write(uplink->channel, PIPE_BUF);
		come_up(uplink);
	}
}

static void on_retry(evutil_socket_t fd, short what, void *context)
{
	struct uplink *uplink = context;

	(void)fd, (void)what;
	if (uplink->to->kind == TO_COLLECTOR)
		call_collector(uplink, event_get_base(uplink->retry));
	else
		open_path(uplink, event_get_base(uplink->retry));
}

void uplink_start(struct uplink *uplink, struct event_base *loop)
{
	uplink->retry = must(evtimer_new(loop, on_retry, uplink));
	uplink->watchdog = must(evtimer_new(loop, on_silence, uplink));
	uplink->keepalive = must(evtimer_new(loop, on_keepalive, uplink));
	uplink->backoff = MIN_BACKOFF;
	uplink->max_backoff = MAX_BACKOFF;
	timer_set(uplink->retry, 0);
}

void uplink_stop(struct uplink *uplink)
{
	if (uplink->channel)
		bufferevent_free(uplink->channel);
	event_free(uplink->retry);
	event_free(uplink->watchdog);
	event_free(uplink->keepalive);
	free(uplink->problem);
}

bool uplink_is_ready(const struct uplink *uplink)
{
	return uplink->up && !queued(uplink);
}

uint64_t uplink_write(struct uplink *uplink, const struct buffer *bytes)
{
	if (!bytes->size)
		return uplink->written;
	if (bufferevent_write(uplink->channel, bytes->data, bytes->size))
		die("out of memory");
	uplink->written += bytes->size;
	if (uplink->to->kind == TO_COLLECTOR) {
		timer_set(uplink->keepalive, KEEPALIVE);
		if (!evtimer_pending(uplink->watchdog, NULL))
			watch(uplink);
	}
	return uplink->written;
}

void uplink_hurry(struct uplink *uplink)
{
	uplink->backoff = MIN_BACKOFF;
	uplink->max_backoff = HURRIED_BACKOFF;
	if (!uplink->channel)
		timer_set(uplink->retry, 0);
}
