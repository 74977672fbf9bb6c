// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf export: writes a profile in the format of another tool.
 */
#include "cli/input.h"

static const struct format {
	const char *name;
	void (*write)(const struct profile *profile, const struct locator *locator, FILE *out);
	bool binary;
	bool has_coverage, only_lines, by_test;
} formats[] = {
	{ "lcov", lcov_write, .has_coverage = true, .only_lines = true, .by_test = true },
	{ "cobertura", cobertura_write, .has_coverage = true, .only_lines = true },
	{ "pprof", pprof_write, .binary = true },
	{ "callgrind", callgrind_write },
	{ "json", export_json_write, .has_coverage = true },
};

static const char *format_name, *path = "-";

static const struct cli_option options[] = {
	{ "--format FORMAT", take_text, &format_name,
	  "lcov or cobertura, for coverage in CI services and editors; pprof, for pprof and the servers that take its files; callgrind, for KCachegrind and callgrind_annotate; or json, for what 'profbuf report --json' prints, with every address and count" },
	{ "-o, --output FILE", take_text, &path, "where to write (default: standard output)" },
	{ "--elf FILE", take_elf, .repeats = true,
	  .help = "add files, lines and inlined functions from a firmware's or program's ELF file, or a module's .ko; repeat it for each" },
	{ .more = filter_options },
	{ .more = actor_options },
	{ .help = "\nFor coverage:" },
	{ .more = source_options },
	{ .more = tree_options },
	{},
};

static bool has_coverage_options(void)
{
	const struct source_choice *choice = &input.sources;

	return input.tree.build_dirs.count || input.tree.remaps.count || choice->include.count ||
	       choice->exclude.count || choice->all || choice->root || choice->saved.count;
}

static const struct format *choose_format(void)
{
	const struct format *format = formats;

	if (!format_name)
		usage_error("export needs --format lcov, cobertura, pprof, callgrind or json");
	while (!streq(format->name, format_name))
		if (++format == formats + ARRAY_SIZE(formats))
			usage_error(
				"--format takes lcov, cobertura, pprof, callgrind or json, not '%s'",
				format_name);
	if (format->binary && streq(path, "-") && isatty(STDOUT_FILENO))
		usage_error("%s's format is not for a terminal; name a file with -o", format->name);
	if (!format->has_coverage && has_coverage_options())
		usage_error(
			"--build-dir, --remap and the options that choose sources are for coverage, which %s does not hold",
			format->name);
	return format;
}

/* False comes with a diagnostic. */
static bool has_figures(const struct format *format, const struct profile *profile)
{
	const struct hits *hits = &profile->sources.hits;

	if (format->only_lines && hits->total[POINT_COUNTER])
		diag_error("the objects whose .gcno is missing or stale are left out");
	if (format->only_lines ? hits->total[POINT_LINE] : !profile_is_empty(profile))
		return true;
	if (format->has_coverage)
		diag_error(
			"there is nothing to export; 'profbuf inspect' lists what the capture holds");
	else
		diag_error(
			"there are no calls, samples or timers to export; record some with 'profbuf start --calls --samples'");
	return false;
}

static int run(struct words captures)
{
	const struct format *format = choose_format();
	struct buffer bytes = {};
	struct profile profile;
	struct locator locator;
	int status;
	FILE *out;

	input.sources.by_test = format->by_test;
	input_profile(&profile, captures, format->has_coverage);
	input_require(source_choice_matched(&input.sources) && has_figures(format, &profile));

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
	.summary = "convert for lcov, a CI service, pprof, KCachegrind or a script",
	.usage = "usage: profbuf export --format FORMAT [-o FILE] [OPTION...] [CAPTURE...]\n"
		 "\n"
		 "Write the figures of the captures, or of standard input, for another tool.\n",
	.options = options,
	.max_operands = ANY_NUMBER,
	.run = run,
};
