// SPDX-License-Identifier: GPL-2.0
/*
 * Finds what changed from one profile to another: the lines, functions and branches that ran
 * on one side only, and the figures of each function and timer on both sides.
 */
#include "lib/analysis/analysis.h"

static void note_change(struct point_changes *changes, const struct point *point)
{
	*append(changes->points) = point;
	changes->counts[point->kind]++;
}

/* What ran in @source and not in @other. Either may be NULL. */
static struct point_changes ran_only_in(const struct source *source, const struct source *other)
{
	struct point_changes changes = {};

	if (!source)
		return changes;
	for_each(point, source->points) {
		const struct point *twin =
			other ? array_find(other->points, point, point_compare) : NULL;

		if (point->count && !(twin && twin->count))
			note_change(&changes, point);
	}
	return changes;
}

/* Code that the change removed is no loss. So both lists are of the new text's points. */
static struct file_change follow_lines(const struct source *before, const struct source *after)
{
	AUTO_FREE uint32_t *map = line_map(before, after);
	struct file_change change = { after };

	for_each(point, after->points) {
		struct point key = *point;
		const struct point *twin;

		key.line = point->line <= source_line_count(after) ? map[point->line] : 0;
		twin = array_find(before->points, &key, point_compare);
		if (point->count && !(twin && twin->count))
			note_change(&change.gained, point);
		if (!point->count && twin && twin->count)
			note_change(&change.lost, point);
	}
	return change;
}

static bool is_edited(const struct source *before, const struct source *after)
{
	return before && after && before->checksum && after->checksum &&
	       before->checksum != after->checksum;
}

static void add_file(struct comparison *comparison, const struct source *before,
		     const struct source *after)
{
	struct file_change change = { after ?: before };

	if (is_edited(before, after)) {
		change = follow_lines(before, after);
	} else {
		change.gained = ran_only_in(after, before);
		change.lost = ran_only_in(before, after);
	}
	for (int kind = 0; kind < POINT_KINDS; kind++) {
		comparison->gained[kind] += change.gained.counts[kind];
		comparison->lost[kind] += change.lost.counts[kind];
	}
	if (change.gained.points.count || change.lost.points.count)
		*append(comparison->files) = change;
}

static int has_name(const void *name, const void *image)
{
	return strcmp(name, ((const struct covered_image *)image)->name);
}

/* What one side has as lines, the other may have as counters, under another name. */
static bool may_be_hidden(const struct source *source, const struct sources *others)
{
	const struct covered_image *image = array_find(others->images, source->image, has_name);

	return image && image->hits.total[source->bare ? POINT_LINE : POINT_COUNTER];
}

static int by_file(const void *left, const void *right)
{
	const struct file_change *a = left, *b = right;

	return source_compare(a->source, b->source);
}

/* Of the files that @others lack by name, the only one with the image and base name of @like. */
static const struct source *only_unpaired(const struct sources *own, const struct sources *others,
					  const struct source *like)
{
	const struct source *found = NULL;

	for_each(file, own->files) {
		if (!streq(path_base_name(file->name), path_base_name(like->name)) ||
		    !streq(file->image, like->image) ||
		    array_find(others->files, file, source_compare))
			continue;
		if (found)
			return NULL;
		found = file;
	}
	return found;
}

/* The same file on the other side, where it may be in another folder or another checkout. */
static const struct source *find_twin(const struct source *file, const struct sources *own,
				      const struct sources *others)
{
	const struct source *twin = array_find(others->files, file, source_compare);

	if (twin || file->bare)
		return twin;
	return only_unpaired(own, others, file) ? only_unpaired(others, own, file) : NULL;
}

static bool can_compare(const struct source *before, const struct source *after)
{
	if (is_edited(before, after))
		return source_line_count(before) && source_line_count(after);
	return before->stamp == after->stamp;
}

