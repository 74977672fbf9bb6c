// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <unistd.h>

#include "cli/child.h"
#include "cli/cli.h"
#include "cli/device.h"
#include "lib/base/paths.h"

static int run(int argc, char **argv)
{
	static const struct option options[] = { { "label", required_argument, NULL, 'l' }, {} };
	const char *label = NULL;
	struct profbuf_mark mark;
	int fd, status;
	bool marked;

	while (next_option(argc, argv, "+l:", options) != -1)
		label = optarg;
	if (optind == argc)
		usage_error("a command is needed");
	mark = parse_label(label ? label : path_base_name(argv[optind]));

	fd = device_open(O_WRONLY);
	if (!device_mark(fd, &(struct profbuf_mark){}))
		return EXIT_FAILED;
	status = child_run(argv + optind);
	marked = device_mark(fd, &mark);
	close(fd);

	return status || marked ? child_pass_on(status) : EXIT_FAILED;
}

const struct command run_command = {
	.name = "run",
	.summary = "run a command in an interval of its own",
	.help = "usage: profbuf run [--label LABEL] [--] COMMAND [ARG...]\n"
		"\n"
		"Marks, runs COMMAND, and marks again with LABEL, however COMMAND ends. The\n"
		"interval holds all that the target did meanwhile, on every CPU.\n"
		"\n"
		"  -l, --label LABEL  up to 255 bytes (default: COMMAND's file name)\n"
		"\n"
		"Signals are passed to COMMAND, and its status or fatal signal is passed back.\n"
		"The status is 127 if it is not found, 126 if it cannot run, and 1 if a mark fails.\n",
	.run = run,
};
