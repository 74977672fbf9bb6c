// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/names.h"
#include "lib/base/progress.h"
#include "lib/gcov/coverage.h"
#include "lib/gcov/gcda.h"
#include "lib/gcov/sources.h"

const char *const point_plurals[POINT_KINDS] = { "lines", "functions", "branches", "counters" };

struct gatherer {
	const struct source_options *options;
	struct findings *findings;
	struct gcno_finder finder;
	struct buffer gcda;
	void *tree; /* of struct source */
	size_t bare;

	/* The object in hand, and the source that it named last */
	const struct object *object;
	const char *last_name;
	struct source *last;
};

int point_compare(const struct point *a, const struct point *b)
{
	if (a->kind != b->kind)
		return compare_numbers(a->kind, b->kind);
	if (a->kind == POINT_FUNCTION)
		return strcmp(a->name, b->name);
	if (a->line != b->line)
		return compare_numbers(a->line, b->line);
	return compare_numbers(a->index, b->index);
}

int source_compare(const struct source *a, const struct source *b)
{
	return strcmp(a->image, b->image) ?: strcmp(a->path, b->path);
}

static int by_point(const void *a, const void *b)
{
	return point_compare(a, b);
}

static int by_source(const void *a, const void *b)
{
	return source_compare(a, b);
}

static int by_path(const void *a, const void *b)
{
	return strcmp(((const struct source *)a)->path, ((const struct source *)b)->path);
}

/* Keeps one of each point, which is hit if any copy is. */
static void settle(struct source *source)
{
	struct point *points = source->points;
	size_t kept = 0;

	sort_array(points, source->point_count, by_point);
	for (size_t i = 0; i < source->point_count; i++) {
		if (kept && !point_compare(&points[kept - 1], &points[i])) {
			points[kept - 1].hit |= points[i].hit;
			free(points[i].name);
		} else {
			points[kept++] = points[i];
		}
	}
	source->point_count = kept;
	source->settled = kept;
}

/* A header that thousands of objects use takes no more than twice its own room. */
static void add_point(struct source *source, struct point point)
{
	point.name = point.name ? must(strdup(point.name)) : NULL;
	*append(source->points, source->point_count) = point;
	if (source->point_count > 2 * source->settled + 1024)
		settle(source);
}

static void free_points(struct source *source)
{
	for (size_t i = 0; i < source->point_count; i++)
		free(source->points[i].name);
	free(source->points);
}

static void count_points(struct tally *tallies, const struct source *source)
{
	for (size_t i = 0; i < source->point_count; i++) {
		const struct point *point = &source->points[i];

		tallies[point->kind].hit += __builtin_popcount(point->hit);
		tallies[point->kind].total += 1 + point->more;
	}
}

/* Takes @path. Returns NULL if the patterns leave it out. */
static struct source *find_source(struct gatherer *gatherer, char *path)
{
	const struct words *patterns = &gatherer->options->patterns;
	struct source key = { .image = gatherer->object->build->name, .path = path };
	struct source **node = tfind(&key, &gatherer->tree, by_source), *source;
	bool wanted = !patterns->count;

	for (size_t i = 0; i < patterns->count && !wanted; i++)
		wanted = means_file(patterns->list[i], path);
	if (node || !wanted) {
		free(path);
		return node ? *node : NULL;
	}
	source = xcalloc(1, sizeof(*source));
	*source = key;
	must(tsearch(source, &gatherer->tree, by_source));
	return source;
}

static void add_noted(struct gatherer *gatherer, const struct notes *notes, const char *name,
		      struct point point)
{
	if (name != gatherer->last_name) {
		gatherer->last = find_source(gatherer, path_of_source(notes->folder, name));
		gatherer->last_name = name;
	}
	if (gatherer->last)
		add_point(gatherer->last, point);
}

static void add_coverage(struct gatherer *gatherer, const struct notes *notes,
			 const struct coverage *coverage)
{
	gatherer->last_name = NULL;
	for (size_t i = 0; i < coverage->function_count; i++) {
		const struct flow *flow = &coverage->functions[i];

		add_noted(gatherer, notes, flow->function->source,
			  (struct point){ .kind = POINT_FUNCTION,
					  .name = flow->function->name,
					  .hit = flow->blocks[ENTRY_BLOCK].count > 0 });
	}
	for (size_t i = 0; i < coverage->line_count; i++) {
		const struct covered_line *line = &coverage->lines[i];

		add_noted(gatherer, notes, line->source,
			  (struct point){ .kind = POINT_LINE,
					  .line = line->number,
					  .hit = line->count > 0 });
		for (uint32_t k = 0; k < line->branch_count; k++)
			add_noted(gatherer, notes, line->source,
				  (struct point){
					  .kind = POINT_BRANCH,
					  .line = line->number,
					  .index = k,
					  .hit = coverage->branches[line->first_branch + k] > 0 });
	}
}