static void compare_files(struct comparison *comparison)
{
	const struct sources *before = &comparison->sides[BEFORE]->sources;
	const struct sources *after = &comparison->sides[AFTER]->sources;
	size_t skipped = 0;

	for_each(new, after->files) {
		const struct source *old = find_twin(new, after, before);

		if (old ? !can_compare(old, new) : may_be_hidden(new, before))
			skipped++;
		else
			add_file(comparison, old, new);
	}
	for_each(old, before->files) {
		if (find_twin(old, before, after))
			continue;
		if (may_be_hidden(old, after))
			skipped++;
		else
			add_file(comparison, old, NULL);
	}
	array_sort(comparison->files, by_file);
	if (skipped)
		diag_warning(
			"the coverage of %zu files is not compared, because a build's .gcno files or sources are gone; save a result with 'profbuf export --format json' before you rebuild, and give it to --base",
			skipped);
}

/* A name ends in its image only where another image's function of that name ran too. */
char *function_plain_name(const struct function *function)
{
	const char *at = strrchr(function->name, '@'), *image = function_image(function);

	if (at && image && streq(at + 1, image))
		return xstrndup(function->name, at - function->name);
	return xstrdup(function->name);
}

static void add_function(struct changes *changes, const struct function *function, enum side side)
{
	struct change *change = append(*changes);

	*change = (struct change){ function_plain_name(function), function_image(function),
				   is_profiled_code(function->start.build) };
	change->figures[side] = function->figures;
	change->inclusive[side] = function->inclusive;
	change->innermost[side] = function->innermost;
}

static void add_timer(struct changes *changes, const struct scope *scope, enum side side)
{
	struct change *change = append(*changes);

	*change = (struct change){ xstrdup(scope->name), scope->build->name, true };
	change->figures[side] = (struct figures){ .calls = scope->calls, .total = scope->total };
}

static void add_side(struct comparison *comparison, enum side side)
{
	for_each(function, comparison->sides[side]->graph.functions)
		if (function_image(function))
			add_function(&comparison->functions, function, side);
	for_each(scope, comparison->sides[side]->scopes)
		add_timer(&comparison->timers, scope, side);
}

/*
 * A capture that has other figures but none of @measures probably did not record them, and all of
 * the other side's time would pass for a change. Two labels of one capture were recorded alike.
 */
static void compare_by(struct comparison *comparison, unsigned int measures, const char *what)
{
	const struct profile *before = comparison->sides[BEFORE], *after = comparison->sides[AFTER];
	bool had = costs_time(&before->stack_costs, measures);
	bool has = costs_time(&after->stack_costs, measures);

	if (had == has || before->selection->capture == after->selection->capture ||
	    !(had ? after : before)->ranked.count)
		comparison->measures |= measures;
	else
		diag_note("only the %s capture has %s, so they are not compared",
			  had ? "first" : "second", what);
}

static int by_name(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return strcmp(a->image, b->image) ?: strcmp(a->name, b->name);
}

static void merge_change(void *kept, void *other)
{
	struct change *sum = kept, *change = other;

	for (int side = 0; side < SIDES; side++) {
		figures_add(&sum->figures[side], &change->figures[side]);
		costs_add(&sum->inclusive[side], &change->inclusive[side]);
		costs_add(&sum->innermost[side], &change->innermost[side]);
	}
	sum->own |= change->own;
	free(change->name);
}

void comparison_init(struct comparison *comparison, const struct profile *before,
		     const struct profile *after)
{
	*comparison = (struct comparison){ .sides = { before, after } };
	compare_files(comparison);
	if (!before->selection->capture)
		return; /* a saved result has only coverage */
	add_side(comparison, BEFORE);
	add_side(comparison, AFTER);
	array_merge(comparison->functions, by_name, merge_change);
	array_merge(comparison->timers, by_name, merge_change);
	compare_by(comparison, SAMPLED, "sampled stacks");
	compare_by(comparison, WAITING, "waits");
	compare_by(comparison, TIMED, "timed stacks");
}

void comparison_free(struct comparison *comparison)
{
	for_each(file, comparison->files) {
		free(file->gained.points.items);
		free(file->lost.points.items);
	}
	for_each(change, comparison->functions)
		free(change->name);
	for_each(change, comparison->timers)
		free(change->name);
	free(comparison->files.items);
	free(comparison->functions.items);
	free(comparison->timers.items);
}
