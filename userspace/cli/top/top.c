// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf top: shows in a terminal what profbuf.ko is recording, as it changes.
 */
#include "cli/top/top.h"

static unsigned int period = 1000;
static bool totals;

static const struct cli_option options[] = {
	{ "--interval T", take_time, &period,
	  "time between readings, such as 500ms or 5s (default: 1s)" },
	{ "--totals", take_flag, &totals, "start with the recording's totals, in place of rates" },
	{},
};

static int run(struct words operands)
{
	if (operands.count)
		usage_error("top takes no operand; 'profbuf start' chooses what is recorded");
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
		message("top needs a terminal for its input and output; over ssh, use 'ssh -t'");
		die("for a file or a pipe, use 'profbuf snapshot | profbuf report'");
	}
	dashboard_run(period / 1e3, totals);
	return EXIT_DONE;
}

const struct command top_command = {
	.name = "top",
	.summary = "watch functions, scopes and counters live",
	.usage = "usage: profbuf top [--interval T] [--totals]\n"
		 "\n"
		 "Shows what profbuf.ko is recording: functions with their callers and callees,\n"
		 "scopes, counters hit in each image, losses, and the paths that take longest.\n",
	.options = options,
	.notes = "Keys:\n"
		 "  Tab, 1 to 5                      choose the view\n"
		 "  s, Left, Right                   sort by another column\n"
		 "  Up, Down, PgUp, PgDn, Home, End  select a row; also k, j, g and G\n"
		 "  t                                switch between rates and totals\n"
		 "  p, Space                         pause or resume\n"
		 "  Ctrl-L                           draw the screen again\n"
		 "  q, Ctrl-C                        quit\n",
	.max_operands = ANY_NUMBER,
	.run = run,
};
