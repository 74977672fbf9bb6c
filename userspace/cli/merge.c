// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/input.h"
#include "lib/files.h"

static void judge_seals(struct capture *capture, struct findings *findings)
{
	capture_sort(capture);
	for (size_t start = 0, size; start < capture->count; start += size) {
		struct group *groups;
		size_t count;

		size = capture_recording_size(capture, start);
		groups_judge(capture->slots + start, size, &groups, &count, findings);
		free(groups);
	}
}

/* A file is replaced whole, so it may be an input too. A pipe or a device is written to. */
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

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "text", no_argument, NULL, 't' },
		STRICT_OPTION,
		{},
	};
	enum profbuf_form form = PROFBUF_BINARY;
	struct buffer stream = {};
	struct input input = {};
	const char *path = "-";
	int option, status, error;

	while ((option = next_option(argc, argv, "o:", options)) != -1) {
		if (option == 'o')
			path = optarg;
		else if (option == 't')
			form = PROFBUF_TEXT;
		else
			input_option(&input, option);
	}
	if (form == PROFBUF_BINARY && !strcmp(path, "-") && isatty(STDOUT_FILENO))
		usage_error("a binary capture is not for a terminal; give -o FILE or --text");

	input_read(&input, argc, argv);
	judge_seals(&input.capture, &input.findings);
	capture_write(&input.capture, &stream, form);
	status = input_finish(&input);
	error = write_to(path, &stream);
	buffer_free(&stream);
	if (error)
		die("cannot write %s: %s", strcmp(path, "-") != 0 ? path : "to standard output",
		    strerror(-error));
	return status;
}

/* clang-format off */
const struct command merge_command = {
	.name = "merge",
	.summary = "combine captures into one",
	.help = "usage: profbuf merge [-o FILE] [--text] [--strict] [CAPTURE...]\n"
		"\n"
		"Write one capture that means the same as all those given, or as standard input.\n"
		"It keeps every recording and build, and drops superseded records and console text.\n"
		"\n"
		"  -o, --output FILE  where to write (default: standard output); may be an input\n"
		"  --text             write the text form\n"
		STRICT_HELP,
	.run = run,
};
/* clang-format on */
