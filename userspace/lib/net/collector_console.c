// SPDX-License-Identifier: GPL-2.0
/*
 * Copies a serial console to standard output without the frames in it. Bytes that may be
 * a frame are held until the decoder has judged them, and all others are shown at once.
 */
#include "lib/net/collector.h"

#define MARKER_SIZE (sizeof(PROFBUF_TEXT_MARKER) - 1)

static struct {
	enum {
		CONSOLE_TEXT,
		CONSOLE_MARKER, /* part of the text form's marker is held */
		CONSOLE_PIECE,
		CONSOLE_BINARY,
	} state;
	bool mid_line; /* of what was shown */
	char held[256];
	size_t held_size;
} console;

static void show(uint8_t byte)
{
	putchar(byte);
	console.mid_line = byte != '\n';
}

static void release(void)
{
	for (size_t i = 0; i < console.held_size; i++)
		show(console.held[i]);
	console.held_size = 0;
}

static bool hold(uint8_t byte)
{
	if (console.held_size == sizeof(console.held))
		return false;
	console.held[console.held_size++] = byte;
	return true;
}

static bool is_kind(uint8_t byte)
{
	return byte == PROFBUF_TEXT_FIRST || byte == PROFBUF_TEXT_MIDDLE ||
	       byte == PROFBUF_TEXT_LAST || byte == PROFBUF_TEXT_ONLY;
}

static bool continues_piece(uint8_t byte)
{
	return (isascii(byte) && isalnum(byte)) || strchr("+/\r", byte);
}

static void put_text_byte(uint8_t byte)
{
	console.state = CONSOLE_TEXT;
	if (byte == PROFBUF_BINARY_START) {
		console.state = CONSOLE_BINARY;
	} else if (byte == (uint8_t)PROFBUF_TEXT_MARKER[0]) {
		console.state = CONSOLE_MARKER;
		hold(byte);
	} else {
		show(byte);
	}
}

/* A frame that had its line to itself takes the newline with it. */
static void end_frame(uint8_t byte, bool damaged)
{
	if (damaged)
		release();
	console.held_size = 0;
	console.state = CONSOLE_TEXT;
	if (byte != '\n' || console.mid_line)
		put_text_byte(byte);
}

void console_put(uint8_t byte, bool damaged)
{
	size_t held = console.held_size;

	switch (console.state) {
	case CONSOLE_TEXT:
		put_text_byte(byte);
		break;
	case CONSOLE_MARKER:
		if (held < MARKER_SIZE ? byte == (uint8_t)PROFBUF_TEXT_MARKER[held] :
					 is_kind(byte)) {
			console.state = held < MARKER_SIZE ? CONSOLE_MARKER : CONSOLE_PIECE;
			hold(byte);
		} else {
			release();
			put_text_byte(byte);
		}
		break;
	case CONSOLE_PIECE:
		if (!continues_piece(byte))
			end_frame(byte, damaged);
		else if (!hold(byte))
			end_frame(byte, true);
		break;
	case CONSOLE_BINARY:
		/* Hold the last run of text: the target may have reset within a frame. */
		if (byte == '\n' || byte == PROFBUF_BINARY_START)
			end_frame(byte, damaged);
		else if ((byte < ' ' || byte > '~') && byte != '\r' && byte != '\t')
			console.held_size = 0;
		else
			hold(byte);
		break;
	}
}

void console_pause(void)
{
	if (console.state == CONSOLE_PIECE)
		return;
	release();
	if (console.state == CONSOLE_MARKER)
		console.state = CONSOLE_TEXT;
}
