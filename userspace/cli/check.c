// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/input.h"
#include "cli/json.h"
#include "lib/base/files.h"
#include "lib/base/progress.h"
#include "lib/gcov/differences.h"
#include "lib/gcov/gcda.h"
#include "lib/gcov/gcno.h"

struct check {
	struct input input;
	struct gcno_finder finder;
	struct buffer gcda;
	json_t *json; /* the list of objects, with --json */
	size_t objects, functions; /* compared */
	size_t differing, unchecked; /* objects */
	enum severity worst;
	bool failed;
};

static const char *const severities[] = {
	[FINDING_NOTE] = "note",
	[FINDING_WARNING] = "warning",
	[FINDING_PARTIAL] = "error",
};

static json_t *optional_json(const char *text)
{
	return text ? text_json(text) : json_null();
}

static json_t *difference_json(const struct difference *difference)
{
	const struct noted_function *function = difference->function;

	return json_pack("{ss ss so so so so so so}", "kind", difference->kind, "severity",
			 severities[difference->severity], "function",
			 optional_json(function ? function->name : NULL), "source",
			 optional_json(function ? function->source : NULL), "line",
			 function ? json_integer(difference->line) : json_null(), "gcno",
			 optional_json(difference->noted), "profile",
			 optional_json(difference->counted), "text", text_json(difference->text));
}

static void print_difference(const struct difference *difference)
{
	const struct noted_function *function = difference->function;
	const char *severity = severities[difference->severity];

	if (function)
		print_line(stdout, "  %s: %s:%u: %s: %s", severity, function->source,
			   difference->line, function->name, difference->text);
	else
		print_line(stdout, "  %s: %s", severity, difference->text);
}

static json_t *object_json(const struct check *job, const char *path, bool differs,
			   size_t functions, json_t *differences)
{
	return json_pack("{so so sb so so}", "path", text_json(path), "gcno",
			 text_json(job->finder.path), "matches", !differs, "functions",
			 count_json(functions), "differences", differences);
}

static void compare(struct check *job, const char *path, const struct notes *notes,
		    const struct counters *counters)
{
	bool differs = notes->problem || counters->problem;
	json_t *list = must(json_array());
	struct differences differences;

	differences_init(&differences, notes, counters);
	if (differences.count && !job->json)
		print_line(stdout, "%s, against %s:", path, job->finder.path);
	for (size_t i = 0; i < differences.count; i++) {
		const struct difference *difference = &differences.list[i];

		if (job->json)
			json_array_append_new(list, difference_json(difference));
		else
			print_difference(difference);
		differs |= difference->severity == FINDING_PARTIAL;
		if (difference->severity > job->worst)
			job->worst = difference->severity;
	}
	if (job->json)
		json_array_append_new(
			job->json,
			object_json(job, path, differs, differences.compared, json_incref(list)));
	json_decref(list);
	job->objects++;
	job->differing += differs;
	job->functions += differences.compared;
	differences_free(&differences);
}

static void cannot_read(struct check *job, const char *path, const char *problem)
{
	findings_add(&job->input.findings, FINDING_PARTIAL, "cannot read %s: %s", path, problem);
}

/* Leaves the best candidate in the finder, even if it is stale or no .gcno at all. */
static bool load_gcno(struct check *job, const char *path, uint32_t stamp)
{
	struct gcno_finder *finder = &job->finder;
	enum gcno_status status = gcno_find(finder, path, stamp);
	const char *problem = NULL;

	finder->unmatched += status != GCNO_FOUND;
	if (!finder->readable) {
		gcno_report_missing(finder, path, &job->input.findings);
		return false;
	}
	if (status != GCNO_FOUND)
		problem = read_file(finder->path, &finder->contents);
	if (problem)
		cannot_read(job, finder->path, problem);
	return !problem;
}

/* Checks the bytes in @job->gcda. @origin is the name under which they were written. */
static void check_gcda(struct check *job, const char *path, const char *origin)
{
	const struct buffer *gcno = &job->finder.contents;
	char *gcno_path = path_to_gcno(origin);
	struct counters counters;
	struct notes notes = {};

	progress("checking object %zu, %s", job->objects + job->unchecked + 1, path);
	if (!counters_parse(&counters, (struct span){ job->gcda.data, job->gcda.size }))
		cannot_read(job, path, counters.problem);
	if (!gcno_path)
		cannot_read(job, path, "its name does not end in .gcda");
	else if (counters.opened && load_gcno(job, gcno_path, counters.stamp) &&
		 !notes_parse(&notes, (struct span){ gcno->data, gcno->size }))
		cannot_read(job, job->finder.path, notes.problem);
	if (notes.opened)
		compare(job, path, &notes, &counters);
	else
		job->unchecked++;
	notes_free(&notes);
	counters_free(&counters);
	free(gcno_path);
}

/* Without their own .gcno, the plugin's counters have no functions to compare. */
static void count_differing(struct check *job, const char *path)
{
	if (job->json)
		json_array_append_new(job->json,
				      object_json(job, path, true, 0, must(json_array())));
	job->objects++;
	job->differing++;
}

static void check_captures(struct check *job, int argc, char **argv)
{
	struct input *input = &job->input;
	struct objects objects;

	input_read(input, argc, argv);
	input_select(input);
	objects_init(&objects, &input->selection, &job->input.remaps, &input->findings);
	if (!objects.count)
		findings_add(&input->findings, FINDING_WARNING,
			     "the capture holds no counters; use 'profbuf build --coverage'");
	for (size_t i = 0; i < objects.count; i++) {
		const struct object *object = &objects.list[i];

		if (gcda_make(&job->gcda, object, &job->finder, &input->findings))
			check_gcda(job, object->path, object->path);
		else if (layout_is_direct(&object->layout) && job->finder.readable)
			count_differing(job, object->path);
		else
			job->unchecked++;
	}
	objects_free(&objects);
}

