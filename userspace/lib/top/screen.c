// SPDX-License-Identifier: GPL-2.0
#include <curses.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/message.h"
#include "lib/base/seconds.h"
#include "lib/top/screen.h"

#define CONTROL_L 12

static volatile sig_atomic_t ended;

/* Signals arrive only while waiting, so none is missed and none cuts a snapshot short. */
static sigset_t waiting_mask;

static void give_back(void)
{
	if (!isendwin())
		endwin();
}

static void note_end(int number)
{
	ended = number;
}

static void catch_signals(void)
{
	static const int endings[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
	sigset_t blocked;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGWINCH);
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		sigaction(endings[i], &(struct sigaction){ .sa_handler = note_end }, NULL);
		sigaddset(&blocked, endings[i]);
	}
	sigprocmask(SIG_BLOCK, &blocked, &waiting_mask);
}

/* A small target has no terminfo files. ncurses also takes a description in place of a folder. */
static bool open_terminal(void)
{
	if (newterm(NULL, stdout, stdin))
		return true;
	setenv("TERMINFO", SPARE_TERMINFO, 1);
	return newterm(SPARE_TERM, stdout, stdin);
}

void screen_open(void)
{
	catch_signals();
	if (!open_terminal())
		die("there is no description of this terminal; set TERM, and install its terminfo file");
	before_line = give_back;
	atexit(give_back);
	if (!tigetstr("cup"))
		die("a terminal of type '%s' cannot move its cursor; set TERM, as in TERM=vt100",
		    termname());
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);
}

struct area screen_begin(void)
{
	erase();
	return (struct area){ .height = LINES, .width = COLS };
}

void screen_show(void)
{
	refresh();
}

int screen_put(struct area area, int line, int column, enum style style, const char *format, ...)
{
	static const attr_t attributes[] = {
		[STYLE_PLAIN] = A_NORMAL,
		[STYLE_STRONG] = A_BOLD,
		[STYLE_REVERSE] = A_REVERSE,
		[STYLE_HEADING] = A_UNDERLINE,
		[STYLE_MARKED] = A_UNDERLINE | A_BOLD,
	};
	char text[1024], *fitted;
	va_list args;
	size_t size;
	FILE *out;
	int width;

	if (line < 0 || line >= area.height || column < 0 || column >= area.width)
		return column;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	out = must(open_memstream(&fitted, &size));
	width = put_fitted(out, text, area.width - column);
	fclose(out);

	attrset(attributes[style]);
	mvaddstr(area.top + line, area.left + column, must(fitted));
	free(fitted);
	return column + width;
}

static int translate(int key)
{
	static const int events[][2] = {
		{ KEY_UP, EVENT_UP },	      { KEY_DOWN, EVENT_DOWN },
		{ KEY_LEFT, EVENT_LEFT },     { KEY_RIGHT, EVENT_RIGHT },
		{ KEY_PPAGE, EVENT_PAGE_UP }, { KEY_NPAGE, EVENT_PAGE_DOWN },
		{ KEY_HOME, EVENT_FIRST },    { KEY_END, EVENT_LAST },
		{ KEY_RESIZE, EVENT_REDRAW }, { CONTROL_L, EVENT_REDRAW },
	};

	/* The kernel's log may have been written over the picture. */
	if (key == CONTROL_L)
		clearok(curscr, true);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (key == events[i][0])
			return events[i][1];
	return key;
}

/* It polls even when the deadline has passed, to let signals in. */
int screen_wait(double deadline)
{
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };
	int ready = 1;

	while (!ended && !(input.revents & (POLLHUP | POLLERR | POLLNVAL))) {
		double left = deadline - seconds_now();
		struct timespec wait = {};
		int key = getch();

		if (key != ERR)
			return translate(key);
		if (!ready)
			return EVENT_TIMEOUT;
		if (left > 0) {
			wait.tv_sec = (time_t)left;
			wait.tv_nsec = (long)((left - (double)wait.tv_sec) * 1e9);
		}
		ready = ppoll(&input, 1, &wait, &waiting_mask);
	}
	return EVENT_END;
}
