// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "cli/cli.h"
#include "lib/base/seconds.h"
#include "lib/send/netlink.h"
#include "lib/top/dashboard.h"

/* The pause starts after a reading, so a slow one cannot keep the keys waiting for ever. */
static void watch(struct dashboard *dashboard, double period)
{
	double due = dashboard->now->time + period;

	for (;;) {
		int event;

		dashboard_draw(dashboard);
		event = screen_wait(dashboard->paused ? seconds_now() + period : due);
		if (event == 'q' || event == EVENT_END)
			return;
		dashboard_handle(dashboard, event);
		if (!dashboard->paused && seconds_now() >= due) {
			dashboard_update(dashboard);
			due = seconds_now() + period;
		}
	}
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "interval", required_argument, NULL, 'i' },
		{ "totals", no_argument, NULL, 't' },
		{},
	};
	struct dashboard dashboard = {};
	double period = 1;
	int option;

	while ((option = next_option(argc, argv, "", options)) != -1) {
		if (option == 'i')
			period = parse_time("--interval", optarg) / 1e3;
		else
			dashboard.totals = true;
	}
	if (optind < argc)
		usage_error("top takes no operand; 'profbuf start' chooses what is recorded");
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
		message("top needs a terminal for its input and output; over ssh, use 'ssh -t'");
		die("for a file or a pipe, use 'profbuf snapshot | profbuf report'");
	}
	dashboard_update(&dashboard);
	if (dashboard.error)
		die("cannot take a snapshot: %s", netlink_problem(dashboard.error));

	screen_open();
	watch(&dashboard, period);
	dashboard_free(&dashboard);
	return EXIT_DONE;
}

const struct command top_command = {
	.name = "top",
	.summary = "watch functions, scopes and counters live",
	.help = "usage: profbuf top [--interval T] [--totals]\n"
		"\n"
		"Shows what profbuf.ko is recording, without stopping the machine: functions with\n"
		"their callers and callees, scopes, counters hit in each image, and losses.\n"
		"\n"
		"  --interval T  time between readings, such as 500ms or 5s (default: 1s)\n"
		"  --totals      start with the recording's totals, in place of rates\n"
		"\n"
		"Keys:\n"
		"  Tab, 1 to 4                      choose the view\n"
		"  s, Left, Right                   sort by another column\n"
		"  Up, Down, PgUp, PgDn, Home, End  select a row; also k, j, g and G\n"
		"  t                                switch between rates and totals\n"
		"  p, Space                         pause or resume\n"
		"  Ctrl-L                           draw the screen again\n"
		"  q, Ctrl-C                        quit\n",
	.run = run,
};
