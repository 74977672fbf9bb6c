/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Shows a console's output without the frames in it. Bytes that may be a frame are
 * held until a decoder has judged them, and all others are shown at once.
 */
#ifndef PROFBUF_CONSOLE_H
#define PROFBUF_CONSOLE_H

#include <stdio.h>

#include "lib/base/buffer.h"

enum console_state {
	CONSOLE_TEXT,
	CONSOLE_MARKER, /* part of the text form's marker is held */
	CONSOLE_PIECE,
	CONSOLE_BINARY,
};

/* Starts as all zeros but for @out. */
struct console {
	FILE *out;

	/* private: */
	enum console_state state;
	bool mid_line; /* of what was shown */
	char held[256];
	size_t held_size;
};

/* @damaged: at this byte, the decoder found that what came before was no frame. */
void console_put(struct console *console, uint8_t byte, bool damaged);

/* The line has gone quiet, so what is held and looks like text may be a prompt. */
void console_pause(struct console *console);

#endif
