/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a collector listens, and what a sender is called.
 */
#ifndef PROFBUF_ADDRESS_H
#define PROFBUF_ADDRESS_H

#include <netinet/in.h>
#include <stdbool.h>

#include <profbuf/protocol.h>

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

#endif
