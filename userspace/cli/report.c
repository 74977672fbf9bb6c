// SPDX-License-Identifier: GPL-2.0
#include "cli/input.h"
#include "cli/report_json.h"
#include "lib/summary_sheet.h"

static int run(int argc, char **argv)
{
	enum {
		OPTION_JSON = OPTION_OWN
	};
	static const struct option options[] = {
		{ "json", no_argument, NULL, OPTION_JSON },
		ELF_OPTION,
		MEMORY_OPTION,
		FILTER_OPTIONS,
		STRICT_OPTION,
		{},
	};
	struct source_options sources = {};
	struct input input = {};
	struct sheet sheet = {};
	struct summary summary;
	bool json = false;
	int option;

	while ((option = next_option(argc, argv, "", options)) != -1) {
		if (option == OPTION_JSON)
			json = true;
		else
			input_option(&input, option);
	}
	input_read(&input, argc, argv);
	input_select(&input);
	summary_init(&summary, &input.selection, &sources, &input.findings);
	if (json) {
		print_json(summary_json(&summary, &input.findings));
	} else {
		sheet_add_summary(&sheet, &summary, &(struct extent){ 15, 5, 3, NULL });
		sheet_print(&sheet, stdout);
	}
	sheet_free(&sheet);
	summary_free(&summary);
	return input_finish(&input);
}

/* clang-format off */
const struct command report_command = {
	.name = "report",
	.summary = "show coverage, the hottest functions, timers and losses",
	.help = "usage: profbuf report [OPTION...] [CAPTURE...]\n"
		"\n"
		"  --json             print all the facts as JSON\n"
		ELF_HELP
		MEMORY_HELP
		FILTER_HELP
		STRICT_HELP,
	.run = run,
};
/* clang-format on */
