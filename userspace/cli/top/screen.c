// SPDX-License-Identifier: GPL-2.0
/*
 * Gives top the whole terminal, through ncurses: sets it up and restores it, writes text
 * within an area, and waits for a key or a signal.
 */
#include <poll.h>

#include "cli/top/top.h"

static volatile sig_atomic_t ended;

/* Signals arrive only while waiting, so none is missed and none cuts a snapshot short. */
static sigset_t waiting_mask;

static void restore_terminal(void)
{
	if (!isendwin())
		endwin();
}

static void on_signal(int number)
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
		sigaction(endings[i], &(struct sigaction){ .sa_handler = on_signal }, NULL);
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
	static char messages[BUFSIZ];

	catch_signals();
	if (!open_terminal())
		die("there is no description of this terminal; set TERM, and install its terminfo file");
	/* exit() then prints a message after it has restored the terminal, which would wipe it. */
	setvbuf(stderr, messages, _IOFBF, sizeof(messages));
	atexit(restore_terminal);
	if (!tigetstr("cup"))
		die("a terminal of type '%s' cannot move its cursor; set TERM, as in TERM=vt100",
		    termname());
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);
}

int screen_put(struct area area, int line, int column, attr_t style, const char *format, ...)
{
	AUTO_FREE struct buffer fitted = {};
	char text[1024];
	va_list args;
	FILE *out;
	int width;

	if (line < 0 || line >= area.height || column < 0 || column >= area.width)
		return column;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	out = buffer_open(&fitted);
	width = put_fitted(out, text, area.width - column);
	buffer_close(out);

	attrset(style);
	mvaddstr(area.top + line, area.left + column, (char *)fitted.data);
	return column + width;
}

/* It polls even when the deadline has passed, to let signals in. */
int screen_wait(double deadline)
{
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };
	int ready = 1;

	while (!ended && !(input.revents & (POLLHUP | POLLERR | POLLNVAL))) {
		double left = deadline - seconds_now();
		long long nanoseconds = left > 0 ? (long long)(left * 1e9) : 0;
		struct timespec wait = { nanoseconds / 1000000000, nanoseconds % 1000000000 };
		int key = getch();

		if (key != ERR || !ready)
			return key;
		ready = ppoll(&input, 1, &wait, &waiting_mask);
	}
	return 'q';
}
