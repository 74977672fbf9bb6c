// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf status: shows what profbuf.ko is recording, as text or as JSON.
 */
#include "cli/cli.h"
#include "lib/target/target.h"

static bool json;

static const struct cli_option options[] = {
	{ "--json", take_flag, &json, "print the same facts as JSON" },
	{},
};

static int run(struct words operands)
{
	struct module_status status = device_status(device_open(O_RDONLY));

	if (json)
		json_print(status_json(&status), stdout);
	else
		status_print(&status);
	return EXIT_DONE;
}

const struct command status_command = {
	.name = "status",
	.summary = "show what is being recorded",
	.usage =
		"usage: profbuf status [--json]\n"
		"\n"
		"Shows the recording, what this kernel allows, the intervals and what was dropped.\n"
		"Then a line for each build of each image, each awaited module and each glob.\n",
	.options = options,
	.run = run,
};
