// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/report/comparison.h"

/* What ran in @source and not in @other, which may be NULL. */
static struct difference_set subtract(const struct source *source, const struct source *other)
{
	size_t at = 0, end = other ? other->point_count : 0;
	struct difference_set set = {};

	for (size_t i = 0; source && i < source->point_count; i++) {
		struct point point = source->points[i];

		while (at < end && point_compare(&other->points[at], &point) < 0)
			at++;
		if (at < end && !point_compare(&other->points[at], &point))
			point.hit &= ~other->points[at].hit;
		if (!point.hit)
			continue;
		set.places = grow(set.places, set.count, sizeof(*set.places));
		set.places[set.count] = i;
		*append(set.points, set.count) = point;
		set.counts[point.kind] += __builtin_popcount(point.hit);
	}
	return set;
}

static void add_file(struct comparison *comparison, const struct source *before,
		     const struct source *after)
{
	struct file_change change = { after ?: before, subtract(after, before),
				      subtract(before, after) };

	for (int kind = 0; kind < POINT_KINDS; kind++) {
		comparison->gained[kind] += change.gained.counts[kind];
		comparison->lost[kind] += change.lost.counts[kind];
	}
	if (change.gained.count || change.lost.count)
		*append(comparison->files, comparison->file_count) = change;
}

static int by_image_name(const void *name, const void *image)
{
	return strcmp(name, ((const struct covered_image *)image)->name);
}

/* What one side has as lines, the other may have as counters, under another name. */
static bool may_be_hidden(const struct source *source, const struct sources *others)
{
	const struct covered_image *image = NULL;

	if (others->image_count)
		image = bsearch(source->image, others->images, others->image_count, sizeof(*image),
				by_image_name);
	return image && image->tallies[source->bare ? POINT_LINE : POINT_COUNTER].total;
}

static int by_source(const void *a, const void *b)
{
	return source_compare(a, b);
}

static const struct source *counterpart(const struct source *source, const struct sources *others)
{
	if (!others->count)
		return NULL;
	return bsearch(source, others->list, others->count, sizeof(*source), by_source);
}

static int by_file(const void *a, const void *b)
{
	const struct file_change *x = a, *y = b;

	return source_compare(x->source, y->source);
}

static void compare_files(struct comparison *comparison, struct findings *findings)
{
	const struct sources *before = &comparison->sides[BEFORE]->sources;
	const struct sources *after = &comparison->sides[AFTER]->sources;
	size_t skipped = 0;

	for (size_t i = 0; i < after->count; i++) {
		const struct source *new = &after->list[i], *old = counterpart(new, before);

		if (old ? old->stamp != new->stamp : may_be_hidden(new, before))
			skipped++;
		else
			add_file(comparison, old, new);
	}
	for (size_t i = 0; i < before->count; i++) {
		if (counterpart(&before->list[i], after))
			continue;
		if (may_be_hidden(&before->list[i], after))
			skipped++;
		else
			add_file(comparison, &before->list[i], NULL);
	}
	sort_array(comparison->files, comparison->file_count, by_file);
	if (skipped)
		findings_add(
			findings, FINDING_WARNING,
			"the coverage of %zu files is not compared, because a build's .gcno files are gone; take both captures from one build",
			skipped);
}

static void add_change(struct changes *changes, char *name, const char *image, enum side side,
		       struct figures figures)
{
	struct change *change = append(changes->list, changes->count);

	*change = (struct change){ .name = name, .image = image };
	change->figures[side] = figures;
}

/* A name ends in its image only where another image's function of that name ran too. */
static char *plain_name(const struct ranked *function)
{
	const char *at = strrchr(function->name, '@');

	if (at && !strcmp(at + 1, function->image))
		return must(strndup(function->name, at - function->name));
	return must(strdup(function->name));
}

static void add_side(struct comparison *comparison, enum side side)
{
	const struct summary *summary = comparison->sides[side];

	for (size_t i = 0; i < summary->count; i++) {
		const struct ranked *function = &summary->functions[i];

		if (function->image)
			add_change(&comparison->functions, plain_name(function), function->image,
				   side, *function->figures);
	}
	for (size_t i = 0; i < summary->profile.scopes.count; i++) {
		const struct scope *scope = summary->timers[i];

		add_change(&comparison->timers, must(strdup(scope->name)), scope->build->name, side,
			   (struct figures){ .calls = scope->calls, .total = scope->total });
	}
}

static int by_name(const void *a, const void *b)
{
	const struct change *x = a, *y = b;

	return strcmp(x->image, y->image) ?: strcmp(x->name, y->name);
}

static void pair_up(struct changes *changes)
{
	struct change *list = changes->list;
	size_t kept = 0;

	sort_array(list, changes->count, by_name);
	for (size_t i = 0; i < changes->count; i++) {
		if (!kept || by_name(&list[kept - 1], &list[i])) {
			list[kept++] = list[i];
			continue;
		}
		for (int side = 0; side < SIDES; side++)
			figures_add(&list[kept - 1].figures[side], &list[i].figures[side]);
		free(list[i].name);
	}
	changes->count = kept;
}

void comparison_init(struct comparison *comparison, const struct summary *before,
		     const struct summary *after, struct findings *findings)
{
	*comparison = (struct comparison){ .sides = { before, after } };
	compare_files(comparison, findings);
	add_side(comparison, BEFORE);
	add_side(comparison, AFTER);
	pair_up(&comparison->functions);
	pair_up(&comparison->timers);
}

static void free_changes(struct changes *changes)
{
	for (size_t i = 0; i < changes->count; i++)
		free(changes->list[i].name);
	free(changes->list);
}

void comparison_free(struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->file_count; i++) {
		free(comparison->files[i].gained.points);
		free(comparison->files[i].gained.places);
		free(comparison->files[i].lost.points);
		free(comparison->files[i].lost.places);
	}
	free(comparison->files);
	free_changes(&comparison->functions);
	free_changes(&comparison->timers);
}
