// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/input.h"
#include "lib/base/alloc.h"
#include "lib/base/files.h"
#include "lib/base/output.h"
#include "lib/base/progress.h"
#include "lib/export/gmon.h"
#include "lib/gcov/gcda.h"
#include "lib/gcov/gcno.h"
#include "lib/gcov/last_lines.h"
#include "lib/model/labels.h"
#include "lib/model/split.h"

struct extraction {
	struct input input;
	struct remaps remaps;
	struct gcno_finder finder;
	const char *folder;
	bool in_place;

	const struct selection *selection; /* the input's, or one label's part of it */
	const char *subfolder; /* that label's, or NULL */
	struct output *output; /* opened late, so that a failure leaves the folder as it was */
	struct buffer gcda;
	size_t objects; /* written */
	size_t labels; /* written */
	uint64_t repeats; /* for gmon_encode() */
	bool gmon;
	bool failed;
};

/* Files with one @key, if that is not NULL, have the same contents. */
static bool write_shared(struct extraction *job, const char *prefix, const char *name,
			 const char *key, const struct buffer *contents)
{
	char *path = job->subfolder ? xasprintf("%s/%s%s", job->subfolder, prefix, name) :
				      xasprintf("%s%s", prefix, name);
	bool written = false;

	if (!job->output && !job->failed)
		job->output = output_open(job->folder);
	if (job->output && key)
		written = output_share(job->output, path, key, contents->data, contents->size);
	else if (job->output)
		written = output_write(job->output, path, contents->data, contents->size);
	job->failed |= !written;
	free(path);
	return written;
}

static bool write_output(struct extraction *job, const char *prefix, const char *name,
			 const struct buffer *contents)
{
	return write_shared(job, prefix, name, NULL, contents);
}

static bool write_in_place(struct extraction *job)
{
	const char *gcno = job->finder.path;
	char *path = xasprintf("%.*s.gcda", (int)(strrchr(gcno, '.') - gcno), gcno);
	int error = replace_file(path, job->gcda.data, job->gcda.size);

	if (error)
		message("cannot write %s: %s", path, strerror(-error));
	job->failed |= error != 0;
	free(path);
	return !error;
}

static void write_gcno(struct extraction *job, const char *name)
{
	last_lines_align(&job->finder.contents);
	write_shared(job, "gcda/", name, job->finder.path, &job->finder.contents);
}

static void write_object(struct extraction *job, const struct object *object, const char *gcno_path,
			 const char *gcno_name)
{
	struct findings *findings = &job->input.findings;
	bool for_gcov = !gcda_make_for_compiler(&job->gcda, object, &job->finder, findings);
	bool has_gcno;

	if (for_gcov && !gcda_make(&job->gcda, object, &job->finder, findings)) {
		findings_add(findings, FINDING_PARTIAL, "%s is not written", object->path);
		return;
	}
	has_gcno = layout_is_direct(&object->layout) ||
		   gcno_require(&job->finder, gcno_path, object->layout.stamp, findings);
	if (job->in_place) {
		job->objects += has_gcno && write_in_place(job);
	} else if (write_output(job, "gcda/", object->name, &job->gcda)) {
		job->objects++;
		if (has_gcno && for_gcov)
			write_gcno(job, gcno_name);
	}
}

static void extract_object(struct extraction *job, const struct object *object)
{
	char *gcno_path = path_to_gcno(object->path), *gcno_name = path_to_gcno(object->name);

	if (gcno_path && gcno_name)
		write_object(job, object, gcno_path, gcno_name);
	else
		findings_add(&job->input.findings, FINDING_PARTIAL,
			     "'%s' is not written, because it is not the name of a .gcda file",
			     object->path);
	free(gcno_path);
	free(gcno_name);
}

static void extract_objects(struct extraction *job)
{
	struct objects objects;

	objects_init(&objects, job->selection, &job->remaps, &job->input.findings);
	for (size_t i = 0; i < objects.count; i++) {
		progress("writing object %zu of %zu%s%s", i + 1, objects.count,
			 job->subfolder ? " in " : "", job->subfolder ?: "");
		extract_object(job, &objects.list[i]);
	}
	objects_free(&objects);
}

static void extract_calls(struct extraction *job)
{
	struct buffer gmon = {}, elf = {};
	struct call_graph graph;

	calls_fold(&graph, job->selection, &job->input.findings);
	calls_suggest_elf(&graph, &job->input.findings);
	if (graph.function_count &&
	    gmon_encode(&graph, &gmon, &elf, &job->repeats, &job->input.findings))
		job->gmon |= write_output(job, "", "symbols.elf", &elf) &&
			     write_output(job, "", "gmon.out", &gmon);
	buffer_free(&gmon);
	buffer_free(&elf);
	calls_free(&graph);
}

static void extract_selection(struct extraction *job, const struct selection *selection)
{
	job->selection = selection;
	extract_objects(job);
	extract_calls(job);
	job->selection = NULL;
}

static void extract_label(struct extraction *job, const struct label *label)
{
	struct input *input = &job->input;
	struct buffer text = {};
	struct selection part;

	job->subfolder = label->name;
	selection_narrow(&part, &input->selection, &input->filter, label->intervals, label->count,
			 &input->findings);
	extract_selection(job, &part);
	selection_free(&part);

	buffer_add(&text, label->text, strlen(label->text) + 1);
	text.data[text.size - 1] = '\n';
	job->labels += write_output(job, "", "label", &text);
	buffer_free(&text);
}

