// SPDX-License-Identifier: GPL-2.0
/*
 * Runs the collector on one serial line, which a console may share. It stores the line's
 * frames, and copies the rest to standard output.
 */
#include "lib/net/collector.h"

/* Milliseconds: longer than a USB adapter holds bytes back, and too short for a person to mind */
#define QUIET_TIME 200

static struct collector_input line;
static struct event *readable, *quiet;
static bool failed;

static void stop(const char *problem)
{
	if (problem) {
		message("%s: %s", line.name, problem);
		failed = true;
	}
	event_base_loopbreak(main_loop);
}

static void on_stored(void *context, const char *problem)
{
	if (problem)
		stop(problem);
	else
		event_add(readable, NULL);
}

/* Returns whether there may be more to read. */
static bool read_block(int fd)
{
	const char *problem = NULL;
	uint8_t block[4096];
	ssize_t size = read(fd, block, sizeof(block));

	if (size < 0 && errno == EAGAIN)
		return false;
	if (size <= 0) {
		stop(size && errno != EIO ? strerror(errno) : NULL);
		return false;
	}
	for (ssize_t i = 0; i < size && !problem; i++) {
		uint64_t damaged = line.decoder.damaged;

		problem = input_feed(&line, block + i, 1);
		console_put(block[i], line.decoder.damaged > damaged);
	}
	/* An error here must not cost the capture, so it is left for main() to report. */
	fflush(stdout);
	if (problem)
		stop(problem);
	return !problem;
}

static void on_readable(evutil_socket_t fd, short what, void *context)
{
	if (!read_block(fd))
		return;
	timer_set(quiet, QUIET_TIME);
	if (store_is_full(line.store))
		event_del(readable);
}

static void on_quiet(evutil_socket_t fd, short what, void *context)
{
	console_pause();
	fflush(stdout);
}

static int open_line(const char *device, speed_t speed, struct termios *saved)
{
	int fd = open(device, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

	if (fd < 0)
		die("cannot open %s: %s", device, strerror(errno));
	if (tcgetattr(fd, saved))
		die("%s is not a serial device; 'profbuf extract' reads a file or a pipe", device);
	/* Two readers would each get some of the bytes. Terminal programs take this lock too. */
	if (flock(fd, LOCK_EX | LOCK_NB))
		die("%s is in use; close the program that has it open", device);
	if (serial_configure(fd, true, speed))
		die("cannot set up %s: %s", device, strerror(errno));
	return fd;
}

bool collect_from_serial(const struct collector_settings *settings)
{
	struct termios saved;
	int fd;

	loop_init(0, loop_stop, NULL);
	loop_watch(SIGHUP, EV_SIGNAL, loop_stop, NULL);
	stores_open(settings);
	fd = open_line(settings->device, settings->speed, &saved);
	line = (struct collector_input){ .name = settings->device, .notify = on_stored };
	store_attach(&line, settings->name);
	quiet = timer_new(on_quiet, NULL);
	readable = loop_watch(fd, EV_READ, on_readable, NULL);
	message("reading %s into %s/%s.pbuf", line.name, settings->folder, settings->name);

	event_base_dispatch(main_loop);

	/* What came before a signal is still in the terminal's buffer, which is one block. */
	if (!failed)
		read_block(fd);
	on_quiet(fd, 0, NULL);
	input_end(&line);
	store_detach(&line);
	input_summarize(&line, "closed");
	event_del(readable);
	tcsetattr(fd, TCSANOW, &saved);
	close(fd);
	return stores_sync() && !failed;
}
