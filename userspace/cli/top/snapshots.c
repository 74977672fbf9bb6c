// SPDX-License-Identifier: GPL-2.0
/*
 * Takes snapshots of the running kernel for top, and subtracts the figures of one from the next.
 * A snapshot can catch a value half updated, so that the next shows less. That counts as 0.
 */
#include "cli/top/top.h"

static void add_record(void *context, const struct record *record)
{
	struct snapshot *snapshot = context;

	snapshot->recording = record->key.recording;
	if (!record->key.interval)
		capture_add(&snapshot->capture, record);
}

static void snapshot_free(struct snapshot *snapshot)
{
	if (!snapshot)
		return;
	for (size_t i = 0; i < snapshot->paths.count; i++)
		free(snapshot->path_rows[i].text);
	free(snapshot->path_rows);
	free(snapshot->paths.items);
	totals_free(&snapshot->totals);
	profile_free(&snapshot->profile);
	selection_free(&snapshot->selection);
	capture_free(&snapshot->capture);
	free(snapshot);
}

static const struct build *earlier_build(const struct delta *delta, const struct build *build)
{
	if (delta->before && build)
		for_each(earlier, delta->before->selection.builds)
			if (streq(earlier->name, build->name) && streq(earlier->id, build->id))
				return earlier;
	return NULL;
}

static int by_start(const void *location, const void *function)
{
	return location_compare(location, &((const struct function *)function)->start);
}

static struct function *earlier_function(const struct delta *delta, const struct function *function)
{
	struct location start = function->start;

	start.build = earlier_build(delta, start.build);
	if (!delta->before || (function->start.build && !start.build))
		return NULL;
	return array_find(delta->before->profile.graph.functions, &start, by_start);
}

/* A narrow screen cuts off the end of a row, so the function that took the time comes first. */
static char *innermost_first(struct paths paths, const struct path *path)
{
	AUTO_FREE struct path_list steps = path_steps(paths, path);
	struct buffer text = {};
	FILE *out = buffer_open(&text);

	for (size_t i = steps.count; i--;)
		fprintf(out, "%s%s", path_name(steps.items[i]), i ? " < " : "");
	buffer_close(out);
	return (char *)text.data;
}

static void find_paths(struct snapshot *snapshot)
{
	struct paths paths = paths_find(&snapshot->profile.graph, PATHS_BRIEF);

	snapshot->paths = paths;
	snapshot->path_rows = xcalloc(paths.count, sizeof(*snapshot->path_rows));
	for (size_t i = 0; i < paths.count; i++)
		if (costs_time(&paths.items[i].innermost, ALL_MEASURES))
			snapshot->path_rows[i].text = innermost_first(paths, &paths.items[i]);
}

static int by_last_step(const void *left, const void *right)
{
	const struct path *a = *(struct path *const *)left, *b = *(struct path *const *)right;

	return cmp_int(a->parent, b->parent) ?: cmp_int(a->function, b->function);
}

/* A path's parent comes before it, so that has been matched already. */
static void match_paths(const struct delta *delta)
{
	struct path_row *rows = delta->now->path_rows;
	AUTO_FREE struct path_list earlier = {};

	for_each(path, delta->before->paths)
		*append(earlier) = path;
	array_sort(earlier, by_last_step);
	for_each(path, delta->now->paths) {
		struct path key = { NO_PATH, earlier_function(delta, path->function) };
		const struct path *wanted = &key, **found;

		if (path->parent != NO_PATH && !rows[path->parent].earlier)
			continue;
		if (path->parent != NO_PATH)
			key.parent = rows[path->parent].earlier - delta->before->paths.items;
		found = array_find(earlier, &wanted, by_last_step);
		rows[path - delta->now->paths.items].earlier = found ? *found : NULL;
	}
}

