// SPDX-License-Identifier: GPL-2.0
/*
 * Builds the coverage of source files from all that has counts for them: the newest builds,
 * older builds of the same text, modules that were never loaded, and saved results.
 */
#include "lib/profile/gather.h"

static int by_image(const void *left, const void *right)
{
	return strcmp(((const struct source *)left)->image, ((const struct source *)right)->image);
}

static int by_name(const void *left, const void *right)
{
	return strcmp(((const struct source *)left)->name, ((const struct source *)right)->name);
}

int source_compare(const void *left, const void *right)
{
	return by_image(left, right) ?: by_name(left, right);
}

struct source *sources_find(const struct sources *sources, const char *name)
{
	return array_find(sources->merged, &(struct source){ .name = name }, by_name);
}

NAMED_ARRAY(source_parts, struct source *);

static int parts_by_name(const void *a, const void *b)
{
	return by_name(*(struct source *const *)a, *(struct source *const *)b);
}

static int parts_by_image(const void *a, const void *b)
{
	return source_compare(*(struct source *const *)a, *(struct source *const *)b);
}

/* Of the parts of one file, the first is the one whose text the others must have. */
static int parts_by_rank(const void *left, const void *right)
{
	const struct source *a = *(struct source *const *)left, *b = *(struct source *const *)right;

	return by_name(a, b)			     ?:
		       cmp_int(a->origin, b->origin) ?:
		       cmp_int(a->state, b->state)   ?:
						       cmp_int(a, b);
}

/* Counts add up by line only if the lines are the same. */
static void leave_out_other_texts(struct source **first, struct source **end)
{
	for (struct source **at = first; at < end; at++) {
		struct source *part = *at;
		bool same = at == first || (part->checksum && part->checksum == (*first)->checksum);

		if (part->origin == FROM_OLDER_BUILD)
			part->left_out = !same || (at == first && part->state != TEXT_CURRENT);
		if (part->origin == FROM_OLDER_BUILD && !part->left_out)
			diag_note(
				"%s: the lines of older builds count too, in files with the same text",
				part->image);
		if (part->origin == FROM_SAVED_RESULT && !same) {
			part->left_out = true;
			diag_error(
				"%s had other text in a saved result, whose counts for it are left out",
				part->name);
		}
	}
}

static struct source_parts wanted_parts(struct gathering *gathering)
{
	AUTO_FREE struct source_parts all = {};
	struct source_parts wanted = {};

	for_each(part, gathering->files)
		if (!part->left_out && (part->points.count || part->zero_counters))
			*append(all) = part;
	array_sort(all, parts_by_rank);
	for_each_run(first, end, all, parts_by_name)
		leave_out_other_texts(first, end);
	for_each_value(part, all)
		if (!part->left_out)
			*append(wanted) = part;
	return wanted;
}

static void add_parts(struct source *file, struct source **first, struct source **end)
{
	for (struct source **part = first; part < end; part++) {
		file->state = MIN(file->state, (*part)->state);
		for_each(point, (*part)->points)
			*append(file->points) = *point;
	}
	source_merge_points(file);
}

static void drop_points(struct source *part)
{
	free(part->points.items);
	part->points = (struct points){};
	part->merged = 0;
}

/* Adds one file for each run of equal parts. At their @last use, it frees the parts' points. */
static void combine(struct source_list *files, struct source_parts parts, compare_fn *compare,
		    bool last)
{
	for_each_run(first, end, parts, compare) {
		struct source *file = append(*files);

		*file = **first;
		file->points = (struct points){};
		if (end == first + 1)
			array_copy(file->points, (*first)->points);
		else
			add_parts(file, first, end);
		for (struct source **part = first; last && part < end; part++)
			drop_points(*part);
		hits_add(&file->hits, file->points);
		file->hits.total[POINT_COUNTER] += file->zero_counters;
	}
}

static void add_hits(struct hits *sum, struct source_list files)
{
	for_each(file, files) {
		for (int kind = 0; kind < POINT_KINDS; kind++) {
			sum->hit[kind] += file->hits.hit[kind];
			sum->total[kind] += file->hits.total[kind];
		}
	}
}

static void arrange(struct gathering *gathering)
{
	AUTO_FREE struct source_parts parts = wanted_parts(gathering);
	struct sources *sources = gathering->sources;

	combine(&sources->merged, parts, parts_by_name, false);
	add_hits(&sources->hits, sources->merged);
	array_sort(parts, parts_by_image);
	combine(&sources->files, parts, parts_by_image, true);
	for_each_run(first, end, sources->files, by_image) {
		struct covered_image *image = append(sources->images);

		*image = (struct covered_image){ first->image, { first, end - first } };
		add_hits(&image->hits, image->files);
	}
	for_each(part, gathering->files)
		drop_points(part);
}

