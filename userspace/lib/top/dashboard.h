/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The screen of "profbuf top": what it shows, and what the keys do to that.
 */
#ifndef PROFBUF_DASHBOARD_H
#define PROFBUF_DASHBOARD_H

#include "lib/top/views.h"

/* Where the user is in one view. */
struct bookmark {
	int key; /* to sort by */
	size_t first, selected; /* rows */
	char *name, *note; /* of the row that the selection follows; NULL keeps it at the top */
};

/* Starts as all zeros. It holds two readings, however long it runs. */
struct dashboard {
	struct reading *before, *now;
	int error; /* of the last attempt at a reading */
	double renewed; /* when a new recording was last noticed, or 0 */
	bool totals, paused;
	int view;
	int page; /* rows of the list in the last picture */
	struct bookmark bookmarks[VIEW_COUNT];
};

/* Takes a reading. If that fails, it keeps the old ones and sets @dashboard->error. */
void dashboard_update(struct dashboard *dashboard);

/* These two need a reading. @event is from screen_wait(). */
void dashboard_draw(struct dashboard *dashboard);
void dashboard_handle(struct dashboard *dashboard, int event);

void dashboard_free(struct dashboard *dashboard);

#endif
