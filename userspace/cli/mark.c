// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/device.h"

static int run(int argc, char **argv)
{
	static const struct option none[] = { {} };
	struct profbuf_mark mark;
	bool marked;
	int fd;

	next_option(argc, argv, "", none);
	if (argc - optind > 1)
		usage_error("mark takes one label; put quotes around one that has spaces");
	mark = parse_label(optind < argc ? argv[optind] : "");

	fd = device_open(O_WRONLY);
	marked = device_mark(fd, &mark);
	close(fd);
	return marked ? EXIT_DONE : EXIT_FAILED;
}

const struct command mark_command = {
	.name = "mark",
	.summary = "close an interval, and give it a label",
	.help = "usage: profbuf mark [--] [LABEL]\n"
		"\n"
		"Closes the interval that began at the last mark, or with the recording. LABEL\n"
		"names what has just run, for 'profbuf extract --label' and '--split'. It is any\n"
		"text of up to 255 bytes, and intervals with one label add up.\n",
	.run = run,
};
