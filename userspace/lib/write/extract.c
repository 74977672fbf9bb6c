// SPDX-License-Identifier: GPL-2.0
/*
 * Writes what gcov, lcov and gprof read: a .gcda for each object with its .gcno beside it, and
 * gmon.out with its symbols. No file changes until all of them are ready.
 */
#include "lib/write/write.h"

struct writer {
	struct extraction *job;
	const char *subfolder; /* of the label in hand, with its slash; or empty */
	struct output *output; /* opened late, so that a failure leaves the folder as it was */
	ARRAY(struct replacement) beside; /* the files of --in-place */
	size_t paired; /* objects of this label that were written with their .gcno */
	uint64_t repeats; /* for gmon_encode() */
	bool failed;
};

/* Files with one @key, if that is not NULL, have the same contents. */
static bool write_file(struct writer *writer, const char *folder, const char *name, const char *key,
		       const struct buffer *contents)
{
	AUTO_FREE char *path = xasprintf("%s%s%s", writer->subfolder, folder, name);

	if (!writer->output && !writer->failed)
		writer->output = output_open(writer->job->folder);
	if (!writer->output || !output_write(writer->output, path, key, buffer_span(contents)))
		writer->failed = true;
	return !writer->failed;
}

static bool write_gcda(struct writer *writer, const char *folder, const struct object *object,
		       const struct gcda *gcda)
{
	AUTO_FREE struct buffer file = {};

	gcda_write(gcda, &file);
	return write_file(writer, folder, object->name, NULL, &file);
}

static void write_in_place(struct writer *writer, const struct gcda *gcda)
{
	const char *gcno = writer->job->finder.path;
	struct replacement *file = append(writer->beside);

	*file = (struct replacement){ xasprintf("%.*s.gcda", (int)(strrchr(gcno, '.') - gcno),
						gcno) };
	gcda_write(gcda, &file->contents);
	writer->job->objects++;
}

/* Returns false, having written nothing, for an object that has a .gcda but no .gcno. */
static bool write_object(struct writer *writer, const struct object *object)
{
	struct gcno_finder *finder = &writer->job->finder;
	AUTO_FREE char *gcno_name = path_to_gcno(object->name);
	CLEANUP(gcda_free) struct gcda gcda = {};
	bool for_gcov, has_gcno;

	if (!gcno_name || !ends_with(object->path, ".gcda")) {
		diag_error("'%s' is not written, because it is not the name of a .gcda file",
			   object->path);
		return true;
	}
	for_gcov = !object_gcda_for_compiler(&gcda, object, finder);
	if (for_gcov && !object_gcda(&gcda, object, finder)) {
		diag_error("%s is not written", object->path);
		return true;
	}
	has_gcno = object_find_gcno(object, finder);
	if (writer->job->in_place) {
		if (has_gcno)
			write_in_place(writer, &gcda);
		return true;
	}
	/* -fprofile-use needs no .gcno. */
	if (!has_gcno && !object->training)
		return false;
	writer->job->objects += write_gcda(writer, "gcda/", object, &gcda);
	if (has_gcno && for_gcov) {
		gcno_align_last_lines(gcno_found(finder), &finder->contents);
		write_file(writer, "gcda/", gcno_name, finder->path, &finder->contents);
		writer->paired++;
	}
	return true;
}

/* lcov stops at a .gcda with no .gcno, so such a file must not lie among those that have one. */
static void write_unpaired(struct writer *writer, const struct object *object)
{
	CLEANUP(gcda_free) struct gcda gcda = {};

	if (!object_gcda(&gcda, object, &writer->job->finder))
		return;
	if (writer->paired)
		writer->job->unpaired += write_gcda(writer, "no-gcno/", object, &gcda);
	else
		writer->job->objects += write_gcda(writer, "gcda/", object, &gcda);
}

static void write_objects(struct writer *writer, const struct selection *selection)
{
	CLEANUP(objects_free) struct objects objects = {};
	AUTO_FREE ARRAY(const struct object *) unpaired = {};

	objects_init(&objects, selection, &writer->job->tree->remaps);
	writer->paired = 0;
	for_each(object, objects) {
		progress("writing object %zu of %zu%s%s", object - objects.items + 1, objects.count,
			 *writer->subfolder ? " in " : "", writer->subfolder);
		if (!write_object(writer, object))
			*append(unpaired) = object;
	}
	for_each_value(object, unpaired)
		write_unpaired(writer, object);
}

static void write_selection(struct writer *writer, const struct selection *selection)
{
	CLEANUP(call_graph_free) struct call_graph graph = {};
	AUTO_FREE struct buffer gmon = {};
	AUTO_FREE struct buffer elf = {};

	write_objects(writer, selection);
	call_graph_init(&graph, selection);
	call_graph_suggest_elf(&graph);
	if (graph.functions.count && !is_only_probed(&graph) &&
	    gmon_encode(&graph, &gmon, &elf, &writer->repeats))
		writer->job->gmon |= write_file(writer, "", "symbols.elf", NULL, &elf) &&
				     write_file(writer, "", "gmon.out", NULL, &gmon);
}

static void write_label(struct writer *writer, const struct selection *selection,
			const struct label *label)
{
	AUTO_FREE char *subfolder = xasprintf("%s/", label->name);
	CLEANUP(selection_free) struct selection part = {};
	AUTO_FREE struct buffer text = {};

	writer->subfolder = subfolder;
	selection_narrow(&part, selection, label->intervals);
	write_selection(writer, &part);
	buffer_add(&text, label->text, strlen(label->text));
	buffer_add(&text, "\n", 1);
	writer->job->labels += write_file(writer, "", "label", NULL, &text);
}

static void write_labels(struct writer *writer, const struct selection *selection)
{
	CLEANUP(labels_free) struct labels labels = {};

	labels_init(&labels, selection);
	if (!labels.list.count)
		diag_error(
			"the capture holds no interval; close one with 'profbuf mark' or 'profbuf run'");
	writer->failed = !split_is_within_limits(&labels, selection);
	for_each(label, labels.list)
		if (selection->builds.count && !writer->failed)
			write_label(writer, selection, label);
}

static bool replace_in_place(struct writer *writer)
{
	const char *culprit;
	int error = replace_files(writer->beside.items, writer->beside.count, &culprit);

	if (error)
		message("cannot write %s: %s", culprit, write_problem(error));
	return !error;
}

bool extract(struct extraction *job, const struct selection *selection)
{
	struct writer writer = { .job = job, .subfolder = "" };
	bool good;

	job->finder.build_dirs = job->tree->build_dirs;
	if (selection->filter.intervals)
		write_labels(&writer, selection);
	else
		write_selection(&writer, selection);
	gcno_finder_finish(&job->finder);

	good = !writer.failed && build_tree_matched(job->tree) && replace_in_place(&writer);
	if (writer.output && good)
		good = output_commit(writer.output);
	else if (writer.output)
		output_discard(writer.output);
	for_each(file, writer.beside) {
		free(file->path);
		buffer_free(&file->contents);
	}
	free(writer.beside.items);
	return good;
}
