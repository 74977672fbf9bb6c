/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The parts of "profbuf top". It keeps the last two snapshots. A view turns their difference into
 * a grid of figures, and the dashboard puts one view on the screen and takes the keys.
 */
#ifndef PROFBUF_CLI_TOP_H
#define PROFBUF_CLI_TOP_H

#include <curses.h>
#include <math.h>

#include "cli/cli.h"
#include "lib/analysis/analysis.h"
#include "lib/target/target.h"
#include "lib/write/document.h"

/* snapshots.c */

/* What top knows of a path beyond the path itself. */
struct path_row {
	char *text; /* the innermost function first; NULL if no stack ends there */
	const struct path *earlier; /* the same path in the snapshot before, or NULL */
};

struct snapshot {
	double time; /* as seconds_now() gives it */
	uint64_t recording;
	struct capture capture; /* without closed intervals */
	struct selection selection;
	struct profile profile;
	struct totals totals;
	struct paths paths;
	struct path_row *path_rows; /* one for each path */
};

/* Two snapshots of one recording. With no @before, it runs from the recording's start. */
struct delta {
	struct snapshot *before, *now;
};

/* Takes a snapshot, and moves @delta on to it. Returns 0, or an error for netlink_problem(). */
int delta_advance(struct delta *delta);

/* Each takes an item of @delta->now, and gives what was added to it since @delta->before. */
struct figures delta_function(const struct delta *delta, const struct function *function);
struct costs delta_inclusive(const struct delta *delta, const struct function *function);
struct costs delta_path(const struct delta *delta, const struct path *path, bool inclusive);
struct figures delta_call(const struct delta *delta, const struct call *call);
struct build_totals delta_build(const struct delta *delta, const struct build *build);
uint64_t delta_loss(const struct delta *delta, const struct loss *loss);

/* The minimum and the maximum stay those of the whole recording. */
struct scope delta_scope(const struct delta *delta, const struct scope *scope);

/* screen.c */

struct area {
	int top, left, height, width;
};

/* Exits, with a message, if the terminal cannot do it. Any exit restores the terminal. */
void screen_open(void);

/*
 * Writes at a line and column of @area, as put_text() would, and never outside it.
 * Returns the column after the text.
 */
int screen_put(struct area area, int line, int column, attr_t style, const char *format, ...)
	PRINTF(5);

/* Returns a key, or ERR once seconds_now() reaches @deadline. A signal or a hang-up gives 'q'. */
int screen_wait(double deadline);

/* grid.c */

#define GRID_COLUMNS 8
#define GRID_BY_NAME GRID_COLUMNS
#define GRID_UNSORTED (-1)

struct grid_column {
	const char *title; /* NULL after the last */
	enum {
		CELL_COUNT,
		CELL_TIME, /* in nanoseconds */
		CELL_SHARE, /* of 1 */
	} kind;
	bool rate; /* it is shown per second, unless the grid has totals */
};

/* The texts belong to others. */
struct grid_row {
	const char *name, *note;
	const void *item; /* what it stands for; settles ties */
	double cells[GRID_COLUMNS]; /* NAN for no figure */
};

/* A column with no figure in any row is not shown. AUTO_FREE frees a grid. */
struct grid {
	ARRAY(struct grid_row) rows;
	const struct grid_column *columns; /* GRID_COLUMNS of them */
	const char *name_title, *note_title;
	double seconds; /* that the figures cover, or 0 for totals */
	int key; /* the column that it is sorted by, GRID_BY_NAME or GRID_UNSORTED */
};

/* Greatest first, by column @key or, if that is not shown, the next that is. */
void grid_sort(struct grid *grid, int key);

/* The key to the right of the grid's own, or with a @step of -1 to the left. */
int grid_next_key(const struct grid *grid, int step);

/* The titles, then the rows from @first on. Row @selected, if there is one, stands out. */
void grid_draw(const struct grid *grid, struct area area, size_t first, size_t selected);

/* views.c */

struct view {
	const char *name; /* on its tab */
	const char *const *hint; /* lines on what to do if the list is empty; ends with NULL */
	struct grid (*list)(const struct delta *delta); /* the grid points into the snapshots */
	void (*draw_details)(const struct delta *delta, const void *item, struct area area);
};

#define VIEW_COUNT 5
extern const struct view views[VIEW_COUNT];

/* dashboard.c: runs until the user quits. It starts with @totals, or else with rates. */
void dashboard_run(double period, bool totals);

#endif
