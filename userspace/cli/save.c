// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/save.h"
#include "lib/base/files.h"

void check_output(const char *path, enum profbuf_form form)
{
	if (form == PROFBUF_BINARY && !strcmp(path, "-") && isatty(STDOUT_FILENO))
		usage_error("a binary capture is not for a terminal; name a file, or give --text");
}

/* A file is replaced whole. A pipe or a device is written to. */
static int write_to(const char *path, const struct buffer *stream)
{
	struct stat status;
	char *real;
	int error, fd;

	if (!strcmp(path, "-"))
		return write_all(STDOUT_FILENO, stream->data, stream->size);
	if (stat(path, &status) || S_ISREG(status.st_mode)) {
		real = realpath(path, NULL);
		error = replace_file(real ? real : path, stream->data, stream->size);
		free(real);
		return error;
	}
	fd = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	error = write_all(fd, stream->data, stream->size);
	close(fd);
	return error;
}

void write_output(const char *path, const struct buffer *stream)
{
	int error = write_to(path, stream);

	if (error)
		die("cannot write %s: %s", strcmp(path, "-") != 0 ? path : "to standard output",
		    write_problem(error));
}
