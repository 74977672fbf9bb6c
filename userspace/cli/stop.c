// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf stop: has profbuf.ko stop all that was started.
 */
#include "cli/cli.h"
#include "lib/target/target.h"

static int run(struct words operands)
{
	device_command(device_open(O_WRONLY), PROFBUF_IOC_STOP, "stop");
	return EXIT_DONE;
}

const struct command stop_command = {
	.name = "stop",
	.summary = "stop all that start began",
	.usage = "usage: profbuf stop\n"
		 "\n"
		 "Stops all that was started, and keeps what it recorded. Coverage is\n"
		 "compiled in, so it goes on counting.\n",
	.run = run,
};
