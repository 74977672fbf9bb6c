// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf annotate: shows a source file or a function in the terminal, with the counts, branches
 * and samples of each line.
 */
#include "cli/input.h"
#include "lib/analysis/listing.h"

static bool outcomes;

static const struct cli_option options[] = {
	{ "-b, --branches", take_flag, &outcomes,
	  "list each branch, and each condition that is not covered, below its line" },
	{ .help = "\nWhich sources count:" },
	{ .more = source_options },
	{ .help = "\nWhat to read:" },
	{ .more = input_options },
	{},
};

static bool wants_colour(void)
{
	return isatty(STDOUT_FILENO) && !*(getenv("NO_COLOR") ?: "") &&
	       !streq(getenv("TERM") ?: "dumb", "dumb");
}

static int run(struct words operands)
{
	struct listings listings;
	struct profile profile;
	struct locator locator = {};

	if (!operands.count)
		usage_error("annotate needs a source file or a function");
	input_profile(&profile, (struct words){ operands.items + 1, operands.count - 1 }, true);
	if (profile.sum.samples)
		locator_init(&locator, &profile);
	listings_init(&listings, operands.items[0], &profile, &locator, &input.sources);
	input_require(source_choice_matched(&input.sources) && listings.list.count);
	listings_print(&listings, outcomes, wants_colour(), stdout);
	listings_free(&listings);
	return input_finish();
}

const struct command annotate_command = {
	.name = "annotate",
	.summary = "show source lines with their counts, branches and samples",
	.usage =
		"usage: profbuf annotate [OPTION...] FILE|FUNCTION [CAPTURE...]\n"
		"\n"
		"Show a source file or a function, with the figures of each line. '#####' marks\n"
		"a line that never ran, and '!' a missed branch or condition. Samples need --elf.\n"
		"FILE and FUNCTION may be patterns. The default capture is standard input.\n",
	.options = options,
	.notes = EXIT_STATUS_NOTE,
	.max_operands = ANY_NUMBER,
	.run = run,
};
