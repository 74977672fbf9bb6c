// SPDX-License-Identifier: GPL-2.0
/*
 * What "profbuf report --json" prints, for one profile and for a comparison of two.
 */
#include "lib/write/write.h"

void json_add_diagnostics(json_t *parent)
{
	static const char *const names[] = {
		[DIAG_NOTE] = "note",
		[DIAG_WARNING] = "warning",
		[DIAG_ERROR] = "partial",
	};
	json_t *list = json_add_array(parent, "findings");

	for_each(diagnostic, diagnostics.list) {
		json_t *json = json_add_object(list, NULL);

		json_add_text(json, "severity", names[diagnostic->severity]);
		json_add_text(json, "text", diagnostic->text);
	}
}

void json_add_losses(json_t *parent, const struct selection *selection)
{
	json_t *list = json_add_array(parent, "losses");

	for_each(loss, selection->losses) {
		json_t *json = json_add_object(list, NULL);

		json_add_count(json, "cause", loss->cause);
		json_add_text(json, "what", loss_name(loss->cause));
		json_add_count(json, "count", loss->count);
		json_add_bool(json, "undivided", loss->undivided);
	}
}

static void add_hits(json_t *parent, const struct hits *hits)
{
	for (int kind = 0; kind < POINT_KINDS; kind++) {
		json_t *json = json_add_object(parent, point_plurals[kind]);

		json_add_count(json, "hit", hits->hit[kind]);
		json_add_count(json, "total", hits->total[kind]);
	}
}

static void add_misses(json_t *json, const struct source *source)
{
	json_t *lines = json_add_array(json, "lines");
	json_t *functions = json_add_array(json, "functions");
	json_t *unlinked = json_add_array(json, "not_linked");

	for_each(point, source->points) {
		if (!point->count && point->kind == POINT_LINE)
			json_add_count(lines, NULL, point->line);
		if (!point->count && point->kind == POINT_FUNCTION)
			json_add_text(functions, NULL, point->name);
		if (point->unlinked)
			json_add_text(unlinked, NULL, point->name);
	}
}

static void add_image(json_t *json, const struct covered_image *image)
{
	json_t *files;

	json_add_text(json, "name", image->name);
	add_hits(json, &image->hits);
	files = json_add_array(json, "files");
	for_each(source, image->files) {
		json_t *file = json_add_object(files, NULL);

		json_add_text(file, "path", source->path);
		json_add_text(file, "name", source->name);
		add_hits(file, &source->hits);
		add_misses(json_add_object(file, "missed"), source);
	}
}

/* A time that was not measured is null, which is not the same as no time. */
static void add_calls(json_t *json, const struct figures *figures)
{
	json_add_count(json, "calls", figures->calls);
	json_add_optional(json, "self_ns", figures->timed, figures->self);
	json_add_optional(json, "total_ns", figures->timed, figures->total);
}

static void add_figures(json_t *json, const struct profile *profile, const struct figures *figures)
{
	add_calls(json, figures);
	json_add_count(json, "samples", figures->samples);
	json_add_count(json, "sampled_ns", profile_sampled_time(profile, figures->samples));
}

static json_t *add_named(json_t *list, const char *name, const char *image)
{
	json_t *json = json_add_object(list, NULL);

	json_add_text(json, "name", name);
	json_add_text(json, "image", image);
	return json;
}

static void add_function(json_t *list, const struct profile *profile,
			 const struct function *function)
{
	json_t *json = add_named(list, function->name, function_image(function));

	add_figures(json, profile, &function->figures);
	if (profile->graph.frames.count) {
		json_add_costs(json_add_object(json, "inclusive"), &function->inclusive);
		json_add_costs(json_add_object(json, "innermost"), &function->innermost);
	}
	list = json_add_array(json, "callers");
	for_each_value(call, function->callers)
		add_calls(add_named(list, call->caller->name, function_image(call->caller)),
			  &call->figures);
	list = json_add_array(json, "callees");
	for_each_value(call, function->callees)
		add_calls(add_named(list, call->callee->name, function_image(call->callee)),
			  &call->figures);
}

/* Rounds, and stops at UINT64_MAX. */
static uint64_t whole_nanoseconds(double time)
{
	return time < 0x1p64 ? (uint64_t)(time + 0.5) : UINT64_MAX;
}

static void add_timer(json_t *list, const struct scope *scope)
{
	json_t *json = add_named(list, scope->name, scope->build->name);

	json_add_text(json, "file", scope->file);
	json_add_count(json, "line", scope->line);
	json_add_count(json, "calls", scope->calls);
	json_add_count(json, "total_ns", scope->total);
	json_add_count(json, "least_ns", scope->min);
	json_add_count(json, "greatest_ns", scope->max);
	json_add_count(json, "cost_per_call_ns", whole_nanoseconds(scope->cost));
	list = json_add_array(json, "histogram");
	for (unsigned int i = 0; i < PROFBUF_BUCKETS; i++) {
		json_t *bucket = json_add_object(list, NULL);

		json_add_optional(bucket, "below_ns", i + 1 < PROFBUF_BUCKETS,
				  whole_nanoseconds(scope_bound(scope, i)));
		json_add_count(bucket, "calls", scope->buckets[i]);
	}
}