static void report_texts(const struct sources *sources)
{
	const struct source *example = NULL;
	size_t missing = 0;

	for_each(file, sources->merged) {
		if (file->state == TEXT_CHANGED)
			diag_warning(
				"%s has changed since the build, so its line numbers are the old ones, and its exclusion markers are not read",
				file->name);
		if (file->state == TEXT_MISSING && !file->bare && !missing++)
			example = file;
	}
	if (example)
		diag_note(
			"cannot find %s%s as it was built, so exclusion markers are not read; give the sources' folder with --root",
			example->name, missing > 1 ? " or some other sources" : "");
}

/* Whether the user has left the choice of builds open. */
static bool takes_any_build(const struct filter *filter)
{
	return !filter->builds.count && !filter->programs.count && !filter->modules.count;
}

/* Its objects count only where their .gcno files survive, which is no cause for a message. */
static void gather_older(struct gathering *gathering, struct capture *capture, struct filter filter,
			 enum origin origin)
{
	CLEANUP(selection_free) struct selection older = {};
	struct diagnostics before = diagnostics_begin();

	if (selection_init(&older, capture, &filter))
		gather_objects(gathering, &older, origin, false);
	diagnostics_end(before, NULL);
}

static void for_each_older(struct gathering *gathering, const struct selection *selection,
			   void (*gather)(struct gathering *, struct capture *, struct filter,
					  enum origin))
{
	size_t count = 0;

	for_each(build, selection->builds) {
		const char *id = build->id, *name = build->name;
		struct filter filter = selection->filter;

		if (!build->superseded || !*id || !takes_any_build(&filter))
			continue;
		/* Each costs another pass over the capture. */
		if (count++ == MAX_OLDER_BUILDS) {
			diag_warning(
				"only %d older builds are added to the lines; choose with --image",
				MAX_OLDER_BUILDS);
			return;
		}
		filter.images = (struct words){ &name, 1 };
		filter.builds = (struct words){ &id, 1 };
		gather(gathering, selection->capture, filter, FROM_OLDER_BUILD);
	}
}

static void add_saved(struct gathering *gathering, const char *path)
{
	AUTO_FREE struct buffer json = {};
	const char *problem = read_file(path, &json) ?: gather_saved(gathering, buffer_span(&json));

	if (problem)
		die("cannot use the saved result %s: %s", path, problem);
	protect_path(path);
}

static int reach_compare(const void *left, const void *right)
{
	const struct reach *a = left, *b = right;

	return cmp_int(a->point, b->point) ?: cmp_int(a->test, b->test);
}

static void add_reach(void *kept, void *other)
{
	struct reach *sum = kept, *reach = other;

	sum->count = add_saturating(sum->count, reach->count);
}

void gathering_free(struct gathering *gathering)
{
	for_each(part, gathering->files)
		free(part->points.items);
	free(gathering->files.items);
	free(gathering->gcnos.items);
	set_free(&gathering->keys);
	set_free(&gathering->gcno_set);
	gcno_finder_free(&gathering->finder);
}

void sources_init(struct sources *sources, const struct selection *selection,
		  const struct source_choice *choice)
{
	CLEANUP(gathering_free)
	struct gathering gathering = { sources, choice, { choice->tree->build_dirs } };
	const struct filter *filter = &selection->filter;
	CLEANUP(set_free) struct set saved = {};
	struct stat status;

	*sources = (struct sources){};
	gather_objects(&gathering, selection, FROM_NEWEST_BUILD, false);
	if (gathering.gcnos.count)
		for_each_older(&gathering, selection, gather_older);
	if (!filter->images.count && !filter->builds.count && !filter->recordings.count)
		gather_unloaded(&gathering, selection);
	for_each_value(path, choice->saved)
		if (stat(path, &status) || !file_is_repeated(&saved, &status))
			add_saved(&gathering, path);
	gather_choose(&gathering);
	gather_texts(&gathering);
	arrange(&gathering);

	if (choice->by_test && selection->capture && sources->hits.total[POINT_LINE]) {
		gather_tests(&gathering, selection->capture, *filter, FROM_NEWEST_BUILD);
		for_each_older(&gathering, selection, gather_tests);
		for_each(file, sources->merged)
			array_merge(file->reaches, reach_compare, add_reach);
	}
	progress_clear();
	if (!choice->past)
		report_texts(sources);
	if (gathering.any_bare)
		diag_note(
			"objects with no .gcno that fits show counters in place of lines; give the matching tree with --build-dir");
}

void sources_free(struct sources *sources)
{
	for_each(file, sources->files)
		free(file->points.items);
	for_each(file, sources->merged) {
		free(file->points.items);
		free(file->reaches.items);
	}
	free(sources->files.items);
	free(sources->merged.items);
	free(sources->images.items);
	free(sources->tests.items);
	set_free(&sources->texts);
}
