// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/send/destination.h"

#define SPEED(baud) baud, B##baud

speed_t serial_speed(unsigned long baud)
{
	static const struct {
		unsigned long baud;
		speed_t speed;
	} speeds[] = {
		{ SPEED(1200) },    { SPEED(2400) },	{ SPEED(4800) },    { SPEED(9600) },
		{ SPEED(19200) },   { SPEED(38400) },	{ SPEED(57600) },   { SPEED(115200) },
		{ SPEED(230400) },  { SPEED(460800) },	{ SPEED(500000) },  { SPEED(576000) },
		{ SPEED(921600) },  { SPEED(1000000) }, { SPEED(1152000) }, { SPEED(1500000) },
		{ SPEED(2000000) }, { SPEED(3000000) }, { SPEED(4000000) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(speeds); i++) {
		if (speeds[i].baud == baud)
			return speeds[i].speed;
	}
	return B0;
}

bool destination_is_stdout(const struct destination *destination)
{
	return !strcmp(destination->text, "-");
}

const char *destination_examine(struct destination *destination)
{
	const char *text = destination->text;
	struct stat status;

	if (strchr(text, ':') && !strchr(text, '/')) {
		destination->kind = TO_COLLECTOR;
		return address_parse(&destination->address, text);
	}
	destination->kind = TO_FILE;
	if (destination_is_stdout(destination) ? fstat(STDOUT_FILENO, &status) :
						 stat(text, &status)) {
		/* A mistyped or unplugged device must not become a file that fills the memory. */
		if (errno != ENOENT || destination->speed || !fnmatch("/dev/*", text, FNM_PATHNAME))
			return strerror(errno);
		return NULL;
	}
	if (S_ISBLK(status.st_mode))
		return "it is a disk; give a file on it";
	if (S_ISSOCK(status.st_mode) && !destination_is_stdout(destination))
		return "it is a socket; use '--to -' and a program that connects to it";
	if (destination->speed && !S_ISCHR(status.st_mode))
		return "it is not a serial device; leave out --baud";
	if (!S_ISREG(status.st_mode))
		destination->kind = TO_LINE;
	return NULL;
}

static int set_up_line(const struct destination *destination, int fd)
{
	struct termios modes;

	if (tcgetattr(fd, &modes))
		return destination->speed ? -errno : 0;
	if (destination->raw)
		cfmakeraw(&modes);
	if (destination->speed)
		cfsetspeed(&modes, destination->speed);
	modes.c_cflag |= CLOCAL;
	return tcsetattr(fd, TCSANOW, &modes) ? -errno : 0;
}

int destination_open(const struct destination *destination)
{
	int flags = O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
	int fd, error = 0;

	if (destination->kind == TO_FILE)
		flags |= O_CREAT | O_APPEND;
	if (destination_is_stdout(destination))
		fd = dup(STDOUT_FILENO);
	else
		fd = open(destination->text, flags, 0666);
	if (fd < 0)
		return -errno;
	if (destination->speed || (destination->raw && !destination_is_stdout(destination)))
		error = set_up_line(destination, fd);
	if (error)
		close(fd);
	return error ?: fd;
}
