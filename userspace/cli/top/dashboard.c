// SPDX-License-Identifier: GPL-2.0
/*
 * top's main loop. It draws the tabs, a notice, the chosen view and the keys, and acts on
 * what the user presses. It holds two snapshots, however long it runs.
 */
#include "cli/top/top.h"

#define NEW_RECORDING_SECONDS 10

/* A lower screen does without details, and then without all but the list. */
#define HEIGHT_FOR_DETAILS 16
#define HEIGHT_FOR_FRAME 6

#define WIDTH_FOR_TABS 80
#define CONTROL_L 12

/* Where the user is in each view. */
static struct view_position {
	int key; /* to sort by */
	size_t first, selected; /* rows */
	char *name, *note; /* of the row that the selection follows; NULL keeps it at the top */
} positions[VIEW_COUNT];

static struct delta latest;
static int error; /* of the last attempt at a snapshot */
static double restarted; /* when a new recording was last noticed, or 0 */
static bool show_totals, paused;
static int view;
static int page; /* rows of the list when it was last drawn */

static struct delta shown_delta(void)
{
	return (struct delta){ show_totals ? NULL : latest.before, latest.now };
}

/* The view's list in order, with the selection on the row that it follows. */
static struct grid sorted_list(void)
{
	struct view_position *position = &positions[view];
	struct delta delta = shown_delta();
	struct grid grid = views[view].list(&delta);
	size_t start = position->selected;

	grid_sort(&grid, position->key);
	position->selected = 0;
	/* Two scopes can have one name, so the search starts where the selection was. */
	for (size_t i = 0; position->name && i < grid.rows.count; i++) {
		const struct grid_row *row = &grid.rows.items[(start + i) % grid.rows.count];

		if (streq(row->name, position->name) && streq(row->note, position->note)) {
			position->selected = row - grid.rows.items;
			break;
		}
	}
	return grid;
}

static void draw_tabs(const struct grid *grid, struct area area)
{
	int at = 0;

	for (int i = 0; i < VIEW_COUNT; i++)
		if (i == view || area.width >= WIDTH_FOR_TABS)
			at = screen_put(area, 0, at, i == view ? A_REVERSE : A_NORMAL, " %d %s ",
					i + 1, views[i].name);
	if (paused)
		at = screen_put(area, 0, at, A_BOLD, " PAUSED");
	if (grid->seconds)
		at = screen_put(area, 0, at, A_NORMAL, " last %.*f s", grid->seconds < 0.1 ? 2 : 1,
				grid->seconds);
	else
		at = screen_put(area, 0, at, A_NORMAL, " totals");
	if (grid->rows.count)
		screen_put(area, 0, at, A_NORMAL, ", by %s",
			   grid->key == GRID_BY_NAME ? "name" : grid->columns[grid->key].title);
}

static const struct loss *worst_loss(void)
{
	const struct loss *worst = NULL;

	for_each(loss, latest.now->selection.losses)
		if (loss_remedy(loss->cause) && (!worst || loss->count > worst->count))
			worst = loss;
	return worst;
}

static bool is_idle(void)
{
	const struct profile *now = &latest.now->profile;
	const struct profile *before = latest.before ? &latest.before->profile : NULL;

	return before && (now->sum.calls || now->sum.samples) &&
	       now->sum.calls == before->sum.calls && now->sum.samples == before->sum.samples &&
	       !memcmp(&now->stack_costs, &before->stack_costs, sizeof(now->stack_costs));
}

/* There is room for one notice, so these are in order of importance. */
static void draw_notice(struct area area)
{
	const struct loss *loss = worst_loss();

	if (error == -ENOENT)
		screen_put(area, 1, 1, A_BOLD,
			   "profbuf.ko has gone. These are its last figures; waiting for it.");
	else if (error)
		screen_put(area, 1, 1, A_BOLD, "These figures are old: %s", netlink_problem(error));
	else if (restarted && latest.now->time < restarted + NEW_RECORDING_SECONDS)
		screen_put(area, 1, 1, A_BOLD, "A new recording has begun, from zero.");
	else if (loss)
		screen_put(area, 1, 1, A_BOLD, "%s %s; see view 4", count_cell(loss->count).text,
			   loss_name(loss->cause));
	else if (is_idle())
		screen_put(area, 1, 1, A_NORMAL,
			   "No new calls or samples. 'profbuf status' shows what is started.");
	else if (latest.now->profile.graph.timing_cost)
		screen_put(area, 1, 1, A_NORMAL, "The timing hooks cost %s a call.",
			   time_cell(latest.now->profile.graph.timing_cost).text);
}

