// SPDX-License-Identifier: GPL-2.0
#include "cli/cli.h"
#include "lib/send/tls.h"

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{},
	};
	const char *path = NULL;

	while (next_option(argc, argv, "o:", options) != -1)
		path = optarg;
	if (!path)
		path = optind < argc ? argv[optind++] : "profbuf.key";
	if (optind < argc)
		usage_error("keygen writes one file");
	tls_make_key(path);
	message("wrote %s; give it to 'collect' and to 'stream' with --key", path);
	return EXIT_DONE;
}

const struct command keygen_command = {
	.name = "keygen",
	.summary = "make a key for stream and collect",
	.help = "usage: profbuf keygen [[-o] FILE]\n"
		"\n"
		"Write a new random key to FILE (default: profbuf.key), which must not exist.\n"
		"Only its owner can read it. A collector and its senders all use this one file.\n",
	.run = run,
};
