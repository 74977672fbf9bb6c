/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The whole terminal, through ncurses. Any message, and any exit, gives it back first.
 */
#ifndef PROFBUF_SCREEN_H
#define PROFBUF_SCREEN_H

enum style {
	STYLE_PLAIN,
	STYLE_STRONG,
	STYLE_REVERSE,
	STYLE_HEADING,
	STYLE_MARKED, /* stands out in a heading */
};

/* What screen_wait() gives, besides characters. */
enum event {
	EVENT_TIMEOUT = -1,
	EVENT_END = -2, /* a signal asks for it, or the terminal has gone */
	EVENT_REDRAW = -3,
	EVENT_UP = -4,
	EVENT_DOWN = -5,
	EVENT_LEFT = -6,
	EVENT_RIGHT = -7,
	EVENT_PAGE_UP = -8,
	EVENT_PAGE_DOWN = -9,
	EVENT_FIRST = -10,
	EVENT_LAST = -11,
};

struct area {
	int top, left, height, width;
};

/* Exits, with a message, if the terminal cannot do it. */
void screen_open(void);

/* Starts a blank picture, which screen_show() puts on the terminal. */
struct area screen_begin(void);
void screen_show(void);

/*
 * Writes at a line and column of @area, as put_text() would, and never outside it.
 * Returns the column after the text.
 */
int screen_put(struct area area, int line, int column, enum style style, const char *format, ...)
	__attribute__((format(printf, 5, 6)));

/* Waits for a key until seconds_now() reaches @deadline. */
int screen_wait(double deadline);

#endif