static void draw_keys(struct area area)
{
	const char *const keys[][2] = {
		{ "q", "quit" },
		{ "Tab", "view" },
		{ "s", "sort" },
		{ "t", show_totals ? "rates" : "totals" },
		{ "p", paused ? "resume" : "pause" },
		{ "Up/Down", "select" },
	};
	int line = area.height - 1, at = 1;

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (at + (int)(strlen(keys[i][0]) + 1 + strlen(keys[i][1])) > area.width)
			break;
		at = screen_put(area, line, at, A_BOLD, "%s", keys[i][0]);
		at = screen_put(area, line, at, A_NORMAL, " %s  ", keys[i][1]);
	}
}

static void draw_list(const struct grid *grid, struct area area, bool details)
{
	struct view_position *position = &positions[view];
	struct delta delta = shown_delta();
	struct area lower = area;

	if (details && views[view].draw_details) {
		lower.height = area.height * 2 / 5;
		lower.top += area.height - lower.height;
		area.height -= lower.height + 1;
		views[view].draw_details(&delta, grid->rows.items[position->selected].item, lower);
	}
	/* Scroll no more than it takes to fill the page and to show the selection. */
	page = MAX(area.height - 1, 1);
	position->first = MIN(position->first, sub_saturating(grid->rows.count, page));
	position->first = MIN(position->first, position->selected);
	position->first = MAX(position->first, sub_saturating(position->selected + 1, page));
	grid_draw(grid, area, position->first, position->selected);
}

static void draw(const struct grid *grid)
{
	struct area whole = { .height = LINES, .width = COLS }, body = whole;

	erase();
	if (whole.height >= HEIGHT_FOR_FRAME) {
		draw_tabs(grid, whole);
		draw_notice(whole);
		draw_keys(whole);
		body.top += 2;
		body.height -= 3;
	}
	if (grid->rows.count)
		draw_list(grid, body, whole.height >= HEIGHT_FOR_DETAILS);
	for (int i = 0; !grid->rows.count && views[view].hint[i]; i++)
		screen_put(body, i, 1, A_NORMAL, "%s", views[view].hint[i]);
	refresh();
}

/* Above the first row, the selection follows no row, and stays at the top. */
static void move_selection(const struct grid *grid, long rows)
{
	struct view_position *position = &positions[view];
	long row = MIN((long)position->selected + rows, (long)grid->rows.count - 1);

	free(position->name);
	free(position->note);
	position->selected = MAX(row, 0);
	position->name = row < 0 ? NULL : xstrdup(grid->rows.items[row].name);
	position->note = row < 0 ? NULL : xstrdup(grid->rows.items[row].note);
}

static void handle_key(const struct grid *grid, int key)
{
	if (key >= '1' && key < '1' + VIEW_COUNT)
		view = key - '1';
	else if (key == '\t')
		view = (view + 1) % VIEW_COUNT;
	else if (key == 't')
		show_totals = !show_totals;
	else if (key == 'p' || key == ' ')
		paused = !paused;
	else if ((key == 's' || key == KEY_RIGHT || key == KEY_LEFT) && grid->rows.count)
		positions[view].key = grid_next_key(grid, key == KEY_LEFT ? -1 : 1);
	else if (key == KEY_UP || key == 'k')
		move_selection(grid, -1);
	else if (key == KEY_DOWN || key == 'j')
		move_selection(grid, 1);
	else if (key == KEY_PPAGE)
		move_selection(grid, -page);
	else if (key == KEY_NPAGE)
		move_selection(grid, page);
	else if (key == KEY_HOME || key == 'g')
		move_selection(grid, -(long)grid->rows.count);
	else if (key == KEY_END || key == 'G')
		move_selection(grid, (long)grid->rows.count);
	else if (key == CONTROL_L)
		clearok(curscr, true); /* the kernel's log may have been written over the screen */
}

void dashboard_run(double period, bool totals)
{
	double due;

	show_totals = totals;
	error = delta_advance(&latest);
	if (error)
		die("cannot take a snapshot: %s", netlink_problem(error));
	screen_open();
	due = latest.now->time + period;

	for (int key = ERR; key != 'q';) {
		AUTO_FREE struct grid grid = {};

		/* The wait starts after a snapshot, so slow ones cannot starve the keys. */
		if (!paused && seconds_now() >= due) {
			error = delta_advance(&latest);
			if (!error && !latest.before)
				restarted = latest.now->time;
			due = seconds_now() + period;
		}
		grid = sorted_list();
		draw(&grid);
		key = screen_wait(paused ? seconds_now() + period : due);
		handle_key(&grid, key);
	}
}
