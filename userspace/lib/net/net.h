/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the sender and the collector share: the event loop, addresses and senders' names,
 * TLS, and serial lines. A process is one sender or one collector.
 */
#ifndef PROFBUF_NET_H
#define PROFBUF_NET_H

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/bufferevent_ssl.h>
#include <event2/event.h>
#include <netinet/in.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <termios.h>

#include <profbuf/protocol.h>

#include "lib/capture/capture.h"

/* loop.c */

extern struct event_base *main_loop;

/* @features are the EV_FEATURE_* that it must have. @on_signal gets SIGINT and SIGTERM. */
void loop_init(int features, event_callback_fn on_signal, void *context);

/* Calls @callback each time that @fd is readable or, with EV_SIGNAL, that signal comes. */
struct event *loop_watch(int fd, short what, event_callback_fn callback, void *context);

/* A callback that makes event_base_dispatch() return. */
void loop_stop(evutil_socket_t fd, short what, void *context);

struct event *timer_new(event_callback_fn callback, void *context);

/* Sets the timer, or moves it. */
void timer_set(struct event *timer, uint64_t milliseconds);

/* Takes over @fd. @tls may be NULL, and @options are BEV_OPT_*. */
struct bufferevent *channel_new(int fd, SSL_CTX *tls, enum bufferevent_ssl_state side, int options);

/* Bytes that the channel has yet to pass to the kernel. */
size_t channel_queued(struct bufferevent *channel);

/* address.c */

#define NAME_RULE \
	"a name is 1 to 64 letters, digits, '.', '_' and '-', and starts with neither '.' nor '-'"

struct address {
	union {
		struct sockaddr any;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	};
	socklen_t size;
};

/*
 * Takes HOST:PORT or [IPV6]:PORT, and looks the host up. Of several addresses it
 * prefers IPv4. Returns NULL, or why it failed.
 */
const char *address_parse(struct address *address, const char *text);

bool address_is_loopback(const struct address *address);

/* In digits, without and with the port. The caller frees the text. */
char *address_host(const struct address *address);
char *address_text(const struct address *address);

/* Whether a sender may have this name, which is then safe as part of a file's. */
bool name_is_valid(const char *name);

/* A valid name for the sender with this host name. The caller frees it. */
char *name_of_host(const char *host);

/* tls.c: the first two exit with a message on failure. */

/* Makes a key file that only its owner can read. */
void tls_make_key(const char *path);

/* A context for channel_new(). A process has one key. */
SSL_CTX *tls_context(const char *key_path, enum bufferevent_ssl_state side);

/* OpenSSL's code for why @channel failed, or 0 if TLS was not the cause. */
unsigned long tls_error(struct bufferevent *channel);

/* What such a code means, with the way out. */
const char *tls_problem(unsigned long error);

/* serial.c: the constant for @baud, or B0 if there is none. */
speed_t serial_speed(uint64_t baud);

/* A @raw line passes every byte unchanged, and B0 keeps the speed. Returns 0 or a negative errno. */
int serial_configure(int fd, bool raw, speed_t speed);

#endif
