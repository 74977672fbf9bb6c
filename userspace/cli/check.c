// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf check: compares captures or .gcda files with the .gcno files of a build.
 */
#include "cli/input.h"

static bool json;

static const struct cli_option options[] = {
	{ "--json", take_flag, &json, "print the result as JSON" },
	{ .more = input_options },
	{},
};

static int run(struct words operands)
{
	struct check check = { &input.tree, .finder.build_dirs = input.tree.build_dirs };
	const struct filter *filter = &input.filter;
	struct words files = {}, captures = {};
	int status;

	for_each_value(path, operands) {
		if (ends_with(path, ".gcda") || !folder_error(path))
			*append(files) = path;
		else
			*append(captures) = path;
	}
	if (captures.count || !files.count || input.memory.count) {
		input_select(captures);
		check_selection(&check, &input.selection);
	} else if (filter->images.count || filter->builds.count || filter->recordings.count ||
		   filter->labels.count || filter->programs.count) {
		usage_error("--image, --build, --recording, --label and --elf need a capture");
	}
	for_each_value(path, files)
		check_path(&check, path);
	check.failed |= !build_tree_matched(&input.tree);
	gcno_finder_finish(&check.finder);

	progress_clear();
	if (json)
		json_print(check_json(&check), stdout);
	else
		check_print(&check);
	status = input_finish();
	if (!check.objects.count)
		die("nothing was checked");
	return check.failed ? EXIT_FAILED : status;
}

const struct command check_command = {
	.name = "check",
	.summary = "compare captures or .gcda files with a build",
	.usage =
		"usage: profbuf check [--build-dir DIR] [OPTION...] [CAPTURE | FILE.gcda | FOLDER]...\n"
		"\n"
		"Compare counters with the compiler's .gcno files: stamps, each function's checksums\n"
		"and number of counters, and whether a run could have given these counts. Name each\n"
		"function that differs. A folder stands for the .gcda files under it. The default is\n"
		"a capture on standard input.\n",
	.options = options,
	.notes =
		"Exit status: 0 all match, 1 failed, 2 wrong usage, 3 something differs or is damaged.\n",
	.max_operands = ANY_NUMBER,
	.run = run,
};
