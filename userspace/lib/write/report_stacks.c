// SPDX-License-Identifier: GPL-2.0
/*
 * Shows, for people and as JSON, what whole stacks tell: each function's time with its callees
 * included, the paths that take longest, and how the time is split among tasks and interrupts.
 */
#include "lib/write/write.h"

/* The functions that a row names of its path, unless all details are wanted. */
#define STEPS_IN_A_ROW 5

struct weighed {
	uint64_t time;
	const void *item;
};

NAMED_ARRAY(weighed_list, struct weighed);

static int heaviest_first(const void *left, const void *right)
{
	const struct weighed *a = left, *b = right;

	return cmp_int(b->time, a->time) ?: cmp_int(a->item, b->item);
}

static struct cell measure_cell(const struct costs *costs, unsigned int measures)
{
	return time_cell((double)costs_time(costs, measures));
}

static void set_times(struct table *table, const struct profile *profile, const struct costs *costs,
		      unsigned int measures)
{
	table_set(table, "share",
		  share_cell(costs_time(costs, measures),
			     costs_time(&profile->stack_costs, measures)));
	if (measures != WAITING) {
		table_set(table, "time", measure_cell(costs, measures));
		return;
	}
	table_set(table, "blocked", measure_cell(costs, BLOCKED));
	table_set(table, "runnable", measure_cell(costs, RUNNABLE));
	table_set(table, "sleeps", count_cell(costs->count[PROFBUF_MEASURE_BLOCKED]));
}

static void add_functions(struct document *document, const struct profile *profile,
			  const struct report_limits *limits, unsigned int measures)
{
	struct table *table = document_add_table(
		document,
		measures == WAITING ? "Functions by waiting, with their callees" :
				      "Functions by CPU time, with their callees",
		"function");
	AUTO_FREE struct weighed_list order = {};

	for_each(function, profile->graph.functions) {
		uint64_t time = costs_time(&function->inclusive, measures);
		const char *image = function_image(function);

		if (time && (limits->functions.count ?
				     words_mean_function(limits->functions, function->name, image) :
				     is_profiled_code(function->start.build)))
			*append(order) = (struct weighed){ time, function };
	}
	array_sort(order, heaviest_first);
	order.count = table_fit(table, order.count, limits->rows);
	for_each(row, order) {
		const struct function *function = row->item;

		table_add_row(table, demangled(function->name),
			      profile->selection->builds.count > 1 ? function_image(function) :
								     NULL);
		set_times(table, profile, &function->inclusive, measures);
		if (measures != WAITING)
			table_set(table, "self", measure_cell(&function->innermost, measures));
		if (profile->sum.calls)
			table_set(table, "calls", count_cell(function->figures.calls));
	}
	if (!order.count)
		table->note = xstrdup("No function matches --function.");
}

static bool passes_through(struct paths paths, const struct path *path, struct words functions)
{
	AUTO_FREE struct path_list steps = path_steps(paths, path);

	for_each_value(step, steps)
		if (words_mean_function(functions, step->function->name,
					function_image(step->function)))
			return true;
	return false;
}

static void add_paths(struct document *document, const struct profile *profile, struct paths paths,
		      const struct report_limits *limits, unsigned int measures)
{
	struct table *table = document_add_table(
		document, measures == WAITING ? "Paths that wait longest" : "Hottest paths",
		"path");
	size_t steps = limits->neighbours == SIZE_MAX ? SIZE_MAX : STEPS_IN_A_ROW, count = 0;
	AUTO_FREE struct path_list ranked = paths_rank(paths, measures);

	for_each_value(path, ranked) {
		AUTO_FREE char *text = NULL;

		if (!passes_through(paths, path, limits->functions) || count++ >= limits->rows)
			continue;
		text = path_text(paths, path, steps);
		table_add_row(table, text, NULL);
		set_times(table, profile, &path->innermost, measures);
	}
	table_fit(table, count, limits->rows);
	if (!count)
		table->note = xstrdup("No function matches --function.");
}