static void add_hooks(json_t *json, const struct profile *profile)
{
	static const char *const extents[] = {
		[SUBTRACTED_NONE] = "none",
		[SUBTRACTED_SOME] = "some",
		[SUBTRACTED_ALL] = "all",
	};
	double cost = profile->graph.timing_cost;

	json_add_count(json, "calls", profile->timed_calls);
	json_add_count(json, "cost_per_call_ns", whole_nanoseconds(cost));
	json_add_count(json, "cost_ns", whole_nanoseconds(cost * (double)profile->timed_calls));
	json_add_text(json, "subtracted", extents[profile->graph.subtracted]);
}

json_t *profile_json(const struct profile *profile)
{
	static const char *const heats[] = {
		[HEAT_SELF] = "self_ns",
		[HEAT_SAMPLES] = "samples",
		[HEAT_CALLS] = "calls",
	};
	json_t *root = json_object(), *coverage = json_add_object(root, "coverage"), *list;

	add_hits(coverage, &profile->sources.hits);
	list = json_add_array(coverage, "images");
	for_each(image, profile->sources.images)
		add_image(json_add_object(list, NULL), image);
	json_add_call_coverage(root, &profile->call_coverage);
	add_figures(json_add_object(root, "totals"), profile, &profile->sum);
	json_add_count(root, "sample_rate", profile->graph.rate);
	json_add_bool(root, "sample_rate_unchecked", profile->graph.rate_unchecked);
	if (profile->sum.timed)
		add_hooks(json_add_object(root, "hooks"), profile);
	else
		json_add(root, "hooks", json_null());
	json_add_text(root, "ranked_by", heats[profile->heat]);
	list = json_add_array(root, "functions");
	for_each_value(function, profile->ranked)
		add_function(list, profile, function);
	list = json_add_array(root, "timers");
	for_each_value(scope, profile->timers)
		add_timer(list, scope);
	json_add_latency(root, profile);
	json_add_stacks(root, profile);
	json_add_tasks(root, &profile->tasks);
	json_add_losses(root, profile->selection);
	json_add_diagnostics(root);
	return root;
}

static void add_points(json_t *json, const struct point_changes *changes)
{
	json_t *lists[POINT_KINDS], *branch;

	for (int kind = 0; kind < POINT_KINDS; kind++)
		lists[kind] = json_add_array(json, point_plurals[kind]);
	for_each_value(point, changes->points) {
		json_t *list = lists[point->kind];

		if (point->kind == POINT_FUNCTION) {
			json_add_text(list, NULL, point->name);
		} else if (point->kind == POINT_BRANCH || point->kind == POINT_CONDITION) {
			branch = json_add_object(list, NULL);
			json_add_count(branch, "line", point->line);
			json_add_count(branch, point->kind == POINT_BRANCH ? "branch" : "condition",
				       point->index);
		} else {
			json_add_count(list, NULL,
				       point->kind == POINT_LINE ? point->line : point->index);
		}
	}
}

static void add_coverage_changes(json_t *json, const struct comparison *comparison)
{
	json_t *gained = json_add_object(json, "gained"), *lost = json_add_object(json, "lost");
	json_t *files = json_add_array(json, "files");

	for (int kind = 0; kind < POINT_KINDS; kind++) {
		json_add_count(gained, point_plurals[kind], comparison->gained[kind]);
		json_add_count(lost, point_plurals[kind], comparison->lost[kind]);
	}
	for_each(change, comparison->files) {
		json_t *file = json_add_object(files, NULL);

		json_add_text(file, "path", change->source->path);
		json_add_text(file, "name", change->source->name);
		json_add_text(file, "image", change->source->image);
		add_points(json_add_object(file, "gained"), &change->gained);
		add_points(json_add_object(file, "lost"), &change->lost);
	}
}

static const char *const side_names[SIDES] = { "before", "after" };

static void add_changes(json_t *list, const struct comparison *comparison, bool timers)
{
	for_each(change, timers ? comparison->timers : comparison->functions) {
		json_t *named = add_named(list, change->name, change->image);

		for (int side = 0; side < SIDES; side++) {
			json_t *json = json_add_object(named, side_names[side]);

			if (timers) {
				json_add_count(json, "calls", change->figures[side].calls);
				json_add_count(json, "total_ns", change->figures[side].total);
				continue;
			}
			add_figures(json, comparison->sides[side], &change->figures[side]);
			if (comparison->sides[BEFORE]->graph.frames.count ||
			    comparison->sides[AFTER]->graph.frames.count) {
				json_add_costs(json_add_object(json, "inclusive"),
					       &change->inclusive[side]);
				json_add_costs(json_add_object(json, "innermost"),
					       &change->innermost[side]);
			}
		}
	}
}

json_t *comparison_json(const struct comparison *comparison)
{
	json_t *root = json_object();

	for (int side = 0; side < SIDES; side++) {
		const struct profile *profile = comparison->sides[side];
		json_t *json = json_add_object(root, side_names[side]);

		add_hits(json_add_object(json, "coverage"), &profile->sources.hits);
		add_figures(json_add_object(json, "totals"), profile, &profile->sum);
		json_add_stacks(json, profile);
		json_add_losses(json, profile->selection);
	}
	add_coverage_changes(json_add_object(root, "coverage"), comparison);
	add_changes(json_add_array(root, "functions"), comparison, false);
	add_changes(json_add_array(root, "timers"), comparison, true);
	json_add_diagnostics(root);
	return root;
}
