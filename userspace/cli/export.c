// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf export: writes a profile in the format of another tool.
 */
#include "cli/input.h"

static const struct format {
	const char *name;
	void (*write)(const struct profile *profile, const struct locator *locator, FILE *out);
	bool binary;
	bool has_coverage;
} formats[] = {
	{ "pprof", pprof_write, .binary = true },
	{ "callgrind", callgrind_write },
	{ "json", export_json_write, .has_coverage = true },
};

static const char *format_name, *path = "-";

static const struct cli_option options[] = {
	{ "--format FORMAT", take_text, &format_name,
	  "pprof, for pprof and the servers that take its files; callgrind, for KCachegrind and callgrind_annotate; or json, for what 'profbuf report --json' prints and every address" },
	{ "-o, --output FILE", take_text, &path, "where to write (default: standard output)" },
	{ "--elf FILE", take_elf, .repeats = true,
	  .help = "add files, lines and inlined functions from a firmware's or program's ELF file, or a module's .ko; repeat it for each module" },
	{ .more = filter_options },
	{ .help = "\nFor json, which also holds coverage:" },
	{ .more = tree_options },
	{},
};

static const struct format *choose_format(void)
{
	const struct format *format = formats;

	if (!format_name)
		usage_error("export needs --format pprof, callgrind or json");
	while (!streq(format->name, format_name))
		if (++format == formats + ARRAY_SIZE(formats))
			usage_error("--format takes pprof, callgrind or json, not '%s'",
				    format_name);
	if (format->binary && streq(path, "-") && isatty(STDOUT_FILENO))
		usage_error("%s's format is not for a terminal; name a file with -o", format->name);
	if (!format->has_coverage && (input.tree.build_dirs.count || input.tree.remaps.count))
		usage_error("--build-dir and --remap are for coverage, which only json holds");
	return format;
}

static int run(struct words captures)
{
	const struct format *format = choose_format();
	struct buffer bytes = {};
	struct profile profile;
	struct locator locator;
	int status;
	FILE *out;

	input_select(captures);
	profile_init(&profile, &input.selection, format->has_coverage ? &input.tree : NULL,
		     (struct words){});
	if (profile_is_empty(&profile) && format->has_coverage)
		diag_error(
			"there is nothing to export; 'profbuf inspect' lists what the capture holds");
	else if (profile_is_empty(&profile))
		diag_error(
			"there are no calls, samples or timers to export; record some with 'profbuf start --calls --samples'");
	input_require(!profile_is_empty(&profile) && build_tree_matched(&input.tree));

	locator_init(&locator, &profile);
	out = buffer_open(&bytes);
	format->write(&profile, &locator, out);
	buffer_close(out);
	status = input_finish();
	save_output(path, &bytes);
	return status;
}

const struct command export_command = {
	.name = "export",
	.summary = "convert calls, samples and timers for pprof, KCachegrind or a script",
	.usage = "usage: profbuf export --format FORMAT [-o FILE] [OPTION...] [CAPTURE...]\n"
		 "\n"
		 "Write the figures of the captures, or of standard input, for another tool.\n",
	.options = options,
	.max_operands = ANY_NUMBER,
	.run = run,
};
