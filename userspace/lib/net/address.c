// SPDX-License-Identifier: GPL-2.0
/*
 * Parses and prints a collector's address, and states the rule for a sender's name,
 * which becomes part of a file's name on the collector.
 */
#include <arpa/inet.h>
#include <netdb.h>
#include <zlib.h>

#include "lib/net/net.h"

static const char *look_up(struct address *address, const char *host, const char *port)
{
	const struct addrinfo hints = { .ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM };
	struct addrinfo *list, *chosen;
	int error = getaddrinfo(host, port, &hints, &list);

	if (error)
		return gai_strerror(error);
	for (chosen = list; chosen->ai_family != AF_INET && chosen->ai_next;)
		chosen = chosen->ai_next;
	*address = (struct address){ .size = chosen->ai_addrlen };
	memcpy(&address->v6, chosen->ai_addr, chosen->ai_addrlen);
	freeaddrinfo(list);
	return NULL;
}

const char *address_parse(struct address *address, const char *text)
{
	bool brackets = *text == '[';
	const char *start = text + brackets, *port;
	size_t size = strcspn(start, brackets ? "]" : ":");
	AUTO_FREE char *host = xstrndup(start, size);

	if (!size || !start[size] || start[size + brackets] != ':')
		return "write it as HOST:PORT or [IPV6]:PORT";
	port = start + size + brackets + 1;
	if (!*port || port[strspn(port, "0123456789")] || strtoul(port, NULL, 10) > UINT16_MAX)
		return "write it as HOST:PORT or [IPV6]:PORT, with a port from 0 to 65535";
	return look_up(address, host, port);
}

bool address_is_loopback(const struct address *address)
{
	const struct in6_addr *v6 = &address->v6.sin6_addr;

	if (address->any.sa_family == AF_INET)
		return ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
	return IN6_IS_ADDR_LOOPBACK(v6) ||
	       (IN6_IS_ADDR_V4MAPPED(v6) && v6->s6_addr[12] == IN_LOOPBACKNET);
}

char *address_host(const struct address *address)
{
	char host[INET6_ADDRSTRLEN];

	if (address->any.sa_family == AF_INET)
		inet_ntop(AF_INET, &address->v4.sin_addr, host, sizeof(host));
	else
		inet_ntop(AF_INET6, &address->v6.sin6_addr, host, sizeof(host));
	return xstrdup(host);
}

char *address_text(const struct address *address)
{
	AUTO_FREE char *host = address_host(address);

	if (address->any.sa_family == AF_INET)
		return xasprintf("%s:%u", host, ntohs(address->v4.sin_port));
	return xasprintf("[%s]:%u", host, ntohs(address->v6.sin6_port));
}

bool name_is_valid(const char *name)
{
	size_t size = strspn(name, PROFBUF_NAME_CHARACTERS);

	return size && size <= PROFBUF_MAX_NAME && !name[size] && *name != '.' && *name != '-';
}

char *name_of_host(const char *host)
{
	char *name;

	/* A target in an initramfs often has no name. */
	if (!*host || streq(host, "(none)"))
		host = "target";
	if (name_is_valid(host))
		return xstrdup(host);

	/* The checksum keeps apart the names that differ only in what is replaced or cut. */
	name = xasprintf("%.*s-%08lx", PROFBUF_MAX_NAME - (int)strlen("-12345678"), host,
			 crc32(0, (const Bytef *)host, strlen(host)));
	for (char *at = name; *at; at++)
		if (!strchr(PROFBUF_NAME_CHARACTERS, *at) || (at == name && strchr(".-", *at)))
			*at = '_';
	return name;
}
