// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf keygen: writes the pre-shared key with which senders and a collector use TLS.
 */
#include "cli/cli.h"
#include "lib/net/net.h"

static const char *path;

static const struct cli_option options[] = {
	{ "-o, --output FILE", take_text, &path, "another way to give FILE" },
	{},
};

static int run(struct words operands)
{
	if (path && operands.count)
		usage_error("keygen writes one file");
	path = path ?: operands.items[0] ?: "profbuf.key";
	tls_make_key(path);
	message("wrote %s; give it to 'collect' and to 'stream' with --key", path);
	return EXIT_DONE;
}

const struct command keygen_command = {
	.name = "keygen",
	.summary = "make a key for stream and collect",
	.usage = "usage: profbuf keygen [[-o] FILE]\n"
		 "\n"
		 "Write a new random key to FILE (default: profbuf.key), which must not exist.\n"
		 "Only its owner can read it. A collector and its senders all use this one file.\n",
	.options = options,
	.max_operands = 1,
	.run = run,
};
