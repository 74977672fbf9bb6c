// SPDX-License-Identifier: GPL-2.0
/*
 * The five views of top: functions, scopes, images, losses and paths. Each is a list, and
 * most also have details of the selected row.
 */
#include "cli/top/top.h"

static struct grid new_grid(const struct delta *delta, const struct grid_column *columns,
			    const char *name_title, const char *note_title)
{
	return (struct grid){
		.columns = columns,
		.name_title = name_title,
		.note_title = note_title,
		.seconds = delta->before ? delta->now->time - delta->before->time : 0,
		.key = GRID_UNSORTED,
	};
}

static double figure(bool known, uint64_t value)
{
	return known ? (double)value : NAN;
}

static double ratio(double part, uint64_t whole)
{
	return whole || isnan(part) ? part / (double)whole : 0;
}

/* No figure unless the recording has time of those measures. */
static double stack_time(const struct delta *delta, const struct costs *costs,
			 unsigned int measures)
{
	return figure(costs_time(&delta->now->profile.stack_costs, measures),
		      costs_time(costs, measures));
}

/* And is not only a caller of the user's code, or a callee. */
static bool has_own_figures(const struct function *function)
{
	const struct figures *ever = &function->figures;

	return ever->calls || ever->samples || ever->timed ||
	       (is_profiled_code(function->start.build) &&
		costs_time(&function->inclusive, ALL_MEASURES));
}

static struct grid list_functions(const struct delta *delta)
{
	enum {
		SELF_SHARE = 1,
		SAMPLE_SHARE = 4
	};
	static const struct grid_column columns[GRID_COLUMNS] = {
		{ "self", CELL_TIME, true },	  { "%", CELL_SHARE, false },
		{ "total", CELL_TIME, true },	  { "samples", CELL_COUNT, true },
		{ "%", CELL_SHARE, false },	  { "calls", CELL_COUNT, true },
		{ "inclusive", CELL_TIME, true }, { "waiting", CELL_TIME, true },
	};
	struct grid grid = new_grid(delta, columns, "function", "image");
	const struct profile *profile = &delta->now->profile;
	struct figures sum = {};

	for_each(function, profile->graph.functions) {
		struct costs inclusive = delta_inclusive(delta, function);
		struct figures now = delta_function(delta, function);
		double self = figure(now.timed, now.self);
		double samples = figure(profile->sum.samples, now.samples);

		if (!has_own_figures(function))
			continue;
		*append(grid.rows) = (struct grid_row){
			demangled(function->name),
			function_image(function) ?: "",
			function,
			{ self, self, figure(now.timed, now.total), samples, samples,
			  figure(function->figures.calls, now.calls),
			  stack_time(delta, &inclusive, SAMPLED),
			  stack_time(delta, &inclusive, WAITING) },
		};
		sum.self += now.self;
		sum.samples += now.samples;
	}
	for_each(row, grid.rows) {
		row->cells[SELF_SHARE] = ratio(row->cells[SELF_SHARE], sum.self);
		row->cells[SAMPLE_SHARE] = ratio(row->cells[SAMPLE_SHARE], sum.samples);
	}
	return grid;
}

static struct grid list_neighbours(const struct delta *delta, struct call_list calls, bool callers)
{
	static const struct grid_column columns[GRID_COLUMNS] = {
		{ "total", CELL_TIME, true },
		{ "calls", CELL_COUNT, true },
	};
	struct grid grid = new_grid(delta, columns, callers ? "caller" : "callee", "");

	for_each_value(call, calls) {
		const struct function *other = callers ? call->caller : call->callee;
		struct figures now = delta_call(delta, call);

		*append(grid.rows) = (struct grid_row){
			demangled(other->name),
			"",
			other,
			{ figure(now.timed, now.total), (double)now.calls },
		};
	}
	grid_sort(&grid, 0);
	return grid;
}

