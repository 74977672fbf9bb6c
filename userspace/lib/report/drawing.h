/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The hot part of a call graph, drawn by Graphviz. A node's id is "n" and 1 + the rank
 * of its function, and its class says how hot it is, from "heat0" to "heat4".
 */
#ifndef PROFBUF_DRAWING_H
#define PROFBUF_DRAWING_H

#include "lib/report/summary_sheet.h"

struct drawing {
	char *svg; /* one element; NULL if there is nothing to draw, or dot failed */
	char *note; /* what it shows, or why it is missing; NULL if there is nothing to draw */
};

/* Runs dot. If that fails, @findings has a warning. */
void drawing_init(struct drawing *drawing, const struct summary *summary,
		  const struct extent *extent, struct findings *findings);
void drawing_free(struct drawing *drawing);

#endif
