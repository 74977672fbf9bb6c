// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <unistd.h>

#include "cli/export_json.h"
#include "cli/input.h"
#include "cli/save.h"

struct job {
	struct input input;
	struct locator locator;
	const char *path;
	void (*write)(const struct export *export, FILE *out); /* NULL for JSON */
};

static void read_dwarf(struct locator *locator, const struct elf_file *elf)
{
	const char *error = debuginfo_open(append(locator->files, locator->file_count), elf);

	if (error)
		die("cannot use --elf %s: %s", elf->path, error);
}

static void choose_format(struct job *job, const char *format)
{
	if (!format)
		usage_error("export needs --format pprof, callgrind or json");
	if (!strcmp(format, "pprof"))
		job->write = pprof_write;
	else if (!strcmp(format, "callgrind"))
		job->write = callgrind_write;
	else if (strcmp(format, "json") != 0)
		usage_error("--format takes pprof, callgrind or json, not '%s'", format);
	if (job->write == pprof_write && !strcmp(job->path, "-") && isatty(STDOUT_FILENO))
		usage_error("pprof's format is not for a terminal; name a file with -o");
}

static void parse(struct job *job, int argc, char **argv)
{
	static const struct option options[] = {
		{ "format", required_argument, NULL, 'f' },
		{ "output", required_argument, NULL, 'o' },
		TREE_OPTIONS,
		ELF_OPTION,
		MEMORY_OPTION,
		FILTER_OPTIONS,
		STRICT_OPTION,
		{},
	};
	const char *format = NULL;
	int option;

	while ((option = next_option(argc, argv, "o:", options)) != -1) {
		if (option == 'f')
			format = optarg;
		else if (option == 'o')
			job->path = optarg;
		else
			input_option(&job->input, option);
	}
	choose_format(job, format);
	if (job->write && (job->input.build_dirs.count || job->input.remaps.count))
		usage_error("--build-dir and --remap are for coverage, which only json holds");
	if (job->input.filter.elf)
		read_dwarf(&job->locator, job->input.filter.elf);
	for (size_t i = 0; i < job->input.filter.module_count; i++)
		read_dwarf(&job->locator, &job->input.modules[i]);
}

static bool convert_profile(struct job *job, struct export export, FILE *out)
{
	struct findings *findings = &job->input.findings;
	struct profile profile;
	bool good;

	profile_init(&profile, export.selection, findings);
	export.profile = &profile;
	good = profile.graph.function_count || profile.scopes.count;
	if (!good)
		findings_add(
			findings, FINDING_PARTIAL,
			"there are no calls, samples or timers to export; record some with 'profbuf start --calls --samples'");
	if (good) {
		locator_bind(&job->locator, export.selection, &profile.graph, findings);
		job->write(&export, out);
	}
	profile_free(&profile);
	return good;
}

static bool convert_summary(struct job *job, struct export export, FILE *out)
{
	struct findings *findings = &job->input.findings;
	const struct source_options sources = { .remaps = job->input.remaps,
						.build_dirs = job->input.build_dirs };
	struct summary summary;
	bool good;

	summary_init(&summary, export.selection, &sources, findings);
	export.profile = &summary.profile;
	good = !summary_is_empty(&summary);
	if (!good)
		findings_add(
			findings, FINDING_PARTIAL,
			"there is nothing to export; 'profbuf inspect' lists what the capture holds");
	good = good && input_tree_matched(&job->input);
	if (good) {
		locator_bind(&job->locator, export.selection, &summary.profile.graph, findings);
		write_json(export_json(&export, &summary), out);
	}
	summary_free(&summary);
	return good;
}

static int run(int argc, char **argv)
{
	struct job job = { .path = "-" };
	const struct export export = {
		.selection = &job.input.selection,
		.locator = &job.locator,
		.findings = &job.input.findings,
	};
	size_t size;
	char *bytes;
	int status;
	bool good;
	FILE *out;

	parse(&job, argc, argv);
	input_read(&job.input, argc, argv);
	input_select(&job.input);
	out = must(open_memstream(&bytes, &size));
	good = job.write ? convert_profile(&job, export, out) : convert_summary(&job, export, out);
	if (ferror(out) || fclose(out))
		die("the export does not fit in memory; choose less with --image");
	locator_free(&job.locator);
	status = input_finish(&job.input);
	if (good)
		write_output(job.path, &(struct buffer){ .data = (uint8_t *)bytes, .size = size });
	free(bytes);
	return good ? status : EXIT_FAILED;
}

/* clang-format off */
const struct command export_command = {
	.name = "export",
	.summary = "convert calls, samples and timers for pprof, KCachegrind or a script",
	.help = "usage: profbuf export --format FORMAT [-o FILE] [OPTION...] [CAPTURE...]\n"
		"\n"
		"Write the figures of the captures, or of standard input, for another tool.\n"
		"\n"
		"  --format pprof     for pprof and the servers that take its files\n"
		"  --format callgrind for KCachegrind and callgrind_annotate\n"
		"  --format json      what 'profbuf report --json' prints, and every address\n"
		"  -o, --output FILE  where to write (default: standard output)\n"
		"  --elf FILE         add files, lines and inlined functions from a firmware's or\n"
		"                     program's ELF file, or a module's .ko; repeat it for each module\n"
		MEMORY_HELP
		"  --build-dir DIR    for json: look for .gcno files in a tree that has moved to DIR\n"
		"  --remap OLD=NEW    for json: replace the leading folders OLD of object paths\n"
		FILTER_HELP
		STRICT_HELP,
	.repeatable = INPUT_REPEATABLE,
	.run = run,
};
/* clang-format on */
