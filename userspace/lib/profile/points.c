// SPDX-License-Identifier: GPL-2.0
/*
 * The points of one source file: adding them up, and finding them by kind and line.
 */
#include "lib/profile/sources.h"

const char *const point_plurals[POINT_KINDS] = { "lines", "functions", "branches", "conditions",
						 "counters" };

static int by_kind(const void *a, const void *b)
{
	return cmp_int(((const struct point *)a)->kind, ((const struct point *)b)->kind);
}

static int by_kind_and_line(const void *left, const void *right)
{
	const struct point *a = left, *b = right;

	return by_kind(a, b) ?: cmp_int(a->line, b->line);
}

int point_compare(const void *left, const void *right)
{
	const struct point *a = left, *b = right;

	if (a->kind == POINT_FUNCTION && b->kind == POINT_FUNCTION)
		return strcmp(a->name, b->name);
	return by_kind_and_line(a, b) ?: cmp_int(a->index, b->index);
}

static void add_count(void *kept, void *other)
{
	struct point *sum = kept, *point = other;

	sum->count = add_saturating(sum->count, point->count);
	sum->unlinked &= point->unlinked;
}

void source_merge_points(struct source *source)
{
	if (source->merged != source->points.count)
		array_merge(source->points, point_compare, add_count);
	source->merged = source->points.count;
}

/* A header that thousands of objects use takes no more than twice its own room. */
void source_add_point(struct source *source, struct point point)
{
	*append(source->points) = point;
	if (source->points.count > 2 * source->merged + 1024)
		source_merge_points(source);
}

struct points source_points(const struct source *source, enum point_kind kind)
{
	struct points run;

	array_range(run, source->points, &(struct point){ kind }, by_kind);
	return run;
}

/* The writers call this several times for every line, and array_range() is slow for that. */
struct points source_points_at(const struct source *source, enum point_kind kind, uint32_t line)
{
	const struct point key = { kind, line };
	struct point *points = source->points.items;
	size_t first = 0, end = source->points.count;

	while (first < end) {
		size_t middle = first + (end - first) / 2;

		if (points[middle].kind == kind ? points[middle].line < line :
						  points[middle].kind < kind)
			first = middle + 1;
		else
			end = middle;
	}
	while (end < source->points.count && !by_kind_and_line(&points[end], &key))
		end++;
	return (struct points){ end > first ? points + first : NULL, end - first };
}

static int by_point(const void *a, const void *b)
{
	return cmp_int(((const struct reach *)a)->point, ((const struct reach *)b)->point);
}

struct reaches source_reaches(const struct source *source, const struct point *point)
{
	const struct reach key = { point - source->points.items };
	struct reaches run;

	array_range(run, source->reaches, &key, by_point);
	return run;
}

void hits_add(struct hits *hits, struct points points)
{
	for_each(point, points) {
		hits->hit[point->kind] += point->count > 0;
		hits->total[point->kind]++;
	}
}
