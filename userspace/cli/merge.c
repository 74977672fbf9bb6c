// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cli/input.h"
#include "cli/save.h"

static void judge_seals(struct capture *capture, struct findings *findings)
{
	capture_sort(capture);
	for (size_t start = 0, size; start < capture->count; start += size) {
		struct group *groups;
		size_t count;

		size = capture_recording_size(capture, start);
		groups_judge(capture->slots + start, size, true, &groups, &count, findings);
		free(groups);
	}
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "text", no_argument, NULL, 't' },
		ELF_OPTION,
		MEMORY_OPTION,
		STRICT_OPTION,
		{},
	};
	enum profbuf_form form = PROFBUF_BINARY;
	struct buffer stream = {};
	struct input input = { .may_be_output = true };
	const char *path = "-";
	int option, status;

	while ((option = next_option(argc, argv, "o:", options)) != -1) {
		if (option == 'o')
			path = optarg;
		else if (option == 't')
			form = PROFBUF_TEXT;
		else
			input_option(&input, option);
	}
	if ((input.filter.elf || input.filter.module_count) && !input.memory.count)
		usage_error("--elf is only for --memory here: merge keeps every build");
	check_output(path, form);

	input.keeps_records = true;
	input_read(&input, argc, argv);
	judge_seals(&input.capture, &input.findings);
	capture_write(&input.capture, &stream, form);
	status = input_finish(&input);
	write_output(path, &stream);
	buffer_free(&stream);
	return status;
}

/* clang-format off */
const struct command merge_command = {
	.name = "merge",
	.summary = "combine captures into one",
	.help = "usage: profbuf merge [-o FILE] [OPTION...] [CAPTURE...]\n"
		"\n"
		"Write one capture that means the same as all those given, or as standard input.\n"
		"It keeps every recording and build, and drops superseded records and console text.\n"
		"\n"
		"  -o, --output FILE  where to write (default: standard output); may be an input\n"
		"  --text             write the text form\n"
		"  --elf FILE         the firmware's ELF file, for --memory\n"
		MEMORY_HELP
		STRICT_HELP,
	.repeatable = INPUT_REPEATABLE,
	.run = run,
};
/* clang-format on */
