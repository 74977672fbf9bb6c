// SPDX-License-Identifier: GPL-2.0
/*
 * Takes profbuf's lines out of the raw bytes of a Cortex-M's SWO pin. Those are the ITM's packets,
 * as the ARMv7-M Architecture Reference Manual describes them in its appendix D4.
 */
#include "lib/capture/capture.h"

/* In a packet's header. One with no size is a timestamp, an overflow, an extension or a sync. */
#define SIZE_BITS 0x03
#define FROM_HARDWARE 0x04
#define PORT_SHIFT 3
/* In each byte of a packet with no size. */
#define MORE_FOLLOWS 0x80

/* A sync is at least this many zeros, and then this byte. No other packet can look like that. */
#define SYNC_ZEROS 5
#define SYNC_END 0x80

/* A line has a marker, a kind, a check and some digits. Other text must not pass for one. */
#define MARKER_SIZE (sizeof(PROFBUF_TEXT_MARKER) - 1)
#define SHORTEST_LINE (MARKER_SIZE + 1 + PROFBUF_TEXT_CHECK_DIGITS + 2)

/* The marker's first character is nowhere else in a line, so a line begins at each. */
static void take_character(struct swo *swo, struct swo_port *port, uint8_t character)
{
	if (character == PROFBUF_TEXT_MARKER[0] || port->used == sizeof(port->line))
		port->used = 0;
	port->line[port->used++] = character;
	if (character != '\n')
		return;
	if (port->used >= SHORTEST_LINE && !memcmp(port->line, PROFBUF_TEXT_MARKER, MARKER_SIZE)) {
		swo->found = true;
		swo->pass(swo->context, port->line, port->used);
	}
	port->used = 0;
}

static void take_byte(struct swo *swo, uint8_t byte)
{
	bool sync = byte == SYNC_END && swo->zeros == SYNC_ZEROS;

	swo->zeros = byte ? 0 : swo->zeros + (swo->zeros < SYNC_ZEROS);
	if (sync) {
		swo->left = 0;
	} else if (!swo->left) {
		swo->header = byte;
		swo->left = byte & SIZE_BITS ? 1 << ((byte & SIZE_BITS) - 1) : byte >= MORE_FOLLOWS;
	} else if (!(swo->header & SIZE_BITS)) {
		swo->left = byte >= MORE_FOLLOWS;
	} else {
		swo->left--;
		/* Only packets of one byte, as the sink sends, since any text has longer ones. */
		if ((swo->header & (FROM_HARDWARE | SIZE_BITS)) == 1)
			take_character(swo, &swo->ports[swo->header >> PORT_SHIFT], byte);
	}
}

void swo_feed(struct swo *swo, const uint8_t *data, size_t size)
{
	for (size_t i = 0; i < size; i++)
		take_byte(swo, data[i]);
}
