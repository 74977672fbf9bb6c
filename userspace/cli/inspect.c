// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf inspect: says what captures hold and whether they are whole, and what
 * instrumentation costs a firmware.
 */
#include "cli/input.h"

#define DEFAULT_BAUD 115200

static bool json, objects;
static uint64_t baud;

static const struct cli_option options[] = {
	{ "--objects", take_flag, &objects, "list each object too" },
	{ "--json", take_flag, &json, "print all the facts as JSON" },
	{ "--elf FILE", take_elf, .repeats = true,
	  .help = "say what instrumentation costs this firmware in RAM, flash and time to dump; can be repeated; standard input is then read only if named, as -" },
	{ "--baud N", take_number, &baud, "the serial line's rate for that time (default: 115200)",
	  .max = UINT32_MAX },
	{ .more = filter_options },
	{},
};

static int run(struct words captures)
{
	struct elf_files programs = input.filter.programs;
	AUTO_FREE struct firmware_costs costs = {};
	struct totals totals;

	input_need_program();
	if (baud && !programs.count)
		usage_error("--baud needs --elf");
	if (!programs.count || captures.count || input.memory.count)
		input_select(captures);
	totals_init(&totals, &input.selection);
	for_each_value(program, programs)
		*append(costs) = firmware_cost(program);
	if (json)
		json_print(inspect_json(&totals, costs, baud ?: DEFAULT_BAUD), stdout);
	else
		inspect_print(&totals, objects, costs, baud ?: DEFAULT_BAUD);
	return input_finish();
}

const struct command inspect_command = {
	.name = "inspect",
	.summary = "say what captures hold, and whether they are whole",
	.usage = "usage: profbuf inspect [OPTION...] [CAPTURE...]\n"
		 "\n"
		 "Describe the recordings, intervals, images and losses in the captures, or in\n"
		 "standard input.\n",
	.options = options,
	.max_operands = ANY_NUMBER,
	.run = run,
};
