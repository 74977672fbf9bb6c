// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf reset: has profbuf.ko discard its counts and begin a new recording.
 */
#include "cli/cli.h"
#include "lib/target/target.h"

static int run(struct words operands)
{
	device_command(device_open(O_WRONLY), PROFBUF_IOC_RESET, "reset");
	return EXIT_DONE;
}

const struct command reset_command = {
	.name = "reset",
	.summary = "discard all counts and begin a new recording",
	.usage = "usage: profbuf reset\n"
		 "\n"
		 "Discards all coverage counts, calls and samples, and begins a new recording.\n"
		 "What is being recorded stays on. To keep the old counts, first save them:\n"
		 "\n"
		 "  cat " PROFBUF_DEVICE " >before.pbuf\n",
	.run = run,
};