static void extract_labels(struct extraction *job)
{
	struct findings *findings = &job->input.findings;
	struct labels labels;

	labels_init(&labels, &job->input.selection);
	if (!labels.count)
		findings_add(
			findings, FINDING_PARTIAL,
			"the capture holds no interval; close one with 'profbuf mark' or 'profbuf run'");
	job->failed = !split_is_within_limits(&labels, &job->input.selection, findings);
	for (size_t i = 0; i < labels.count && job->input.selection.build_count && !job->failed;
	     i++)
		extract_label(job, &labels.list[i]);
	labels_free(&labels);
}

static void extract(struct extraction *job)
{
	if (job->input.filter.intervals)
		extract_labels(job);
	else
		extract_selection(job, &job->input.selection);
	if (job->finder.unmatched)
		findings_add(&job->input.findings, FINDING_NOTE,
			     "rebuild and run again, or give the matching tree with --build-dir");
	gcno_finder_free(&job->finder);
	buffer_free(&job->gcda);
}

static void parse_options(struct extraction *job, int argc, char **argv)
{
	enum {
		OPTION_REMAP = OPTION_OWN,
		OPTION_BUILD_DIR,
		OPTION_SPLIT,
		OPTION_IN_PLACE
	};
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "remap", required_argument, NULL, OPTION_REMAP },
		{ "build-dir", required_argument, NULL, OPTION_BUILD_DIR },
		{ "in-place", no_argument, NULL, OPTION_IN_PLACE },
		{ "split", no_argument, NULL, OPTION_SPLIT },
		ELF_OPTION,
		MEMORY_OPTION,
		FILTER_OPTIONS,
		STRICT_OPTION,
		{},
	};
	int option;

	while ((option = next_option(argc, argv, "o:", options)) != -1) {
		if (option == 'o')
			job->folder = optarg;
		else if (option == OPTION_REMAP)
			add_remap(&job->remaps, optarg);
		else if (option == OPTION_BUILD_DIR)
			job->finder.build_dir = optarg;
		else if (option == OPTION_IN_PLACE)
			job->in_place = true;
		else if (option == OPTION_SPLIT)
			job->input.filter.intervals = true;
		else
			input_option(&job->input, option);
	}
	if (!*job->folder)
		usage_error("-o needs the name of a folder");
	if (job->in_place && job->input.filter.intervals)
		usage_error("--in-place has room for one result; use --label in place of --split");
	if (job->finder.build_dir)
		check_build_dir(job->finder.build_dir);
}

static void summarise(const struct extraction *job)
{
	const char *plural = job->objects == 1 ? "" : "s";

	if (job->labels) {
		message("wrote %zu folder%s under %s, one for each label", job->labels,
			job->labels == 1 ? "" : "s", job->folder);
		return;
	}
	if (job->objects && job->in_place)
		message("wrote %zu .gcda file%s in the build tree", job->objects, plural);
	else if (job->objects)
		message("wrote %zu .gcda file%s under %s/gcda", job->objects, plural, job->folder);
	if (job->gmon)
		message("wrote %s/gmon.out and %s/symbols.elf", job->folder, job->folder);
}

static int run(int argc, char **argv)
{
	struct extraction job = { .folder = "profbuf-out" };
	bool explained;
	int status;

	parse_options(&job, argc, argv);
	input_read(&job.input, argc, argv);
	input_select(&job.input);
	extract(&job);
	if (job.output && !output_close(job.output))
		job.failed = true;

	explained =
		job.failed || job.finder.unmatched || job.input.findings.worst == FINDING_PARTIAL;
	status = input_finish(&job.input);
	free(job.remaps.list);
	summarise(&job);
	if (job.objects || job.gmon || job.labels)
		return job.failed ? EXIT_FAILED : status;
	if (explained)
		die("nothing was written");
	message("nothing was written: the capture holds no counters, calls or samples");
	die("load a module built with 'profbuf build --coverage' after profbuf.ko, or use 'profbuf start'");
}

/* clang-format off */
const struct command extract_command = {
	.name = "extract",
	.summary = "turn captures into .gcda files and gmon.out",
	.help = "usage: profbuf extract [-o DIR] [OPTION...] [CAPTURE...]\n"
		"\n"
		"Write DIR/gcda/<object path>.gcda with the .gcno beside it, DIR/gmon.out and\n"
		"DIR/symbols.elf, in place of what an earlier run wrote there. A capture is binary,\n"
		"text or a console log; the default is standard input.\n"
		"\n"
		"  -o, --output DIR   where to write (default: profbuf-out)\n"
		"  --split            write these for each label, in DIR/<label as an lcov test name>\n"
		"  --in-place         write each .gcda beside the .gcno whose stamp matches\n"
		"  --build-dir DIR    look for .gcno files in a tree that has moved to DIR\n"
		"  --remap OLD=NEW    replace the leading folders OLD of object paths; can be repeated\n"
		ELF_HELP
		MEMORY_HELP
		FILTER_HELP
		STRICT_HELP
		"\n"
		"Exit status: 0 done, 1 failed, 2 wrong usage, 3 partial (the rest is named).\n",
	.run = run,
};
/* clang-format on */
