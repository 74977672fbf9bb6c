// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/base/message.h"
#include "lib/report/sheet.h"
#include "lib/stream/record.h"
#include "lib/top/grid.h"

#define LEAST_NAME_WIDTH 18
#define GAP 2

/* Where things go. A column that is left out has no width. */
struct plan {
	int widths[GRID_COLUMNS];
	int name, note;
};

static bool is_filled(const struct grid *grid, int column)
{
	for (size_t i = 0; grid->columns[column].title && i < grid->count; i++)
		if (!isnan(grid->rows[i].cells[column]))
			return true;
	return false;
}

/* "%" is the share of the column before it, and would give the same order. */
static bool is_key(const struct grid *grid, int key)
{
	return key == GRID_BY_NAME ||
	       (is_filled(grid, key) && strcmp(grid->columns[key].title, "%") != 0);
}

static int compare_cells(double a, double b)
{
	return compare_numbers(isnan(b) ? -1 : b, isnan(a) ? -1 : a);
}

static int by_key(const void *a, const void *b, void *context)
{
	const struct grid_row *x = a, *y = b;
	int key = *(const int *)context, order = 0;

	for (int i = key; i < GRID_COLUMNS && !order; i++)
		order = compare_cells(x->cells[i], y->cells[i]);
	if (!order)
		order = strcmp(x->name, y->name);
	return order ? order : compare_numbers(x->item, y->item);
}

void grid_sort(struct grid *grid, int key)
{
	while (!is_key(grid, key))
		key++;
	grid->key = key;
	if (grid->count)
		qsort_r(grid->rows, grid->count, sizeof(*grid->rows), by_key, &key);
}

int grid_next_key(const struct grid *grid, int step)
{
	int key = grid->key, keys = GRID_BY_NAME + 1;

	do
		key = (key + step + keys) % keys;
	while (!is_key(grid, key));
	return key;
}

const char *grid_key_title(const struct grid *grid)
{
	return grid->key == GRID_BY_NAME ? "name" : grid->columns[grid->key].title;
}

static const char *title_suffix(const struct grid *grid, int column)
{
	return grid->columns[column].flow && grid->seconds ? "/s" : "";
}

static struct cell format_cell(const struct grid *grid, int column, double value)
{
	enum cell_kind kind = grid->columns[column].kind;
	bool rate = *title_suffix(grid, column);
	struct cell cell = { .text = "-" };

	if (rate)
		value /= grid->seconds;
	if (isnan(value))
		return cell;
	if (kind == CELL_TIME)
		return time_cell(value);
	if (kind == CELL_SHARE)
		snprintf(cell.text, sizeof(cell.text), "%.1f%%", 100 * value);
	else if (rate && value > 0 && value < 10)
		snprintf(cell.text, sizeof(cell.text), "%.1f", value);
	else
		cell = count_cell(value < 0x1p64 ? (uint64_t)(value + 0.5) : UINT64_MAX);
	return cell;
}

/* The least widths keep the columns still while the figures change. */
static int column_width(const struct grid *grid, int column)
{
	static const size_t least[] = { [CELL_COUNT] = 9, [CELL_TIME] = 8, [CELL_SHARE] = 6 };
	const struct grid_column *heading = &grid->columns[column];
	size_t width = strlen(heading->title) + strlen(title_suffix(grid, column));
	double greatest = 0;

	for (size_t i = 0; i < grid->count; i++)
		if (grid->rows[i].cells[column] > greatest)
			greatest = grid->rows[i].cells[column];
	width = MAX(width, strlen(format_cell(grid, column, greatest).text));
	return 1 + (int)MAX(width, least[heading->kind]);
}

/* A narrow screen loses columns from the right, but never the key. */
static struct plan make_plan(const struct grid *grid, int width)
{
	struct plan plan = { .name = GAP };
	int longest = (int)strlen(grid->name_title);

	for (int i = 0; i < GRID_COLUMNS; i++) {
		plan.widths[i] = is_filled(grid, i) ? column_width(grid, i) : 0;
		plan.name += plan.widths[i];
	}
	for (int i = GRID_COLUMNS - 1; i >= 0 && plan.name + LEAST_NAME_WIDTH > width; i--) {
		if (i == (grid->key == GRID_UNSORTED ? 0 : grid->key))
			continue;
		plan.name -= plan.widths[i];
		plan.widths[i] = 0;
	}
	for (size_t i = 0; i < grid->count; i++) {
		int name = put_fitted(NULL, grid->rows[i].name, width);

		longest = MAX(longest, name);
	}
	plan.note = plan.name + longest + GAP;
	return plan;
}

static void draw_titles(const struct grid *grid, struct area area, const struct plan *plan)
{
	int at = 0;

	screen_put(area, 0, 0, STYLE_HEADING, "%*s", area.width, "");
	for (int i = 0; i < GRID_COLUMNS; i++) {
		const char *suffix = title_suffix(grid, i);

		if (plan->widths[i])
			at = screen_put(area, 0, at, i == grid->key ? STYLE_MARKED : STYLE_HEADING,
					"%*s%s", plan->widths[i] - (int)strlen(suffix),
					grid->columns[i].title, suffix);
	}
	screen_put(area, 0, plan->name, grid->key == GRID_BY_NAME ? STYLE_MARKED : STYLE_HEADING,
		   "%s", grid->name_title);
	screen_put(area, 0, plan->note, STYLE_HEADING, "%s", grid->note_title);
}

void grid_draw(const struct grid *grid, struct area area, size_t first, size_t selected)
{
	struct plan plan = make_plan(grid, area.width);

	draw_titles(grid, area, &plan);
	for (int line = 1; line < area.height && first < grid->count; line++, first++) {
		enum style style = first == selected ? STYLE_REVERSE : STYLE_PLAIN;
		const struct grid_row *row = &grid->rows[first];
		int at = 0;

		screen_put(area, line, 0, style, "%*s", area.width, "");
		for (int i = 0; i < GRID_COLUMNS; i++)
			if (plan.widths[i])
				at = screen_put(area, line, at, style, "%*s", plan.widths[i],
						format_cell(grid, i, row->cells[i]).text);
		screen_put(area, line, plan.name, style, "%s", row->name);
		screen_put(area, line, plan.note, style, "%s", row->note);
	}
}
