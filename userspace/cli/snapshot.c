// SPDX-License-Identifier: GPL-2.0

#include "cli/cli.h"
#include "cli/save.h"
#include "lib/send/netlink.h"

struct output {
	struct buffer stream;
	enum profbuf_form form;
};

static void add_record(void *context, const struct record *record)
{
	struct output *output = context;

	frame_write(&output->stream, record, output->form);
}

static void take_snapshot(struct output *output)
{
	const struct snapshot_request request = { .deliver = add_record, .context = output };
	struct netlink netlink = {};
	int error = netlink_open(&netlink);

	if (!error)
		error = netlink_snapshot(&netlink, &request);
	if (error)
		die("cannot take a snapshot: %s", netlink_problem(error));
	netlink_close(&netlink);
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "text", no_argument, NULL, 't' },
		{},
	};
	struct output output = { .form = PROFBUF_BINARY };
	const char *path = "-";
	int option;

	while ((option = next_option(argc, argv, "o:", options)) != -1) {
		if (option == 'o')
			path = optarg;
		else
			output.form = PROFBUF_TEXT;
	}
	if (optind < argc)
		usage_error("snapshot takes no operand; name a file with -o");
	check_output(path, output.form);

	take_snapshot(&output);
	write_output(path, &output.stream);
	buffer_free(&output.stream);
	return EXIT_DONE;
}

const struct command snapshot_command = {
	.name = "snapshot",
	.summary = "write one capture, binary or as text",
	.help = "usage: profbuf snapshot [--text] [-o FILE]\n"
		"\n"
		"Takes one snapshot through netlink, the same as a read of /dev/profbuf gives.\n"
		"\n"
		"  -o, --output FILE  where to write (default: standard output)\n"
		"  --text             write short lines that can share a console with other\n"
		"                     output; host commands read them from the console's log\n",
	.run = run,
};
