// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/model/losses.h"
#include "lib/top/views.h"

static struct grid new_grid(const struct period *period, const struct grid_column *columns,
			    const char *name_title, const char *note_title)
{
	return (struct grid){
		.columns = columns,
		.name_title = name_title,
		.note_title = note_title,
		.seconds = period->before ? period->now->time - period->before->time : 0,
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

static const char *image_name(const struct function *function)
{
	return function->start.build ? function->start.build->name : "";
}

static struct grid list_functions(const struct period *period)
{
	enum {
		SELF_SHARE = 1,
		SAMPLE_SHARE = 4
	};
	static const struct grid_column columns[GRID_COLUMNS] = {
		{ "self", CELL_TIME, true },  { "%", CELL_SHARE, false },
		{ "total", CELL_TIME, true }, { "samples", CELL_COUNT, true },
		{ "%", CELL_SHARE, false },   { "calls", CELL_COUNT, true },
	};
	struct grid grid = new_grid(period, columns, "function", "image");
	const struct profile *profile = &period->now->profile;
	struct figures sum = {};

	for (size_t i = 0; i < profile->graph.function_count; i++) {
		const struct function *function = &profile->graph.functions[i];
		const struct figures *ever = &profile->functions[i];
		struct figures now = period_function(period, i);
		double self = figure(now.timed, now.self);
		double samples = figure(profile->sum.samples, now.samples);

		if (!ever->calls && !ever->samples && !ever->timed)
			continue; /* known only as a caller */
		*append(grid.rows, grid.count) = (struct grid_row){
			function->name,
			image_name(function),
			i,
			{ self, self, figure(now.timed, now.total), samples, samples,
			  figure(ever->calls, now.calls) },
		};
		sum.self += now.self;
		sum.samples += now.samples;
	}
	for (size_t i = 0; i < grid.count; i++) {
		double *cells = grid.rows[i].cells;

		cells[SELF_SHARE] = ratio(cells[SELF_SHARE], sum.self);
		cells[SAMPLE_SHARE] = ratio(cells[SAMPLE_SHARE], sum.samples);
	}
	return grid;
}

static struct grid list_neighbours(const struct period *period, size_t function, bool callers)
{
	static const struct grid_column columns[GRID_COLUMNS] = {
		{ "total", CELL_TIME, true },
		{ "calls", CELL_COUNT, true },
	};
	struct grid grid = new_grid(period, columns, callers ? "caller" : "callee", "");
	const struct profile *profile = &period->now->profile;

	for (size_t i = 0; i < profile->edge_count; i++) {
		const struct edge *edge = &profile->edges[i];
		size_t other = callers ? edge->caller : edge->callee;
		struct figures now;

		if ((callers ? edge->callee : edge->caller) != function)
			continue;
		now = period_edge(period, edge);
		*append(grid.rows, grid.count) = (struct grid_row){
			profile->graph.functions[other].name,
			"",
			other,
			{ figure(now.timed, now.total), (double)now.calls },
		};
	}
	grid_sort(&grid, 0);
	return grid;
}

/* Frees the grid. Its last line says how many rows found no room. */
static void draw_part(struct grid grid, struct area area)
{
	if (area.height > 2 && grid.count >= (size_t)area.height) {
		area.height--;
		screen_put((struct area){ area.top + area.height, area.left, 1, area.width }, 0, 2,
			   STYLE_PLAIN, "and %zu more", grid.count - (area.height - 1));
	}
	grid_draw(&grid, area, 0, SIZE_MAX);
	if (!grid.count)
		screen_put(area, 1, 2, STYLE_PLAIN, "none recorded");
	free(grid.rows);
}

static struct area below_title(struct area area)
{
	area.top++;
	area.height--;
	return area;
}

static void draw_neighbours(const struct period *period, size_t function, struct area area)
{
	struct area left = below_title(area), right = left;

	screen_put(area, 0, 0, STYLE_STRONG, "%s",
		   period->now->profile.graph.functions[function].name);
	left.width = area.width / 2 - 1;
	right.left = area.width / 2;
	right.width -= right.left;
	draw_part(list_neighbours(period, function, true), left);
	draw_part(list_neighbours(period, function, false), right);
}

static struct grid list_scopes(const struct period *period)
{
	static const struct grid_column columns[GRID_COLUMNS] = {
		{ "total", CELL_TIME, true },	  { "calls", CELL_COUNT, true },
		{ "mean", CELL_TIME, false },	  { "least", CELL_TIME, false },
		{ "greatest", CELL_TIME, false },
	};
	struct grid grid = new_grid(period, columns, "scope", "image");
	const struct scopes *scopes = &period->now->profile.scopes;

	for (size_t i = 0; i < scopes->count; i++) {
		struct scope now = period_scope(period, &scopes->list[i]);

		*append(grid.rows, grid.count) = (struct grid_row){
			now.name,
			now.build->name,
			i,
			{ (double)now.total, (double)now.calls,
			  ratio(figure(now.calls, now.total), now.calls), (double)now.least,
			  (double)now.greatest },
		};
	}
	return grid;
}

static void draw_histogram(const struct period *period, size_t item, struct area area)
{
	static const struct grid_column columns[GRID_COLUMNS] = {
		{ "under", CELL_TIME, false },
		{ "calls", CELL_COUNT, true },
		{ "%", CELL_SHARE, false },
	};
	static const char bar[] = "########################################";
	struct scope scope = period_scope(period, &period->now->profile.scopes.list[item]);
	struct grid grid = new_grid(period, columns, "", "");

	screen_put(area, 0, 0, STYLE_STRONG, "%s at %s:%" PRIu64, scope.name, scope.file,
		   scope.line);
	for (unsigned int i = 0; i < PROFBUF_BUCKETS; i++) {
		double calls = (double)scope.buckets[i], share = ratio(calls, scope.calls);
		size_t length = share < 1 ? (size_t)(share * (sizeof(bar) - 1)) : sizeof(bar) - 1;

		if (scope.buckets[i])
			*append(grid.rows, grid.count) = (struct grid_row){
				bar + sizeof(bar) - 1 - length,
				"",
				i,
				{ i < PROFBUF_BUCKETS - 1 ? scope_bound(&scope, i) : NAN, calls,
				  share },
			};
	}
	draw_part(grid, below_title(area));
}

static struct grid list_images(const struct period *period)
{
	static const struct grid_column columns[GRID_COLUMNS] = {
		{ "hit", CELL_COUNT, false },	 { "counters", CELL_COUNT, false },
		{ "share", CELL_SHARE, false },	 { "new", CELL_COUNT, false },
		{ "samples", CELL_COUNT, true }, { "calls", CELL_COUNT, true },
	};
	struct grid grid = new_grid(period, columns, "image", "");
	const struct selection *selection = &period->now->selection;

	for (size_t i = 0; i < selection->build_count; i++) {
		const struct build *build = &selection->builds[i];
		const struct totals *ever = totals_of(&period->now->survey, build);
		struct totals now = period_image(period, build);
		double hit = figure(ever->counters, ever->hit);

		if (ever->counters || ever->calls || ever->samples)
			*append(grid.rows, grid.count) = (struct grid_row){
				build->name,
				build->flags & PROFBUF_IMAGE_LOADED ? "" : "(unloaded)",
				i,
				{ hit, figure(ever->counters, ever->counters),
				  ratio(hit, ever->counters),
				  figure(ever->counters && period->before, now.hit),
				  figure(ever->samples, now.samples),
				  figure(ever->calls, now.calls) },
			};
	}
	return grid;
}

static struct grid list_losses(const struct period *period)
{
	static const struct grid_column columns[GRID_COLUMNS] = {
		{ "count", CELL_COUNT, false },
		{ "new", CELL_COUNT, false },
	};
	struct grid grid = new_grid(period, columns, "what", "");
	const struct selection *selection = &period->now->selection;

	for (size_t i = 0; i < selection->loss_count; i++) {
		const struct loss *loss = &selection->losses[i];

		*append(grid.rows, grid.count) = (struct grid_row){
			loss_name(loss->cause),
			"",
			i,
			{ (double)loss->count, figure(period->before, period_loss(period, loss)) },
		};
	}
	return grid;
}

static void draw_remedy(const struct period *period, size_t item, struct area area)
{
	uint64_t cause = period->now->selection.losses[item].cause;

	screen_put(area, 0, 0, STYLE_STRONG, "%s", loss_name(cause));
	screen_put(area, 1, 0, STYLE_PLAIN, "%s", loss_remedy(cause) ?: "nothing wanted was lost");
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

const struct view views[VIEW_COUNT] = {
	{ "functions", no_functions, list_functions, draw_neighbours },
	{ "scopes", no_scopes, list_scopes, draw_histogram },
	{ "images", no_images, list_images, NULL },
	{ "losses", no_losses, list_losses, draw_remedy },
};