static struct weighed_list rank_actors(const struct profile *profile)
{
	struct weighed_list order = {};

	for_each(actor, profile->graph.actors)
		if (costs_time(&actor->costs, ALL_MEASURES))
			*append(order) =
				(struct weighed){ costs_time(&actor->costs, ALL_MEASURES), actor };
	array_sort(order, heaviest_first);
	return order;
}

static void add_actors(struct document *document, const struct profile *profile, size_t limit)
{
	struct table *table = document_add_table(document, "Time by task", "task");
	AUTO_FREE struct weighed_list order = rank_actors(profile);

	order.count = table_fit(table, order.count, limit);
	for_each(row, order) {
		const struct actor *actor = row->item;

		table_add_row(table, actor->name, NULL);
		if (costs_time(&profile->stack_costs, SAMPLED))
			table_set(table, "CPU", measure_cell(&actor->costs, SAMPLED));
		if (!costs_time(&profile->stack_costs, WAITING))
			continue;
		table_set(table, "blocked", measure_cell(&actor->costs, BLOCKED));
		table_set(table, "runnable", measure_cell(&actor->costs, RUNNABLE));
	}
}

void document_add_stacks(struct document *document, const struct profile *profile,
			 const struct report_limits *limits)
{
	AUTO_FREE struct paths paths = paths_find(&profile->graph, PATHS_BRIEF);
	const struct costs *sum = &profile->stack_costs;

	document->flame = (struct flame){ { profile }, 1, ALL_MEASURES };
	if (costs_time(sum, SAMPLED))
		add_functions(document, profile, limits, SAMPLED);
	if (costs_time(sum, SAMPLED | TIMED))
		add_paths(document, profile, paths, limits, profile_running_measure(profile));
	if (costs_time(sum, WAITING)) {
		add_functions(document, profile, limits, WAITING);
		add_paths(document, profile, paths, limits, WAITING);
	}
	if (costs_time(sum, SAMPLED | WAITING) && !limits->functions.count)
		add_actors(document, profile, limits->rows);
}

void json_add_costs(json_t *json, const struct costs *costs)
{
	static const char *const names[PROFBUF_MEASURES][2] = {
		[PROFBUF_MEASURE_SAMPLED] = { "samples", "cpu_ns" },
		[PROFBUF_MEASURE_BLOCKED] = { "sleeps", "blocked_ns" },
		[PROFBUF_MEASURE_RUNNABLE] = { "delays", "runnable_ns" },
		[PROFBUF_MEASURE_TIMED] = { "timed_calls", "timed_ns" },
	};

	for (int measure = 0; measure < PROFBUF_MEASURES; measure++) {
		json_add_count(json, names[measure][0], costs->count[measure]);
		json_add_count(json, names[measure][1], costs->time[measure]);
	}
}

static void json_add_paths(json_t *list, const struct profile *profile)
{
	AUTO_FREE struct paths paths = paths_find(&profile->graph, PATHS_BRIEF);
	AUTO_FREE struct path_list ranked = paths_rank(paths, ALL_MEASURES);

	for_each_value(path, ranked) {
		AUTO_FREE struct path_list steps = path_steps(paths, path);
		json_t *json = json_add_object(list, NULL);
		json_t *functions = json_add_array(json, "functions");

		for_each_value(step, steps)
			json_add_text(functions, NULL, step->function->name);
		json_add_costs(json, &path->innermost);
	}
}

void json_add_stacks(json_t *root, const struct profile *profile)
{
	AUTO_FREE struct weighed_list actors = rank_actors(profile);
	json_t *json = json_add_object(root, "stacks"), *list;

	json_add_costs(json_add_object(json, "totals"), &profile->stack_costs);
	list = json_add_array(json, "tasks");
	for_each(row, actors) {
		const struct actor *actor = row->item;
		json_t *item = json_add_object(list, NULL);

		json_add_text(item, "name", actor->name);
		json_add_text(item, "context", context_names[actor->context]);
		json_add_costs(item, &actor->costs);
	}
	json_add_paths(json_add_array(json, "paths"), profile);
}
