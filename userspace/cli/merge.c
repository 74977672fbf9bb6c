// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf merge: combines captures into one that means the same.
 */
#include "cli/input.h"

static const char *path = "-";
static bool text, missing;

static const struct cli_option options[] = {
	{ "-o, --output FILE", take_text, &path,
	  "where to write (default: standard output); may be an input" },
	{ "--text", take_flag, &text, "write the text form" },
	{ "--elf FILE", take_elf, .help = "the firmware's ELF file, for --memory",
	  .repeats = true },
	{ "--missing", take_flag, &missing,
	  "with --elf, only print the address and size of each range that --memory should add next; ask again until there are none" },
	{ .more = memory_options },
	{},
};

static int print_missing(struct words captures)
{
	AUTO_FREE struct ranges ranges = {};

	input_need_program();
	if (input.filter.programs.count != 1 || captures.count || text || !streq(path, "-"))
		usage_error("--missing takes one --elf and any --memory, and nothing else");
	input_require(ram_dumps_missing(input.memory, input.filter.programs.items[0], &ranges));
	for_each(range, ranges)
		printf("0x%" PRIx64 " %" PRIu64 "\n", range->address, range->size);
	return input_finish();
}

static int run(struct words captures)
{
	struct buffer stream = {};
	int status;

	if (missing)
		return print_missing(captures);
	if ((input.filter.programs.count || input.filter.modules.count) && !input.memory.count)
		usage_error("--elf is only for --memory here: merge keeps every build");
	if (!text)
		refuse_terminal(path);

	input.merging = true;
	input_read(captures);
	capture_judge(&input.capture);
	capture_write(&input.capture, &stream, text ? PROFBUF_TEXT : PROFBUF_BINARY);
	status = input_finish();
	save_output(path, &stream);
	return status;
}

const struct command merge_command = {
	.name = "merge",
	.summary = "combine captures into one",
	.usage =
		"usage: profbuf merge [-o FILE] [OPTION...] [CAPTURE...]\n"
		"\n"
		"Write one capture that means the same as all those given, or as standard input.\n"
		"It keeps every recording and build, and drops superseded records and console text.\n",
	.options = options,
	.max_operands = ANY_NUMBER,
	.run = run,
};