/* The counters of the flow graph, which come first in each function. */
static void add_counters(struct gatherer *gatherer)
{
	const struct layout *layout = &gatherer->object->layout;
	struct source *source = find_source(gatherer, must(strdup(gatherer->object->path)));
	struct cursor cursor = layout->functions;
	struct layout_function function;
	struct point *point = NULL;
	uint32_t index = 0;
	uint64_t *values;
	size_t at = 0;

	gatherer->bare++;
	if (!source)
		return;
	source->bare = true;
	source->stamp = layout->stamp;
	values = object_values(gatherer->object);
	while (layout_next(layout, &cursor, &function)) {
		for (uint32_t k = 0; kind_in_counts(layout->kinds[0]) && k < function.counters[0];
		     k++, index++) {
			if (index % COUNTERS_PER_POINT == 0) {
				point = append(source->points, source->point_count);
				*point = (struct point){ .kind = POINT_COUNTER, .index = index };
			}
			point->more = index - point->index;
			if (values && values[at + k])
				point->hit |= 1U << point->more;
		}
		for (uint32_t k = 0; k < layout->kind_count; k++)
			at += kind_in_counts(layout->kinds[k]) ? function.counters[k] : 0;
	}
	free(values);
}

/* Returns false, with a finding, if the object has no .gcno that fits. */
static bool add_lines(struct gatherer *gatherer, const struct counters *counters)
{
	const struct buffer *gcno = &gatherer->finder.contents;
	const struct object *object = gatherer->object;
	char *path = path_to_gcno(object->path) ?: must(strdup(object->path));
	bool found = gcno_require(&gatherer->finder, path, counters->stamp, gatherer->findings);
	struct coverage coverage = {};
	const char *problem;
	struct notes notes;

	free(path);
	if (!found)
		return false;
	problem = notes_parse(&notes, (struct span){ gcno->data, gcno->size }) ?
			  coverage_init(&coverage, &notes, counters) :
			  notes.problem;
	if (problem)
		findings_add(gatherer->findings, FINDING_PARTIAL, "cannot use %s for %s: %s",
			     gatherer->finder.path, object->path, problem);
	else
		add_coverage(gatherer, &notes, &coverage);
	coverage_free(&coverage);
	notes_free(&notes);
	return !problem;
}

static void add_object(struct gatherer *gatherer, const struct object *object)
{
	struct counters counters;

	gatherer->object = object;
	if (!gcda_make(&gatherer->gcda, object, &gatherer->finder, gatherer->findings)) {
		if (layout_is_direct(&object->layout))
			add_counters(gatherer);
		return;
	}
	if (!counters_parse(&counters, (struct span){ gatherer->gcda.data, gatherer->gcda.size }))
		findings_add(gatherer->findings, FINDING_PARTIAL, "%s is left out: %s",
			     object->path, counters.problem);
	else if (!add_lines(gatherer, &counters))
		add_counters(gatherer);
	counters_free(&counters);
}

static void take_source(const void *node, VISIT visit, void *context)
{
	struct source *source = *(struct source *const *)node;
	struct sources *sources = context;

	if (visit != postorder && visit != leaf)
		return;
	settle(source);
	count_points(source->tallies, source);
	*append(sources->list, sources->count) = *source;
}

static void count_images(struct sources *sources)
{
	struct covered_image *image = NULL;

	for (size_t i = 0; i < sources->count; i++) {
		struct source *source = &sources->list[i];

		if (!image || strcmp(image->name, source->image) != 0) {
			image = append(sources->images, sources->image_count);
			*image = (struct covered_image){ .name = source->image, .sources = source };
		}
		image->count++;
		count_points(image->tallies, source);
	}
}

static void count_all(struct sources *sources)
{
	struct source *list = xcalloc(sources->count, sizeof(*list));
	struct source file = {};

	for (size_t i = 0; i < sources->count; i++)
		list[i] = sources->list[i];
	sort_array(list, sources->count, by_path);
	for (size_t i = 0; i < sources->count; i++) {
		for (size_t k = 0; k < list[i].point_count; k++)
			add_point(&file, list[i].points[k]);
		if (i + 1 < sources->count && !by_path(&list[i], &list[i + 1]))
			continue;
		settle(&file);
		count_points(sources->tallies, &file);
		free_points(&file);
		file = (struct source){};
	}
	free(list);
}

void sources_init(struct sources *sources, const struct selection *selection,
		  const struct source_options *options, struct findings *findings)
{
	struct gatherer gatherer = { .options = options,
				     .findings = findings,
				     .finder.build_dirs = options->build_dirs };
	struct objects objects;

	objects_init(&objects, selection, &options->remaps, findings);
	for (size_t i = 0; i < objects.count; i++) {
		progress("counting lines: object %zu of %zu", i + 1, objects.count);
		add_object(&gatherer, &objects.list[i]);
	}
	progress_clear();
	objects_free(&objects);
	gcno_finder_free(&gatherer.finder);
	buffer_free(&gatherer.gcda);

	*sources = (struct sources){};
	twalk_r(gatherer.tree, take_source, sources);
	tdestroy(gatherer.tree, free);
	count_images(sources);
	count_all(sources);

	if (gatherer.bare)
		findings_add(
			findings, FINDING_NOTE,
			"objects with no .gcno that fits show counters in place of lines; give the matching tree with --build-dir");
}

void sources_free(struct sources *sources)
{
	for (size_t i = 0; i < sources->count; i++) {
		free_points(&sources->list[i]);
		free(sources->list[i].path);
	}
	free(sources->list);
	free(sources->images);
}
