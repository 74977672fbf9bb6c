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
	struct gcno_finder finder;
	const char *folder;
	bool in_place;

	const struct selection *selection; /* the input's, or one label's part of it */
	const char *subfolder; /* that label's, or NULL */
	struct output *output; /* opened late, so that a failure leaves the folder as it was */
	struct replacement *beside; /* the files of --in-place */
	size_t beside_count;
	struct buffer gcda;
	size_t paired; /* objects of @selection that were written with their .gcno */
	size_t apart; /* objects that were written in another folder, for lack of it */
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

static void write_in_place(struct extraction *job)
{
	const char *gcno = job->finder.path;

	*append(job->beside, job->beside_count) = (struct replacement){
		xasprintf("%.*s.gcda", (int)(strrchr(gcno, '.') - gcno), gcno), job->gcda
	};
	job->gcda = (struct buffer){};
	job->objects++;
}

static void write_gcno(struct extraction *job, const char *name)
{
	last_lines_align(&job->finder.contents);
	write_shared(job, "gcda/", name, job->finder.path, &job->finder.contents);
}

/* Returns false, having written nothing, for an object that has a .gcda but no .gcno. */
static bool write_object(struct extraction *job, const struct object *object, const char *gcno_path,
			 const char *gcno_name)
{
	struct findings *findings = &job->input.findings;
	bool for_gcov = !gcda_make_for_compiler(&job->gcda, object, &job->finder, findings);
	bool has_gcno;

	if (for_gcov && !gcda_make(&job->gcda, object, &job->finder, findings)) {
		findings_add(findings, FINDING_PARTIAL, "%s is not written", object->path);
		return true;
	}
	has_gcno = layout_is_direct(&object->layout) ||
		   gcno_require(&job->finder, gcno_path, object->layout.stamp, findings);
	if (job->in_place) {
		if (has_gcno)
			write_in_place(job);
		return true;
	}
	/* -fprofile-use needs no .gcno. */
	if (!has_gcno && !object->training)
		return false;
	job->objects += write_output(job, "gcda/", object->name, &job->gcda);
	if (has_gcno && for_gcov) {
		write_gcno(job, gcno_name);
		job->paired++;
	}
	return true;
}

/* lcov stops at a .gcda with no .gcno, so such a file must not lie among those that have one. */
static void write_unpaired(struct extraction *job, const struct object *object)
{
	if (!gcda_make(&job->gcda, object, &job->finder, &job->input.findings))
		return;
	if (job->paired)
		job->apart += write_output(job, "no-gcno/", object->name, &job->gcda);
	else
		job->objects += write_output(job, "gcda/", object->name, &job->gcda);
}

/* Returns false if the object is left to write_unpaired(). */
static bool extract_object(struct extraction *job, const struct object *object)
{
	char *gcno_path = path_to_gcno(object->path), *gcno_name = path_to_gcno(object->name);
	bool done = true;

	if (gcno_path && gcno_name)
		done = write_object(job, object, gcno_path, gcno_name);
	else
		findings_add(&job->input.findings, FINDING_PARTIAL,
			     "'%s' is not written, because it is not the name of a .gcda file",
			     object->path);
	free(gcno_path);
	free(gcno_name);
	return done;
}

static void extract_objects(struct extraction *job)
{
	struct objects objects;
	bool *done;

	objects_init(&objects, job->selection, &job->input.remaps, &job->input.findings);
	done = xcalloc(objects.count, sizeof(*done));
	job->paired = 0;
	for (size_t i = 0; i < objects.count; i++) {
		progress("writing object %zu of %zu%s%s", i + 1, objects.count,
			 job->subfolder ? " in " : "", job->subfolder ?: "");
		done[i] = extract_object(job, &objects.list[i]);
	}
	for (size_t i = 0; i < objects.count; i++)
		if (!done[i])
			write_unpaired(job, &objects.list[i]);
	free(done);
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

static void commit(struct extraction *job)
{
	const char *culprit;
	int error = 0;

	job->failed = job->failed || !input_tree_matched(&job->input);
	if (!job->failed)
		error = replace_files(job->beside, job->beside_count, &culprit);
	if (error)
		message("cannot write %s: %s", culprit, write_problem(error));
	job->failed |= error != 0;
	if (job->output && job->failed)
		output_discard(job->output);
	else if (job->output)
		job->failed = !output_commit(job->output);

	for (size_t i = 0; i < job->beside_count; i++) {
		free(job->beside[i].path);
		buffer_free(&job->beside[i].contents);
	}
	free(job->beside);
}

static void parse_options(struct extraction *job, int argc, char **argv)
{
	enum {
		OPTION_SPLIT = OPTION_OWN,
		OPTION_IN_PLACE
	};
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		TREE_OPTIONS,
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
	job->finder.build_dirs = job->input.build_dirs;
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
	if (job->apart)
		message("wrote %zu more under %s/no-gcno, out of lcov's way", job->apart,
			job->folder);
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
	commit(&job);

	explained = job.finder.unmatched || job.input.findings.worst == FINDING_PARTIAL;
	status = input_finish(&job.input);
	if (job.failed)
		die("nothing was written");
	summarise(&job);
	if (job.objects || job.gmon || job.labels)
		return status;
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
		TREE_HELP
		ELF_HELP
		MEMORY_HELP
		FILTER_HELP
		STRICT_HELP
		"\n"
		"Exit status: 0 done, 1 failed, 2 wrong usage, 3 partial (the rest is named).\n",
	.repeatable = INPUT_REPEATABLE,
	.run = run,
};
/* clang-format on */
