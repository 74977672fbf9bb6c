// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf snapshot: takes one snapshot through netlink, and writes it in either form.
 */
#include "cli/cli.h"
#include "lib/target/target.h"

static const char *path = "-";
static bool text;

static const struct cli_option options[] = {
	{ "-o, --output FILE", take_text, &path, "where to write (default: standard output)" },
	{ "--text", take_flag, &text,
	  "write short lines that can share a console with other output; host commands read them from the console's log" },
	{},
};

static void add_record(void *stream, const struct record *record)
{
	frame_write(stream, record, text ? PROFBUF_TEXT : PROFBUF_BINARY);
}

static int run(struct words operands)
{
	struct buffer stream = {};
	const struct snapshot_request request = { .deliver = add_record, .context = &stream };
	int error;

	if (operands.count)
		usage_error("snapshot takes no operand; name a file with -o");
	if (!text)
		refuse_terminal(path);
	error = netlink_snapshot_once(&request);
	if (error)
		die("cannot take a snapshot: %s", netlink_problem(error));
	save_output(path, &stream);
	return EXIT_DONE;
}

const struct command snapshot_command = {
	.name = "snapshot",
	.summary = "write one capture, binary or as text",
	.usage = "usage: profbuf snapshot [--text] [-o FILE]\n"
		 "\n"
		 "Takes one snapshot through netlink, the same as a read of /dev/profbuf gives.\n",
	.options = options,
	.max_operands = ANY_NUMBER,
	.run = run,
};
