// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/model/losses.h"
#include "lib/report/sheet.h"
#include "lib/send/netlink.h"
#include "lib/top/dashboard.h"

#define NEWS_SECONDS 10

/* A lower screen does without details, and then without all but the list. */
#define HEIGHT_FOR_DETAILS 16
#define HEIGHT_FOR_FRAME 6

#define WIDTH_FOR_TABS 72

void dashboard_update(struct dashboard *dashboard)
{
	struct reading *fresh;

	dashboard->error = reading_take(&fresh, dashboard->now);
	if (dashboard->error)
		return;
	reading_free(dashboard->before);
	dashboard->before = dashboard->now;
	dashboard->now = fresh;
	if (dashboard->before && dashboard->before->recording != fresh->recording) {
		reading_free(dashboard->before);
		dashboard->before = NULL;
		dashboard->renewed = fresh->time;
	}
}

static struct period shown_period(const struct dashboard *dashboard)
{
	return (struct period){ dashboard->totals ? NULL : dashboard->before, dashboard->now };
}

/* The view's list in order, with the selection on the row that it follows. */
static struct grid arrange(struct dashboard *dashboard)
{
	struct bookmark *mark = &dashboard->bookmarks[dashboard->view];
	struct period period = shown_period(dashboard);
	struct grid grid = views[dashboard->view].list(&period);
	size_t start = mark->selected;

	grid_sort(&grid, mark->key);
	mark->selected = 0;
	/* Two scopes can have one name, so the search starts where the selection was. */
	for (size_t i = 0; mark->name && i < grid.count; i++) {
		const struct grid_row *row = &grid.rows[(start + i) % grid.count];

		if (!strcmp(row->name, mark->name) && !strcmp(row->note, mark->note)) {
			mark->selected = row - grid.rows;
			break;
		}
	}
	return grid;
}

static void draw_tabs(const struct dashboard *dashboard, const struct grid *grid, struct area area)
{
	int at = 0;

	for (int i = 0; i < VIEW_COUNT; i++)
		if (i == dashboard->view || area.width >= WIDTH_FOR_TABS)
			at = screen_put(area, 0, at,
					i == dashboard->view ? STYLE_REVERSE : STYLE_PLAIN,
					" %d %s ", i + 1, views[i].name);
	if (dashboard->paused)
		at = screen_put(area, 0, at, STYLE_STRONG, " PAUSED");
	if (grid->seconds)
		at = screen_put(area, 0, at, STYLE_PLAIN, " last %.*f s",
				grid->seconds < 0.1 ? 2 : 1, grid->seconds);
	else
		at = screen_put(area, 0, at, STYLE_PLAIN, " totals");
	if (grid->count)
		screen_put(area, 0, at, STYLE_PLAIN, ", by %s", grid_key_title(grid));
}

static const struct loss *worst_loss(const struct selection *selection)
{
	const struct loss *worst = NULL;

	for (size_t i = 0; i < selection->loss_count; i++) {
		const struct loss *loss = &selection->losses[i];

		if (loss_remedy(loss->cause) && (!worst || loss->count > worst->count))
			worst = loss;
	}
	return worst;
}

static bool is_idle(const struct dashboard *dashboard)
{
	const struct period period = { dashboard->before, dashboard->now };
	const struct figures *sum = &period.now->profile.sum;

	return period.before && (sum->calls || sum->samples) &&
	       sum->calls == period.before->profile.sum.calls &&
	       sum->samples == period.before->profile.sum.samples;
}

/* The one thing that most needs saying. */
static void draw_notice(const struct dashboard *dashboard, struct area area)
{
	const struct reading *now = dashboard->now;
	const struct loss *loss = worst_loss(&now->selection);

	if (dashboard->error == -ENOENT)
		screen_put(area, 1, 1, STYLE_STRONG,
			   "profbuf.ko has gone. These are its last figures; waiting for it.");
	else if (dashboard->error)
		screen_put(area, 1, 1, STYLE_STRONG, "These figures are old: %s",
			   netlink_problem(dashboard->error));
	else if (dashboard->renewed && now->time < dashboard->renewed + NEWS_SECONDS)
		screen_put(area, 1, 1, STYLE_STRONG, "A new recording has begun, from zero.");
	else if (loss)
		screen_put(area, 1, 1, STYLE_STRONG, "%s %s; see view 4",
			   count_cell(loss->count).text, loss_name(loss->cause));
	else if (is_idle(dashboard))
		screen_put(area, 1, 1, STYLE_PLAIN,
			   "No new calls or samples. 'profbuf status' shows what is started.");
	else if (now->profile.graph.timing_cost)
		screen_put(area, 1, 1, STYLE_PLAIN, "The timing hooks cost %s a call.",
			   time_cell(now->profile.graph.timing_cost).text);
}

