// SPDX-License-Identifier: GPL-2.0
#include "cli/cli.h"
#include "cli/device.h"

static int run(int argc, char **argv)
{
	return device_command(argc, argv, PROFBUF_IOC_RESET);
}

const struct command reset_command = {
	.name = "reset",
	.summary = "discard all counts and begin a new recording",
	.help = "usage: profbuf reset\n"
		"\n"
		"Discards all coverage counts, calls and samples, and begins a new recording.\n"
		"What is being recorded stays on. To keep the old counts, first save them:\n"
		"\n"
		"  cat " PROFBUF_DEVICE " >before.pbuf\n",
	.run = run,
};
