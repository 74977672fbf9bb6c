/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lays a summary out for people.
 */
#ifndef PROFBUF_SUMMARY_SHEET_H
#define PROFBUF_SUMMARY_SHEET_H

#include "lib/report/sheet.h"
#include "lib/report/summary.h"

/* How much a sheet shows. */
struct extent {
	size_t rows; /* of each table */
	size_t detailed; /* the first functions and timers, which have details */
	size_t neighbours; /* callers of each of those, and callees */
	struct words functions; /* with any, only the functions and timers that they mean */
};

void sheet_add_summary(struct sheet *sheet, const struct summary *summary,
		       const struct extent *extent);

/* Names the images, and the @labels that chose its intervals. The caller frees it. */
char *summary_title(const struct summary *summary, const struct words *labels);

bool extent_includes(const struct extent *extent, const char *name, const char *image);

#endif