static void draw_keys(const struct dashboard *dashboard, struct area area)
{
	const char *const keys[][2] = {
		{ "q", "quit" },
		{ "Tab", "view" },
		{ "s", "sort" },
		{ "t", dashboard->totals ? "rates" : "totals" },
		{ "p", dashboard->paused ? "resume" : "pause" },
		{ "Up/Down", "select" },
	};
	int line = area.height - 1, at = 1;

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (at + (int)(strlen(keys[i][0]) + 1 + strlen(keys[i][1])) > area.width)
			break;
		at = screen_put(area, line, at, STYLE_STRONG, "%s", keys[i][0]);
		at = screen_put(area, line, at, STYLE_PLAIN, " %s  ", keys[i][1]);
	}
}

static void scroll_to_selection(struct bookmark *mark, size_t count, size_t page)
{
	if (mark->first + page > count)
		mark->first = count > page ? count - page : 0;
	if (mark->selected < mark->first)
		mark->first = mark->selected;
	if (mark->selected >= mark->first + page)
		mark->first = mark->selected - page + 1;
}

static void draw_list(struct dashboard *dashboard, const struct grid *grid, struct area area,
		      bool details)
{
	struct bookmark *mark = &dashboard->bookmarks[dashboard->view];
	const struct view *view = &views[dashboard->view];
	struct period period = shown_period(dashboard);

	if (details && view->draw_details) {
		struct area lower = area;

		lower.height = area.height * 2 / 5;
		lower.top += area.height - lower.height;
		area.height -= lower.height + 1;
		view->draw_details(&period, grid->rows[mark->selected].item, lower);
	}
	dashboard->page = area.height > 1 ? area.height - 1 : 1;
	scroll_to_selection(mark, grid->count, dashboard->page);
	grid_draw(grid, area, mark->first, mark->selected);
}

void dashboard_draw(struct dashboard *dashboard)
{
	const char *const *hint = views[dashboard->view].hint;
	struct area whole = screen_begin(), body = whole;
	struct grid grid = arrange(dashboard);

	if (whole.height >= HEIGHT_FOR_FRAME) {
		draw_tabs(dashboard, &grid, whole);
		draw_notice(dashboard, whole);
		draw_keys(dashboard, whole);
		body.top += 2;
		body.height -= 3;
	}
	if (grid.count)
		draw_list(dashboard, &grid, body, whole.height >= HEIGHT_FOR_DETAILS);
	for (int i = 0; !grid.count && hint[i]; i++)
		screen_put(body, i, 1, STYLE_PLAIN, "%s", hint[i]);
	screen_show();
	free(grid.rows);
}

static void follow(struct bookmark *mark, const struct grid_row *row)
{
	free(mark->name);
	free(mark->note);
	mark->name = row ? must(strdup(row->name)) : NULL;
	mark->note = row ? must(strdup(row->note)) : NULL;
}

static void move_selection(struct dashboard *dashboard, long rows)
{
	struct bookmark *mark = &dashboard->bookmarks[dashboard->view];
	struct grid grid = arrange(dashboard);
	long row = (long)mark->selected + rows;

	if (row >= (long)grid.count)
		row = (long)grid.count - 1;
	mark->selected = row < 0 ? 0 : row;
	follow(mark, row < 0 ? NULL : &grid.rows[row]);
	free(grid.rows);
}

static void change_key(struct dashboard *dashboard, int step)
{
	struct grid grid = arrange(dashboard);

	if (grid.count)
		dashboard->bookmarks[dashboard->view].key = grid_next_key(&grid, step);
	free(grid.rows);
}

void dashboard_handle(struct dashboard *dashboard, int event)
{
	if (event >= '1' && event < '1' + VIEW_COUNT)
		dashboard->view = event - '1';
	else if (event == '\t')
		dashboard->view = (dashboard->view + 1) % VIEW_COUNT;
	else if (event == 't')
		dashboard->totals = !dashboard->totals;
	else if (event == 'p' || event == ' ')
		dashboard->paused = !dashboard->paused;
	else if (event == 's' || event == EVENT_RIGHT || event == EVENT_LEFT)
		change_key(dashboard, event == EVENT_LEFT ? -1 : 1);
	else if (event == EVENT_UP || event == 'k')
		move_selection(dashboard, -1);
	else if (event == EVENT_DOWN || event == 'j')
		move_selection(dashboard, 1);
	else if (event == EVENT_PAGE_UP)
		move_selection(dashboard, -dashboard->page);
	else if (event == EVENT_PAGE_DOWN)
		move_selection(dashboard, dashboard->page);
	else if (event == EVENT_FIRST || event == 'g')
		follow(&dashboard->bookmarks[dashboard->view], NULL);
	else if (event == EVENT_LAST || event == 'G')
		move_selection(dashboard, INT32_MAX / 2);
}

void dashboard_free(struct dashboard *dashboard)
{
	for (int i = 0; i < VIEW_COUNT; i++)
		follow(&dashboard->bookmarks[i], NULL);
	reading_free(dashboard->before);
	reading_free(dashboard->now);
}
