// SPDX-License-Identifier: GPL-2.0
/*
 * Tells what kind of place a sender's --to names, and opens it: a TCP connection to
 * a collector, a file, a pipe or a serial line.
 */
#include <fnmatch.h>
#include <netinet/tcp.h>

#include "lib/net/sender.h"

const char *destination_examine(struct destination *to)
{
	struct stat status;

	if (strchr(to->text, ':') && !strchr(to->text, '/')) {
		to->kind = TO_COLLECTOR;
		return address_parse(&to->address, to->text);
	}
	to->kind = TO_FILE;
	if (destination_is_stdout(to) ? fstat(STDOUT_FILENO, &status) : stat(to->text, &status)) {
		/* A mistyped or unplugged device must not become a file that fills the memory. */
		if (errno != ENOENT || to->speed || !fnmatch("/dev/*", to->text, FNM_PATHNAME))
			return strerror(errno);
		return NULL;
	}
	if (S_ISBLK(status.st_mode))
		return "it is a disk; give a file on it";
	if (S_ISSOCK(status.st_mode) && !destination_is_stdout(to))
		return "it is a socket; use '--to -' and a program that connects to it";
	if (to->speed && !S_ISCHR(status.st_mode))
		return "it is not a serial device; leave out --baud";
	if (!S_ISREG(status.st_mode))
		to->kind = TO_LINE;
	return NULL;
}

static int open_descriptor(const struct destination *to)
{
	int flags = O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;

	if (to->kind == TO_COLLECTOR)
		return socket(to->address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC,
			      0);
	if (destination_is_stdout(to))
		return dup(STDOUT_FILENO);
	return open(to->text, to->kind == TO_FILE ? flags | O_CREAT | O_APPEND : flags, 0666);
}

static int start_connecting(const struct address *address, int fd)
{
	const int on = 1;

	/* The target could crash while Nagle's algorithm holds an update back. */
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
	return connect(fd, &address->any, address->size) && errno != EINPROGRESS ? -errno : 0;
}

int destination_open(const struct destination *to)
{
	bool raw = to->form == PROFBUF_BINARY;
	int fd = open_descriptor(to), error = 0;

	if (fd < 0)
		return -errno;
	if (to->kind == TO_COLLECTOR)
		error = start_connecting(&to->address, fd);
	else if (to->speed || (raw && !destination_is_stdout(to) && isatty(fd)))
		error = serial_configure(fd, raw, to->speed);
	if (error)
		close(fd);
	return error ?: fd;
}
