// SPDX-License-Identifier: GPL-2.0
/*
 * The process's one libevent loop, with its signals, timers and buffered channels.
 * It lasts until the program exits.
 */
#include "lib/net/net.h"

struct event_base *main_loop;

void loop_init(int features, event_callback_fn on_signal, void *context)
{
	struct event_config *config = must(event_config_new());

	event_config_require_features(config, features);
	main_loop = must(event_base_new_with_config(config));
	event_config_free(config);
	loop_watch(SIGINT, EV_SIGNAL, on_signal, context);
	loop_watch(SIGTERM, EV_SIGNAL, on_signal, context);
}

struct event *loop_watch(int fd, short what, event_callback_fn callback, void *context)
{
	struct event *event = must(event_new(main_loop, fd, what | EV_PERSIST, callback, context));

	event_add(event, NULL);
	return event;
}

void loop_stop(evutil_socket_t fd, short what, void *context)
{
	event_base_loopbreak(main_loop);
}

struct event *timer_new(event_callback_fn callback, void *context)
{
	return must(evtimer_new(main_loop, callback, context));
}

void timer_set(struct event *timer, uint64_t milliseconds)
{
	const struct timeval time = { milliseconds / 1000, milliseconds % 1000 * 1000 };

	/* The loop's cached time is from before the callback that is running. */
	event_base_update_cache_time(main_loop);
	evtimer_add(timer, &time);
}

struct bufferevent *channel_new(int fd, SSL_CTX *tls, enum bufferevent_ssl_state side, int options)
{
	options |= BEV_OPT_CLOSE_ON_FREE;
	if (!tls)
		return must(bufferevent_socket_new(main_loop, fd, options));
	return must(
		bufferevent_openssl_socket_new(main_loop, fd, must(SSL_new(tls)), side, options));
}

size_t channel_queued(struct bufferevent *channel)
{
	return evbuffer_get_length(bufferevent_get_output(channel));
}
