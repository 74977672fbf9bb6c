// SPDX-License-Identifier: GPL-2.0
/*
 * Adds up the lines, functions and branches of all objects by image and source file, as lcov
 * does. An object whose .gcno is missing stands for itself, with its bare counters.
 */
#include "lib/profile/coverage.h"

const char *const point_plurals[POINT_KINDS] = { "lines", "functions", "branches", "counters" };

struct summing {
	struct sources *sources;
	struct words patterns;
	struct gcno_finder finder;
	struct set keys; /* the image and path of each of the sources' files */
	bool any_bare;

	/* The object in hand, and the source that it named last */
	const struct object *object;
	const char *last_name;
	struct source *last;
};

int point_compare(const void *left, const void *right)
{
	const struct point *a = left, *b = right;

	if (a->kind != b->kind)
		return cmp_int(a->kind, b->kind);
	if (a->kind == POINT_FUNCTION)
		return strcmp(a->name, b->name);
	return cmp_int(a->line, b->line) ?: cmp_int(a->index, b->index);
}

static int by_image(const void *left, const void *right)
{
	return strcmp(((const struct source *)left)->image, ((const struct source *)right)->image);
}

static int by_path(const void *left, const void *right)
{
	return strcmp(((const struct source *)left)->path, ((const struct source *)right)->path);
}

int source_compare(const void *left, const void *right)
{
	return by_image(left, right) ?: by_path(left, right);
}

static void add_count(void *kept, void *other)
{
	struct point *sum = kept, *point = other;

	sum->count = add_saturating(sum->count, point->count);
}

static void merge_points(struct source *source)
{
	array_merge(source->points, point_compare, add_count);
	source->merged = source->points.count;
}

/* A header that thousands of objects use takes no more than twice its own room. */
static void add_point(struct source *source, struct point point)
{
	*append(source->points) = point;
	if (source->points.count > 2 * source->merged + 1024)
		merge_points(source);
}

static void count_hits(struct hits *hits, const struct source *source)
{
	for_each(point, source->points) {
		hits->hit[point->kind] += point->count > 0;
		hits->total[point->kind]++;
	}
	hits->total[POINT_COUNTER] += source->zero_counters;
}

/* Returns NULL if the patterns leave @path out. Any source that it gave before may move. */
static struct source *find_source(struct summing *summing, const char *path)
{
	const char *image = summing->object->build->name;
	AUTO_FREE char *key = xasprintf("%zu %s%s", strlen(image), image, path);
	struct source_list *files = &summing->sources->files;
	bool wanted = !summing->patterns.count;
	size_t index;

	for_each_value(pattern, summing->patterns)
		wanted = wanted || means_file(pattern, path);
	if (!wanted)
		return NULL;
	index = set_intern(&summing->keys, span_of(key))->index;
	if (index == files->count)
		*append(*files) = (struct source){ .image = image, .path = xstrdup(path) };
	return &files->items[index];
}

/* @name is a source as @gcno has it. gcov can derive a negative @count, which means none. */
static void add_counted(struct summing *summing, const struct gcno *gcno, const char *name,
			struct point point, int64_t count)
{
	if (name != summing->last_name) {
		AUTO_FREE char *path = path_of_source(gcno->folder, name);

		summing->last = find_source(summing, path);
		summing->last_name = name;
	}
	point.count = MAX(count, 0);
	if (summing->last)
		add_point(summing->last, point);
}

static void add_counts(struct summing *summing, const struct gcno *gcno,
		       const struct line_counts *counts)
{
	summing->last_name = NULL;
	for_each(flow, counts->functions) {
		struct span name =
			set_intern(&summing->sources->names, span_of(flow->function->name))->key;
		struct point point = { POINT_FUNCTION, .name = (const char *)name.data };

		add_counted(summing, gcno, flow->function->source, point,
			    flow->blocks.items[ENTRY_BLOCK].count);
	}
	for_each(line, counts->lines) {
		struct point point = { POINT_LINE, line->number };

		add_counted(summing, gcno, line->source, point, line->count);
		for (point.kind = POINT_BRANCH; point.index < line->branch_count; point.index++)
			add_counted(summing, gcno, line->source, point,
				    counts->branches.items[line->first_branch + point.index]);
	}
}