static void check_file(struct check *job, const char *path)
{
	const char *problem = read_file(path, &job->gcda);
	char *whole, *origin;

	if (problem) {
		cannot_read(job, path, problem);
		job->unchecked++;
		job->failed = true;
		return;
	}
	/* The folders above the current one may be part of the path under --build-dir. */
	whole = job->finder.build_dirs.count ? realpath(path, NULL) : NULL;
	origin = whole ?: (char *)path;
	origin = path_remap((struct span){ (uint8_t *)origin, strlen(origin) }, &job->input.remaps);
	check_gcda(job, path, origin);
	free(origin);
	free(whole);
}

static bool is_gcda(const char *path)
{
	const char *dot = strrchr(path, '.');

	return dot && !strcmp(dot, ".gcda");
}

static int folder_error(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return errno;
	return S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void check_folder(struct check *job, char *path)
{
	FTS *tree = must(fts_open((char *[]){ path, NULL },
				  FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name));
	size_t before = job->objects + job->unchecked;
	FTSENT *entry;

	while ((entry = fts_read(tree))) {
		int type = entry->fts_info;

		if (type == FTS_DNR || type == FTS_ERR || type == FTS_NS)
			cannot_read(job, entry->fts_path, strerror(entry->fts_errno));
		else if (type != FTS_D && type != FTS_DP && is_gcda(entry->fts_name))
			check_file(job, entry->fts_path);
	}
	fts_close(tree);
	if (before == job->objects + job->unchecked)
		findings_add(&job->input.findings, FINDING_WARNING, "%s holds no .gcda file", path);
}

static void parse_options(struct check *job, int argc, char **argv)
{
	enum {
		OPTION_JSON = OPTION_OWN
	};
	static const struct option options[] = {
		TREE_OPTIONS,
		{ "json", no_argument, NULL, OPTION_JSON },
		ELF_OPTION,
		MEMORY_OPTION,
		FILTER_OPTIONS,
		STRICT_OPTION,
		{},
	};
	int option;

	while ((option = next_option(argc, argv, "", options)) != -1) {
		if (option == OPTION_JSON)
			job->json = job->json ?: must(json_array());
		else
			input_option(&job->input, option);
	}
	job->finder.build_dirs = job->input.build_dirs;
}

static void check_operands(struct check *job, int argc, char **argv)
{
	const struct filter *filter = &job->input.filter;
	char **files = xcalloc(argc, sizeof(*files));
	int file_count = 0, end = optind;

	for (int i = optind; i < argc; i++) {
		if (is_gcda(argv[i]) || !folder_error(argv[i]))
			files[file_count++] = argv[i];
		else
			argv[end++] = argv[i];
	}
	if (end > optind || !file_count || job->input.memory.count)
		check_captures(job, end, argv);
	else if (filter->images.count || filter->builds.count || filter->recordings.count ||
		 filter->labels.count || filter->elf)
		usage_error("--image, --build, --recording, --label and --elf need a capture");
	for (int i = 0; i < file_count; i++) {
		if (folder_error(files[i]))
			check_file(job, files[i]);
		else
			check_folder(job, files[i]);
	}
	free(files);
}

static void summarise(const struct check *job)
{
	const struct findings *findings = &job->input.findings;
	json_t *list;

	if (!job->json) {
		printf("objects: %zu match, %zu differ, %zu not checked; functions compared: %zu\n",
		       job->objects - job->differing, job->differing, job->unchecked,
		       job->functions);
		return;
	}
	list = must(json_array());
	for (size_t i = 0; i < findings->count; i++)
		json_array_append_new(list, finding_json(&findings->list[i]));
	print_json(json_pack("{so so so}", "objects", job->json, "unchecked",
			     count_json(job->unchecked), "findings", list));
}

static int run(int argc, char **argv)
{
	struct check job = {};
	int status;

	parse_options(&job, argc, argv);
	check_operands(&job, argc, argv);
	job.failed |= !input_tree_matched(&job.input);
	if (job.finder.unmatched)
		findings_add(&job.input.findings, FINDING_NOTE,
			     "rebuild and run again, or give the matching tree with --build-dir");
	progress_clear();
	summarise(&job);
	if (job.worst > job.input.findings.worst)
		job.input.findings.worst = job.worst;
	status = input_finish(&job.input);
	gcno_finder_free(&job.finder);
	buffer_free(&job.gcda);
	if (!job.objects)
		message("nothing was checked");
	return job.failed || !job.objects ? EXIT_FAILED : status;
}

/* clang-format off */
const struct command check_command = {
	.name = "check",
	.summary = "compare captures or .gcda files with a build",
	.help = "usage: profbuf check [--build-dir DIR] [OPTION...] [CAPTURE | FILE.gcda | FOLDER]...\n"
		"\n"
		"Compare counters with the compiler's .gcno files: stamps, each function's checksums\n"
		"and number of counters, and whether a run could have given these counts. Name each\n"
		"function that differs. A folder stands for the .gcda files under it. The default is\n"
		"a capture on standard input.\n"
		"\n"
		TREE_HELP
		"  --json             print the result as JSON\n"
		ELF_HELP
		MEMORY_HELP
		FILTER_HELP
		STRICT_HELP
		"\n"
		"Exit status: 0 all match, 1 failed, 2 wrong usage, 3 something differs or is damaged.\n",
	.repeatable = INPUT_REPEATABLE,
	.run = run,
};
/* clang-format on */
