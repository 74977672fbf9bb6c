/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The chosen intervals of a selection, gathered by label. It points into the
 * selection, which must outlive it.
 */
#ifndef PROFBUF_LABELS_H
#define PROFBUF_LABELS_H

#include "lib/model/selection.h"

struct label {
	char *text; /* may be empty */
	char *name; /* ASCII letters, digits and '_', as lcov wants; no other label has it */
	const struct interval *intervals; /* by recording and number */
	size_t count;
};

struct labels {
	struct label *list; /* by text */
	size_t count;
	struct interval *intervals;
};

void labels_init(struct labels *labels, const struct selection *selection);
void labels_free(struct labels *labels);

#endif
