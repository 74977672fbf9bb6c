// SPDX-License-Identifier: GPL-2.0
#include "cli/cli.h"
#include "cli/device.h"

static int run(int argc, char **argv)
{
	return device_command(argc, argv, PROFBUF_IOC_STOP);
}

const struct command stop_command = {
	.name = "stop",
	.summary = "stop recording calls and samples",
	.help = "usage: profbuf stop\n"
		"\n"
		"Stops all calls and samples, and keeps what they recorded. Coverage is\n"
		"compiled in, so it goes on counting.\n",
	.run = run,
};
