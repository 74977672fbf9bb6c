// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/message.h"
#include "lib/collect/board.h"

/* Longer than a USB adapter holds bytes back, and too short for a person to mind */
#define QUIET_MICROSECONDS 200000

static void stop(struct board *board, const char *problem)
{
	if (problem) {
		message("%s: %s", board->device, problem);
		board->failed = true;
	}
	event_base_loopbreak(event_get_base(board->readable));
}

static void on_stored(void *context, const char *problem)
{
	struct board *board = context;

	if (problem)
		stop(board, problem);
	else
		event_add(board->readable, NULL);
}

/* Returns whether there may be more to read. */
static bool read_some(struct board *board)
{
	const struct decoder *decoder = &board->intake.decoder;
	const char *problem = NULL;
	uint8_t block[4096];
	ssize_t size = read(event_get_fd(board->readable), block, sizeof(block));

	if (size < 0 && errno == EAGAIN)
		return false;
	if (size <= 0) {
		stop(board, size && errno != EIO ? strerror(errno) : NULL);
		return false;
	}
	for (ssize_t i = 0; i < size && !problem; i++) {
		uint64_t damaged = decoder->damaged;

		problem = intake_feed(&board->intake, block + i, 1);
		console_put(&board->console, block[i], decoder->damaged > damaged);
	}
	/* A closed pipe must not cost the capture. main() reports it. */
	fflush(stdout);
	if (problem)
		stop(board, problem);
	return !problem;
}

static void on_readable(evutil_socket_t fd, short what, void *context)
{
	struct board *board = context;

	(void)fd;
	(void)what;
	if (!read_some(board))
		return;
	event_add(board->quiet, &(struct timeval){ .tv_usec = QUIET_MICROSECONDS });
	if (store_is_full(board->intake.source.store))
		event_del(board->readable);
}

static void on_quiet(evutil_socket_t fd, short what, void *context)
{
	struct board *board = context;

	(void)fd;
	(void)what;
	console_pause(&board->console);
	fflush(stdout);
}

static int open_line(struct board *board)
{
	int fd = open(board->device, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	struct termios modes;

	if (fd < 0)
		die("cannot open %s: %s", board->device, strerror(errno));
	if (tcgetattr(fd, &board->saved))
		die("%s is not a serial device; 'profbuf extract' reads a file or a pipe",
		    board->device);
	/* Two readers would each get some of the bytes. Terminal programs take this lock too. */
	if (flock(fd, LOCK_EX | LOCK_NB))
		die("%s is in use; close the program that has it open", board->device);
	modes = board->saved;
	cfmakeraw(&modes);
	modes.c_iflag &= ~IXOFF;
	modes.c_cflag |= CLOCAL | CREAD;
	if ((board->speed && cfsetspeed(&modes, board->speed)) || tcsetattr(fd, TCSANOW, &modes))
		die("cannot set up %s: %s", board->device, strerror(errno));
	return fd;
}

void board_open(struct board *board, struct event_base *base, struct folder *folder)
{
	int fd = open_line(board);

	board->console.out = stdout;
	intake_init(&board->intake, board->device, on_stored, board);
	store_attach(folder, board->name, &board->intake.source);
	board->quiet = must(evtimer_new(base, on_quiet, board));
	board->readable = must(event_new(base, fd, EV_READ | EV_PERSIST, on_readable, board));
	event_add(board->readable, NULL);
}

bool board_close(struct board *board)
{
	const struct decoder *decoder = &board->intake.decoder;
	int fd = event_get_fd(board->readable);

	/* What came before a signal is still in the terminal's buffer, which is one block. */
	if (!board->failed)
		read_some(board);
	on_quiet(fd, 0, board);
	intake_finish(&board->intake);
	store_detach(&board->intake.source);
	message("%s closed; frames taken: %" PRIu64 ", damaged or cut: %" PRIu64, board->device,
		decoder->frames, decoder->damaged);
	event_free(board->quiet);
	event_free(board->readable);
	tcsetattr(fd, TCSANOW, &board->saved);
	close(fd);
	return !board->failed;
}
