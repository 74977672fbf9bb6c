// SPDX-License-Identifier: GPL-2.0
/*
 * Sorts and draws a table of top's: columns of figures, then a name and a note.
 * Figures are formatted only for the rows on the screen, as a report formats them.
 */
#include "cli/top/top.h"

#define MIN_NAME_WIDTH 18
#define GAP 2

/* A column that is left out has no width. @name and @note are where those start. */
struct grid_layout {
	int widths[GRID_COLUMNS];
	int name, note;
};

static bool is_filled(const struct grid *grid, int column)
{
	for_each(row, grid->rows)
		if (grid->columns[column].title && !isnan(row->cells[column]))
			return true;
	return false;
}

/* "%" is the share of the column before it, and would give the same order. */
static bool is_key(const struct grid *grid, int key)
{
	return key == GRID_BY_NAME ||
	       (is_filled(grid, key) && !streq(grid->columns[key].title, "%"));
}

static int compare_cells(double a, double b)
{
	return cmp_int(isnan(b) ? -1 : b, isnan(a) ? -1 : a);
}

static int by_key(const void *a, const void *b, void *context)
{
	const struct grid_row *x = a, *y = b;
	int key = *(const int *)context, order = 0;

	for (int i = key; i < GRID_COLUMNS && !order; i++)
		order = compare_cells(x->cells[i], y->cells[i]);
	return order ?: strcmp(x->name, y->name) ?: cmp_int(x->item, y->item);
}

void grid_sort(struct grid *grid, int key)
{
	while (!is_key(grid, key))
		key++;
	grid->key = key;
	if (grid->rows.count)
		qsort_r(grid->rows.items, grid->rows.count, item_size(grid->rows), by_key, &key);
}

int grid_next_key(const struct grid *grid, int step)
{
	int key = grid->key, keys = GRID_BY_NAME + 1;

	do
		key = (key + step + keys) % keys;
	while (!is_key(grid, key));
	return key;
}

static const char *title_suffix(const struct grid *grid, int column)
{
	return grid->columns[column].rate && grid->seconds ? "/s" : "";
}

static struct cell format_cell(const struct grid *grid, int column, double value)
{
	bool rate = *title_suffix(grid, column);
	struct cell cell = { .text = "-" };

	if (rate)
		value /= grid->seconds;
	if (isnan(value))
		return cell;
	if (grid->columns[column].kind == CELL_TIME)
		return time_cell(value);
	if (grid->columns[column].kind == CELL_SHARE)
		snprintf(cell.text, sizeof(cell.text), "%.1f%%", 100 * value);
	else if (rate && value > 0 && value < 10)
		snprintf(cell.text, sizeof(cell.text), "%.1f", value);
	else
		cell = count_cell(value < 0x1p64 ? (uint64_t)(value + 0.5) : UINT64_MAX);
	return cell;
}

/* The minimum widths keep the columns still while the figures change. */
static int column_width(const struct grid *grid, int column)
{
	static const size_t minimum[] = { [CELL_COUNT] = 9, [CELL_TIME] = 8, [CELL_SHARE] = 6 };
	const struct grid_column *heading = &grid->columns[column];
	size_t width = strlen(heading->title) + strlen(title_suffix(grid, column));
	double max = 0;

	for_each(row, grid->rows)
		if (row->cells[column] > max)
			max = row->cells[column];
	width = MAX(width, strlen(format_cell(grid, column, max).text));
	return 1 + (int)MAX(width, minimum[heading->kind]);
}

/* A narrow screen loses columns from the right, but never the key. */
static struct grid_layout lay_out(const struct grid *grid, int width)
{
	struct grid_layout layout = { .name = GAP };
	int longest = (int)strlen(grid->name_title);

	for (int i = 0; i < GRID_COLUMNS; i++) {
		layout.widths[i] = is_filled(grid, i) ? column_width(grid, i) : 0;
		layout.name += layout.widths[i];
	}
	for (int i = GRID_COLUMNS - 1; i >= 0 && layout.name + MIN_NAME_WIDTH > width; i--) {
		if (i == (grid->key == GRID_UNSORTED ? 0 : grid->key))
			continue;
		layout.name -= layout.widths[i];
		layout.widths[i] = 0;
	}
	for_each(row, grid->rows) {
		int name = put_fitted(NULL, row->name, width);

		longest = MAX(longest, name);
	}
	layout.note = layout.name + longest + GAP;
	return layout;
}

static attr_t title_style(const struct grid *grid, int key)
{
	return key == grid->key ? A_UNDERLINE | A_BOLD : A_UNDERLINE;
}

static void draw_titles(const struct grid *grid, struct area area, const struct grid_layout *layout)
{
	int at = 0;

	screen_put(area, 0, 0, A_UNDERLINE, "%*s", area.width, "");
	for (int i = 0; i < GRID_COLUMNS; i++) {
		const char *suffix = title_suffix(grid, i);

		if (layout->widths[i])
			at = screen_put(area, 0, at, title_style(grid, i), "%*s%s",
					layout->widths[i] - (int)strlen(suffix),
					grid->columns[i].title, suffix);
	}
	screen_put(area, 0, layout->name, title_style(grid, GRID_BY_NAME), "%s", grid->name_title);
	screen_put(area, 0, layout->note, A_UNDERLINE, "%s", grid->note_title);
}

void grid_draw(const struct grid *grid, struct area area, size_t first, size_t selected)
{
	struct grid_layout layout = lay_out(grid, area.width);

	draw_titles(grid, area, &layout);
	for (int line = 1; line < area.height && first < grid->rows.count; line++, first++) {
		attr_t style = first == selected ? A_REVERSE : A_NORMAL;
		const struct grid_row *row = &grid->rows.items[first];
		int at = 0;

		screen_put(area, line, 0, style, "%*s", area.width, "");
		for (int i = 0; i < GRID_COLUMNS; i++)
			if (layout.widths[i])
				at = screen_put(area, line, at, style, "%*s", layout.widths[i],
						format_cell(grid, i, row->cells[i]).text);
		screen_put(area, line, layout.name, style, "%s", row->name);
		screen_put(area, line, layout.note, style, "%s", row->note);
	}
}
