// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include <profbuf/format.h>

#include "lib/collect/console.h"

#define MARKER_SIZE (sizeof(PROFBUF_TEXT_MARKER) - 1)

static void show(struct console *console, uint8_t byte)
{
	fputc(byte, console->out);
	console->mid_line = byte != '\n';
}

static void release(struct console *console)
{
	for (size_t i = 0; i < console->held_size; i++)
		show(console, console->held[i]);
	console->held_size = 0;
}

static bool hold(struct console *console, uint8_t byte)
{
	if (console->held_size == sizeof(console->held))
		return false;
	console->held[console->held_size++] = byte;
	return true;
}

static bool is_kind(uint8_t byte)
{
	return byte == PROFBUF_TEXT_FIRST || byte == PROFBUF_TEXT_MIDDLE ||
	       byte == PROFBUF_TEXT_LAST || byte == PROFBUF_TEXT_ONLY;
}

static bool continues_piece(uint8_t byte)
{
	return (byte >= '0' && byte <= '9') || (byte >= 'A' && byte <= 'Z') ||
	       (byte >= 'a' && byte <= 'z') || strchr("+/\r", byte);
}

static void put_text_byte(struct console *console, uint8_t byte)
{
	console->state = CONSOLE_TEXT;
	if (byte == PROFBUF_BINARY_START) {
		console->state = CONSOLE_BINARY;
	} else if (byte == (uint8_t)PROFBUF_TEXT_MARKER[0]) {
		console->state = CONSOLE_MARKER;
		hold(console, byte);
	} else {
		show(console, byte);
	}
}

/* A frame that had its line to itself takes the newline with it. */
static void end_frame(struct console *console, uint8_t byte, bool damaged)
{
	if (damaged)
		release(console);
	console->held_size = 0;
	console->state = CONSOLE_TEXT;
	if (byte != '\n' || console->mid_line)
		put_text_byte(console, byte);
}

void console_put(struct console *console, uint8_t byte, bool damaged)
{
	size_t held = console->held_size;

	switch (console->state) {
	case CONSOLE_TEXT:
		put_text_byte(console, byte);
		break;
	case CONSOLE_MARKER:
		if (held < MARKER_SIZE ? byte == (uint8_t)PROFBUF_TEXT_MARKER[held] :
					 is_kind(byte)) {
			console->state = held < MARKER_SIZE ? CONSOLE_MARKER : CONSOLE_PIECE;
			hold(console, byte);
		} else {
			release(console);
			put_text_byte(console, byte);
		}
		break;
	case CONSOLE_PIECE:
		if (!continues_piece(byte))
			end_frame(console, byte, damaged);
		else if (!hold(console, byte))
			end_frame(console, byte, true);
		break;
	case CONSOLE_BINARY:
		/* Only the last run of text is held: it may be a board that has reset. */
		if (byte == '\n' || byte == PROFBUF_BINARY_START)
			end_frame(console, byte, damaged);
		else if ((byte < ' ' || byte > '~') && byte != '\r' && byte != '\t')
			console->held_size = 0;
		else
			hold(console, byte);
		break;
	}
}

void console_pause(struct console *console)
{
	if (console->state == CONSOLE_PIECE)
		return;
	release(console);
	if (console->state == CONSOLE_MARKER)
		console->state = CONSOLE_TEXT;
}