/* Adds the counters of the flow graph, which come first in each function. */
static void add_bare_counters(struct summing *summing)
{
	const struct object *object = summing->object;
	struct source *source = find_source(summing, object->path);
	AUTO_FREE uint64_t *values = object_values(object, object->proven);
	struct point point = { POINT_COUNTER };

	summing->any_bare = true;
	if (!source)
		return;
	source->bare = true;
	source->stamp = object->layout.stamp;
	for_each_counter_run(run, &object->layout) {
		for (uint32_t i = run.first; !run.position && i < run.end; i++, point.index++) {
			point.count = values ? values[i] : 0;
			if (point.count)
				*append(source->points) = point;
			else
				source->zero_counters++;
		}
	}
}

/* Returns false, with a diagnostic, if the object has no .gcno that fits. */
static bool add_lines(struct summing *summing, struct gcda *gcda)
{
	CLEANUP(line_counts_free) struct line_counts counts = {};
	const struct gcno *gcno;
	const char *problem;

	if (!object_find_gcno(summing->object, &summing->finder))
		return false;
	gcno = gcno_found(&summing->finder);
	gcda_sort(gcda);
	problem = gcno->problem ?: line_counts_init(&counts, gcno, gcda);
	if (problem)
		diag_error("cannot use %s for %s: %s", summing->finder.path, summing->object->path,
			   problem);
	else
		add_counts(summing, gcno, &counts);
	return !problem;
}

static void add_object(struct summing *summing, const struct object *object)
{
	CLEANUP(gcda_free) struct gcda gcda = {};

	summing->object = object;
	if (!object_gcda(&gcda, object, &summing->finder)) {
		if (layout_is_direct(&object->layout))
			add_bare_counters(summing);
	} else if (!add_lines(summing, &gcda)) {
		add_bare_counters(summing);
	}
}

static void count_images(struct sources *sources)
{
	array_sort(sources->files, source_compare);
	for_each_run(first, end, sources->files, by_image) {
		struct covered_image *image = append(sources->images);

		*image = (struct covered_image){ first->image, { first, end - first } };
		for_each(source, image->files) {
			merge_points(source);
			count_hits(&source->hits, source);
			count_hits(&image->hits, source);
		}
	}
}

static void count_all(struct sources *sources)
{
	AUTO_FREE struct source_list sorted = {};

	array_copy(sorted, sources->files);
	array_sort(sorted, by_path);
	for_each_run(first, end, sorted, by_path) {
		struct source file = { .zero_counters = first->zero_counters };

		for (const struct source *source = first; source < end; source++)
			for_each(point, source->points)
				add_point(&file, *point);
		merge_points(&file);
		count_hits(&sources->hits, &file);
		free(file.points.items);
	}
}

void sources_init(struct sources *sources, const struct selection *selection,
		  const struct build_tree *tree, struct words patterns)
{
	struct summing summing = { sources, patterns, .finder.build_dirs = tree->build_dirs };
	struct objects objects;

	*sources = (struct sources){};
	objects_init(&objects, selection, &tree->remaps);
	for_each(object, objects) {
		progress("counting lines: object %zu of %zu", object - objects.items + 1,
			 objects.count);
		add_object(&summing, object);
	}
	progress_clear();
	objects_free(&objects);
	gcno_finder_free(&summing.finder);
	set_free(&summing.keys);

	count_images(sources);
	count_all(sources);
	if (summing.any_bare)
		diag_note(
			"objects with no .gcno that fits show counters in place of lines; give the matching tree with --build-dir");
}

void sources_free(struct sources *sources)
{
	for_each(source, sources->files) {
		free(source->points.items);
		free(source->path);
	}
	free(sources->files.items);
	free(sources->images.items);
	set_free(&sources->names);
}
