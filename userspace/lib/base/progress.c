// SPDX-License-Identifier: GPL-2.0
/*
 * One line on standard error that says how far a long command has got. It shows only
 * on a terminal, and only from half a second after the first call.
 */
#include <sys/ioctl.h>

#include "lib/base/base.h"

#define PREFIX "profbuf: "
#define USUAL_COLUMNS 80

/* In seconds */
#define FIRST_DELAY 0.5
#define REDRAW_DELAY 0.1

static double due; /* 0 before the first call */
static int shown; /* columns */

double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Spaces work on any terminal, which an escape code does not. */
void progress_clear(void)
{
	if (!shown)
		return;
	fprintf(stderr, "\r%*s\r", shown, "");
	fflush(stderr);
	shown = 0;
}

/* A job in the background would write over the shell's prompt. */
static bool is_watched(void)
{
	pid_t foreground = tcgetpgrp(STDERR_FILENO);

	return isatty(STDERR_FILENO) && (foreground < 0 || foreground == getpgrp());
}

static void show(const char *line)
{
	struct winsize size = {};
	int columns;

	ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
	fputc('\r', stderr);
	/* A character in the last column makes some terminals start a new line. */
	columns = put_fitted(stderr, line, (size.ws_col ?: USUAL_COLUMNS) - 1);
	fprintf(stderr, "%*s", shown > columns ? shown - columns : 0, "");
	fflush(stderr);
	shown = columns;
}

void progress(const char *format, ...)
{
	double now = seconds_now();
	char line[512] = PREFIX;
	va_list args;

	if (!due)
		due = now + FIRST_DELAY;
	if (now < due)
		return;
	due = now + REDRAW_DELAY;
	if (!is_watched())
		return;

	va_start(args, format);
	vsnprintf(line + sizeof(PREFIX) - 1, sizeof(line) - sizeof(PREFIX), format, args);
	va_end(args);
	show(line);
}
