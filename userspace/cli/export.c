// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf export: writes a profile in the format of another tool.
 */
#include <sys/utsname.h>

#include "cli/input.h"
#include "lib/select/increment.h"

#define FORMAT_NAMES "lcov, cobertura, pprof, callgrind, folded or json"
#define CAPTURE_ENDING ".pbuf"

static const char *format_name, *path = "-", *state_path;
static struct pprof_origin origin;
static bool waiting;

static void write_pprof(const struct profile *profile, const struct locator *locator, FILE *out)
{
	pprof_write(profile, locator, &origin, out);
}

static void write_folded(const struct profile *profile, const struct locator *locator, FILE *out)
{
	folded_write(profile, locator, waiting, out);
}

static const struct format {
	const char *name;
	void (*write)(const struct profile *profile, const struct locator *locator, FILE *out);
	bool binary;
	bool has_coverage, only_lines, by_test;
} formats[] = {
	{ "lcov", lcov_write, .has_coverage = true, .only_lines = true, .by_test = true },
	{ "cobertura", cobertura_write, .has_coverage = true, .only_lines = true },
	{ "pprof", write_pprof, .binary = true },
	{ "callgrind", callgrind_write },
	{ "folded", write_folded },
	{ "json", export_json_write, .has_coverage = true },
};

static const struct cli_option options[] = {
	{ "--format FORMAT", take_text, &format_name,
	  "lcov or cobertura, for coverage in CI services and editors; pprof, for pprof and the servers that take its files; callgrind, for KCachegrind and callgrind_annotate; folded, for flamegraph.pl and speedscope; or json, for what 'profbuf report --json' prints, with every address and count" },
	{ "-o, --output FILE", take_text, &path, "where to write (default: standard output)" },
	{ "--elf FILE", take_elf, .repeats = true,
	  .help = "add files, lines and inlined functions from a firmware's or program's ELF file, or a module's .ko; repeat it for each" },
	{ "--waiting", take_flag, &waiting,
	  "with folded, the time spent blocked or runnable, in place of the time spent running" },
	{ "--since STATE", take_text, &state_path,
	  "only what is new since the last export that named this file, which is then brought up to date; -o must name a new file" },
	{ "--host NAME", take_text, &origin.host,
	  "with pprof, label each sample with this host, and with its image and build (default with --since: NAME for NAME.pbuf, and this machine for /dev/profbuf)" },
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
		usage_error("export needs --format " FORMAT_NAMES);
	while (!streq(format->name, format_name))
		if (++format == formats + ARRAY_SIZE(formats))
			usage_error("--format takes " FORMAT_NAMES ", not '%s'", format_name);
	if (format->binary && streq(path, "-") && isatty(STDOUT_FILENO))
		usage_error("%s's format is not for a terminal; name a file with -o", format->name);
	if (!format->has_coverage && has_coverage_options())
		usage_error(
			"--build-dir, --remap and the options that choose sources are for coverage, which %s does not hold",
			format->name);
	if (waiting && format->write != write_folded)
		usage_error("--waiting is only for --format folded");
	if (origin.host && (format->write != write_pprof || !*origin.host))
		usage_error("--host takes a name, and is only for --format pprof");
	return format;
}

/* A capture does not say which machine it is from, but the collector names its files so. */
static const char *guess_host(struct words captures)
{
	const char *name = captures.count == 1 ? path_base_name(*captures.items) : "";
	static struct utsname machine;

	if (captures.count == 1 && streq(*captures.items, "/dev/profbuf") && !uname(&machine))
		return machine.nodename;
	if (!ends_with(name, CAPTURE_ENDING) || streq(name, CAPTURE_ENDING))
		usage_error("nothing here says which machine this is from; name it with --host");
	return xstrndup(name, strlen(name) - strlen(CAPTURE_ENDING));
}

/* Selects what the captures have gained since the state was saved. */
static void select_increment(struct increment *increment, const struct format *format,
			     struct words captures)
{
	if (format->has_coverage)
		usage_error("--since is for pprof, callgrind and folded, not %s", format->name);
	if (input.filter.labels.count)
		usage_error("--since works on the totals, so it takes no --label");
	if (streq(path, "-"))
		usage_error(
			"--since needs -o with a new file, which keeps the change until it has been sent");
	if (format->write == write_pprof && !origin.host)
		origin.host = guess_host(captures);

	input_read(captures);
	increment_open(increment, state_path, path);
	input_require(increment_find(increment, &input.capture));
	origin.span = increment->span;
	input.filter.every_build = true;
	input_require(selection_init(&input.selection, &increment->gained, &input.filter));
	input_require(selections_have_files(&input.selection, &input.selection));
}

/* False comes with a diagnostic. */
static bool has_time_to_fold(const struct profile *profile)
{
	if (waiting && !costs_time(&profile->stack_costs, WAITING))
		diag_error("there is no waiting to export; record it with 'profbuf start --waits'");
	else if (!waiting && !costs_time(&profile->stack_costs, SAMPLED | TIMED) &&
		 !profile->sum.samples && !profile->sum.self)
		diag_error(
			"there is no running time to export; record it with 'profbuf start --samples', or give --waiting");
	else
		return true;
	return false;
}

/* False comes with a diagnostic. */
static bool has_figures(const struct format *format, const struct profile *profile)
{
	const struct hits *hits = &profile->sources.hits;

	if (format->write == write_folded)
		return has_time_to_fold(profile);
	if (!format->has_coverage && is_only_probed(&profile->graph) && !profile->scopes.count) {
		diag_error("%s has no place for the figures of --latency; use --format json",
			   format->name);
		return false;
	}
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
	struct increment increment;
	struct profile profile;
	struct locator locator;
	int status;
	FILE *out;

	input.sources.by_test = format->by_test;
	if (state_path) {
		select_increment(&increment, format, captures);
		profile_init(&profile, &input.selection, NULL);
	} else {
		input_profile(&profile, captures, format->has_coverage);
		input_require(source_choice_matched(&input.sources) &&
			      has_figures(format, &profile));
	}

	locator_init(&locator, &profile);
	out = buffer_open(&bytes);
	format->write(&profile, &locator, out);
	buffer_close(out);
	status = input_finish();
	if (state_path)
		increment_save(&increment, &bytes);
	else
		save_output(path, &bytes);
	return status;
}

const struct command export_command = {
	.name = "export",
	.summary = "convert for lcov, a CI service, pprof, a flame graph or a script",
	.usage = "usage: profbuf export --format FORMAT [-o FILE] [OPTION...] [CAPTURE...]\n"
		 "\n"
		 "Write the figures of the captures, or of standard input, for another tool.\n",
	.options = options,
	.max_operands = ANY_NUMBER,
	.run = run,
};
