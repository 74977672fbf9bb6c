// SPDX-License-Identifier: GPL-2.0
/*
 * Tells from the first bytes of a connection what its sender is called. A sender either
 * says so in a hello line, or sends a raw stream and is named after its address.
 */
#include "lib/net/collector.h"

#define WORD_SIZE (sizeof(PROFBUF_HELLO_WORD) - 1)
#define HELLO_SIZE (sizeof(PROFBUF_HELLO) - 1)

/* How a TLS handshake record starts */
#define TLS_START "\x16\x03"

static bool may_start_with(struct span start, const char *text)
{
	return !memcmp(start.data, text, MIN(start.size, strlen(text)));
}

static void name_after_peer(struct hello *hello, const struct address *peer)
{
	AUTO_FREE char *host = address_host(peer);

	snprintf(hello->name, sizeof(hello->name), "%s", host);
	for (char *colon = hello->name; (colon = strchr(colon, ':'));)
		*colon = '_';
}

static const char *take_name(struct hello *hello, struct span line)
{
	line.size -= line.data[line.size - 1] == '\r';
	if (line.size < HELLO_SIZE || !may_start_with(line, PROFBUF_HELLO))
		return "the collector takes only '" PROFBUF_HELLO "NAME' as a handshake";
	memcpy(hello->name, line.data + HELLO_SIZE, line.size - HELLO_SIZE);
	if (strlen(hello->name) != line.size - HELLO_SIZE || !name_is_valid(hello->name))
		return NAME_RULE;
	return NULL;
}

bool hello_parse(struct hello *hello, struct span start, const struct address *peer)
{
	const uint8_t *newline = memchr(start.data, '\n', start.size);

	*hello = (struct hello){};
	if (may_start_with(start, TLS_START)) {
		hello->problem = "the sender uses TLS; give both sides the same --key file";
		return start.size >= strlen(TLS_START);
	}
	/* A console's log may well start with the word, but not with a version after it. */
	if (!may_start_with(start, PROFBUF_HELLO_WORD) ||
	    (start.size > WORD_SIZE && !isdigit(start.data[WORD_SIZE]))) {
		name_after_peer(hello, peer);
		return true;
	}
	if (!newline) {
		hello->problem = NAME_RULE;
		return start.size == PROFBUF_MAX_PROTOCOL_LINE;
	}
	hello->size = newline + 1 - start.data;
	hello->problem = take_name(hello, (struct span){ start.data, hello->size - 1 });
	return true;
}
