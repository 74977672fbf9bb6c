/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What "profbuf top" can show of a period: a list, and details of its selected row.
 */
#ifndef PROFBUF_VIEWS_H
#define PROFBUF_VIEWS_H

#include "lib/top/grid.h"
#include "lib/top/reading.h"

/**
 * struct view
 * @name: its tab
 * @hint: what to do if the list is empty; ends with NULL
 * @list: gives the list, which points into the period's readings
 * @draw_details: @item is that of the selected row
 */
struct view {
	const char *name;
	const char *const *hint;
	struct grid (*list)(const struct period *period);
	void (*draw_details)(const struct period *period, size_t item, struct area area);
};

#define VIEW_COUNT 4
extern const struct view views[VIEW_COUNT];

#endif
