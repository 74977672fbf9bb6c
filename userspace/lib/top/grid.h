/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A table on the screen: columns of figures, then a name and a note.
 */
#ifndef PROFBUF_GRID_H
#define PROFBUF_GRID_H

#include <stdbool.h>
#include <stddef.h>

#include "lib/top/screen.h"

#define GRID_COLUMNS 6

enum cell_kind {
	CELL_COUNT,
	CELL_TIME, /* in nanoseconds */
	CELL_SHARE, /* of 1 */
};

struct grid_column {
	const char *title; /* NULL after the last */
	enum cell_kind kind;
	bool flow; /* it is shown for each second, if the grid has any */
};

/* The texts belong to others. */
struct grid_row {
	const char *name, *note;
	size_t item; /* what it stands for; settles ties */
	double cells[GRID_COLUMNS]; /* NAN for no figure */
};

/* A column with no figure in any row is not shown. The owner frees @rows. */
struct grid {
	const struct grid_column *columns; /* GRID_COLUMNS of them */
	const char *name_title, *note_title;
	double seconds; /* that the figures cover, or 0 for totals */
	int key; /* the column that it is sorted by, GRID_BY_NAME or GRID_UNSORTED */
	struct grid_row *rows;
	size_t count;
};

#define GRID_BY_NAME GRID_COLUMNS
#define GRID_UNSORTED (-1)

/* Greatest first, by column @key or, if that is not shown, the next that is. */
void grid_sort(struct grid *grid, int key);

/* The key to the right of the grid's own, or with a @step of -1 to the left. */
int grid_next_key(const struct grid *grid, int step);

const char *grid_key_title(const struct grid *grid);

/* The titles, then the rows from @first on. Row @selected, if there is one, stands out. */
void grid_draw(const struct grid *grid, struct area area, size_t first, size_t selected);

#endif