/* Frees the grid. Its last line says how many rows found no room. */
static void draw_detail_grid(struct grid grid, struct area area)
{
	if (area.height > 2 && grid.rows.count >= (size_t)area.height) {
		area.height--;
		screen_put((struct area){ area.top + area.height, area.left, 1, area.width }, 0, 2,
			   A_NORMAL, "and %zu more", grid.rows.count - (area.height - 1));
	}
	grid_draw(&grid, area, 0, SIZE_MAX);
	if (!grid.rows.count)
		screen_put(area, 1, 2, A_NORMAL, "none recorded");
	free(grid.rows.items);
}

static struct area below_title(struct area area)
{
	area.top++;
	area.height--;
	return area;
}

static void draw_neighbours(const struct delta *delta, const void *item, struct area area)
{
	const struct function *function = item;
	struct area left = below_title(area), right = left;

	screen_put(area, 0, 0, A_BOLD, "%s", demangled(function->name));
	left.width = area.width / 2 - 1;
	right.left = area.width / 2;
	right.width -= right.left;
	draw_detail_grid(list_neighbours(delta, function->callers, true), left);
	draw_detail_grid(list_neighbours(delta, function->callees, false), right);
}

static struct grid list_scopes(const struct delta *delta)
{
	static const struct grid_column columns[GRID_COLUMNS] = {
		{ "total", CELL_TIME, true },	  { "calls", CELL_COUNT, true },
		{ "mean", CELL_TIME, false },	  { "least", CELL_TIME, false },
		{ "greatest", CELL_TIME, false },
	};
	struct grid grid = new_grid(delta, columns, "scope", "image");

	for_each(scope, delta->now->profile.scopes) {
		struct scope now = delta_scope(delta, scope);

		*append(grid.rows) = (struct grid_row){
			now.name,
			now.build->name,
			scope,
			{ (double)now.total, (double)now.calls,
			  ratio(figure(now.calls, now.total), now.calls), (double)now.min,
			  (double)now.max },
		};
	}
	return grid;
}

static void draw_histogram(const struct delta *delta, const void *item, struct area area)
{
	static const struct grid_column columns[GRID_COLUMNS] = {
		{ "under", CELL_TIME, false },
		{ "calls", CELL_COUNT, true },
		{ "%", CELL_SHARE, false },
	};
	static const char bar[] = "########################################";
	struct scope scope = delta_scope(delta, item);
	struct grid grid = new_grid(delta, columns, "", "");

	screen_put(area, 0, 0, A_BOLD, "%s at %s:%" PRIu64, scope.name, scope.file, scope.line);
	for (unsigned int i = 0; i < PROFBUF_BUCKETS; i++) {
		double calls = (double)scope.buckets[i], share = ratio(calls, scope.calls);
		size_t length = share < 1 ? (size_t)(share * (sizeof(bar) - 1)) : sizeof(bar) - 1;

		if (scope.buckets[i])
			*append(grid.rows) = (struct grid_row){
				bar + sizeof(bar) - 1 - length,
				"",
				NULL,
				{ i < PROFBUF_BUCKETS - 1 ? scope_bound(&scope, i) : NAN, calls,
				  share },
			};
	}
	draw_detail_grid(grid, below_title(area));
}

static struct grid list_images(const struct delta *delta)
{
	static const struct grid_column columns[GRID_COLUMNS] = {
		{ "hit", CELL_COUNT, false },	 { "counters", CELL_COUNT, false },
		{ "share", CELL_SHARE, false },	 { "new", CELL_COUNT, false },
		{ "samples", CELL_COUNT, true }, { "calls", CELL_COUNT, true },
	};
	struct grid grid = new_grid(delta, columns, "image", "");

	for_each(build, delta->now->selection.builds) {
		const struct build_totals *ever = totals_of(&delta->now->totals, build);
		struct build_totals now = delta_build(delta, build);
		double hit = figure(ever->counters, ever->hit);

		if (ever->counters || ever->calls || ever->samples)
			*append(grid.rows) = (struct grid_row){
				build->name,
				build->flags & PROFBUF_IMAGE_LOADED ? "" : "(unloaded)",
				build,
				{ hit, figure(ever->counters, ever->counters),
				  ratio(hit, ever->counters),
				  figure(ever->counters && delta->before, now.hit),
				  figure(ever->samples, now.samples),
				  figure(ever->calls, now.calls) },
			};
	}
	return grid;
}

