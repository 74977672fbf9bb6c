// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf run: runs a command between two marks, so that it has an interval of its own.
 */
#include "cli/cli.h"
#include "lib/target/target.h"

static const char *label;

static const struct cli_option options[] = {
	{ "-l, --label LABEL", take_text, &label,
	  "up to 255 bytes (default: COMMAND's file name)" },
	{},
};

static int run(struct words command)
{
	int fd, status;

	if (!command.count)
		usage_error("a command is needed");
	label = label ?: path_base_name(command.items[0]);
	check_label(label);

	fd = device_open(O_WRONLY);
	if (!device_mark(fd, ""))
		return EXIT_FAILED;
	status = child_run(command);
	return device_mark(fd, label) || status ? child_pass_on(status) : EXIT_FAILED;
}

const struct command run_command = {
	.name = "run",
	.summary = "run a command in an interval of its own",
	.usage = "usage: profbuf run [--label LABEL] [--] COMMAND [ARG...]\n"
		 "\n"
		 "Marks, runs COMMAND, and marks again with LABEL, however COMMAND ends. The\n"
		 "interval holds all that the target did meanwhile, on every CPU.\n",
	.options = options,
	.notes =
		"Signals are passed to COMMAND, and its status or fatal signal is passed back.\n"
		"The status is 127 if it is not found, 126 if it cannot run, and 1 if a mark fails.\n",
	.runs_command = true,
	.run = run,
};