int delta_advance(struct delta *delta)
{
	struct snapshot *fresh = xcalloc(1, sizeof(*fresh));
	const struct snapshot_request request = {
		.recording = delta->now ? delta->now->recording : 0,
		.interval = UINT32_MAX,
		.deliver = add_record,
		.context = fresh,
	};
	int error;

	fresh->time = seconds_now();
	/* A new socket each time finds the family again after profbuf.ko has been reloaded. */
	error = netlink_snapshot_once(&request);
	if (error) {
		snapshot_free(fresh);
		return error;
	}
	selection_init(&fresh->selection, &fresh->capture, &(struct filter){});
	profile_init(&fresh->profile, &fresh->selection, NULL);
	totals_init(&fresh->totals, &fresh->selection);
	find_paths(fresh);
	/* The diagnostics would only say that the intervals are missing, or repeat the losses. */
	diagnostics_clear();

	snapshot_free(delta->before);
	delta->before = delta->now;
	delta->now = fresh;
	if (!delta->before)
		return 0;
	if (delta->before->recording == fresh->recording) {
		match_paths(delta);
	} else {
		snapshot_free(delta->before);
		delta->before = NULL;
	}
	return 0;
}

static struct figures figures_since(const struct figures *before, struct figures now)
{
	if (before) {
		now.calls = sub_saturating(now.calls, before->calls);
		now.samples = sub_saturating(now.samples, before->samples);
		now.self = sub_saturating(now.self, before->self);
		now.total = sub_saturating(now.total, before->total);
	}
	return now;
}

struct figures delta_function(const struct delta *delta, const struct function *function)
{
	const struct function *before = earlier_function(delta, function);

	return figures_since(before ? &before->figures : NULL, function->figures);
}

static struct costs costs_since(const struct costs *before, struct costs now)
{
	for (int i = 0; before && i < PROFBUF_MEASURES; i++) {
		now.count[i] = sub_saturating(now.count[i], before->count[i]);
		now.time[i] = sub_saturating(now.time[i], before->time[i]);
	}
	return now;
}

struct costs delta_inclusive(const struct delta *delta, const struct function *function)
{
	const struct function *before = earlier_function(delta, function);

	return costs_since(before ? &before->inclusive : NULL, function->inclusive);
}

struct costs delta_path(const struct delta *delta, const struct path *path, bool inclusive)
{
	const struct path_row *row = &delta->now->path_rows[path - delta->now->paths.items];
	const struct path *before = delta->before ? row->earlier : NULL;

	if (inclusive)
		return costs_since(before ? &before->inclusive : NULL, path->inclusive);
	return costs_since(before ? &before->innermost : NULL, path->innermost);
}

struct figures delta_call(const struct delta *delta, const struct call *call)
{
	const struct call key = { earlier_function(delta, call->caller),
				  earlier_function(delta, call->callee) };
	const struct call *before = NULL;

	if (key.caller && key.callee)
		before = array_find(delta->before->profile.calls, &key, call_compare);
	return figures_since(before ? &before->figures : NULL, call->figures);
}

struct build_totals delta_build(const struct delta *delta, const struct build *build)
{
	struct build_totals now = *totals_of(&delta->now->totals, build);
	const struct build *earlier = earlier_build(delta, build);

	if (earlier) {
		const struct build_totals *before = totals_of(&delta->before->totals, earlier);

		now.hit = sub_saturating(now.hit, before->hit);
		now.calls = sub_saturating(now.calls, before->calls);
		now.samples = sub_saturating(now.samples, before->samples);
	}
	return now;
}

uint64_t delta_loss(const struct delta *delta, const struct loss *loss)
{
	if (delta->before)
		for_each(before, delta->before->selection.losses)
			if (before->cause == loss->cause && before->detail == loss->detail)
				return sub_saturating(loss->count, before->count);
	return loss->count;
}

struct scope delta_scope(const struct delta *delta, const struct scope *scope)
{
	const struct scope *before = NULL;
	struct scope now = *scope;

	if (earlier_build(delta, scope->build))
		before = array_find(delta->before->profile.scopes, scope, scope_compare);
	if (!before || !streq(before->build->id, scope->build->id))
		return now;
	now.calls = sub_saturating(now.calls, before->calls);
	now.total = sub_saturating(now.total, before->total);
	for (int i = 0; i < PROFBUF_BUCKETS; i++)
		now.buckets[i] = sub_saturating(now.buckets[i], before->buckets[i]);
	return now;
}