static struct grid list_losses(const struct delta *delta)
{
	static const struct grid_column columns[GRID_COLUMNS] = {
		{ "count", CELL_COUNT, false },
		{ "new", CELL_COUNT, false },
	};
	struct grid grid = new_grid(delta, columns, "what", "");

	for_each(loss, delta->now->selection.losses) {
		*append(grid.rows) = (struct grid_row){
			loss_name(loss->cause),
			"",
			loss,
			{ (double)loss->count, figure(delta->before, delta_loss(delta, loss)) },
		};
	}
	return grid;
}

static void draw_remedy(const struct delta *delta, const void *item, struct area area)
{
	uint64_t cause = ((const struct loss *)item)->cause;

	screen_put(area, 0, 0, A_BOLD, "%s", loss_name(cause));
	screen_put(area, 1, 0, A_NORMAL, "%s", loss_remedy(cause) ?: "nothing wanted was lost");
}

static const struct grid_column path_columns[GRID_COLUMNS] = {
	{ "CPU", CELL_TIME, true },
	{ "blocked", CELL_TIME, true },
	{ "runnable", CELL_TIME, true },
};

static void add_path(struct grid *grid, const struct delta *delta, const struct path *path,
		     const char *name, bool inclusive)
{
	struct costs now = delta_path(delta, path, inclusive);

	*append(grid->rows) = (struct grid_row){
		name,
		"",
		path,
		{ stack_time(delta, &now, SAMPLED), stack_time(delta, &now, BLOCKED),
		  stack_time(delta, &now, RUNNABLE) },
	};
}

static struct grid list_paths(const struct delta *delta)
{
	struct grid grid = new_grid(delta, path_columns, "function < its callers", "");
	const struct snapshot *now = delta->now;

	for (size_t i = 0; i < now->paths.count; i++)
		if (now->path_rows[i].text)
			add_path(&grid, delta, &now->paths.items[i], now->path_rows[i].text, false);
	return grid;
}

static void draw_steps(const struct delta *delta, const void *item, struct area area)
{
	AUTO_FREE struct path_list steps = path_steps(delta->now->paths, item);
	struct grid grid = new_grid(delta, path_columns, "each step, with its callees", "");

	for (size_t i = steps.count; i--;)
		add_path(&grid, delta, steps.items[i], path_name(steps.items[i]), true);
	draw_detail_grid(grid, area);
}

static const char *const no_functions[] = {
	"No calls or samples have been recorded. Either:",
	"  profbuf start --calls --samples MODULE    needs no rebuild",
	"  profbuf build --timing -- make ...        gives self and total time",
	"and then make the module work.",
	NULL,
};

static const char *const no_scopes[] = {
	"No scope has run. Put PROFBUF_SCOPE(\"name\") in a module, and",
	"build it with 'profbuf build --scopes -- make ...'.",
	NULL,
};

static const char *const no_images[] = {
	"No image is being recorded. Load a module built with",
	"'profbuf build --coverage -- make ...', or use 'profbuf start'.",
	NULL,
};

static const char *const no_losses[] = { "Nothing has been lost.", NULL };

static const char *const no_paths[] = {
	"No stacks have been recorded. Use 'profbuf start --samples --waits MODULE',",
	"and then make the module work.",
	NULL,
};

const struct view views[VIEW_COUNT] = {
	{ "functions", no_functions, list_functions, draw_neighbours },
	{ "scopes", no_scopes, list_scopes, draw_histogram },
	{ "images", no_images, list_images, NULL },
	{ "losses", no_losses, list_losses, draw_remedy },
	{ "paths", no_paths, list_paths, draw_steps },
};
