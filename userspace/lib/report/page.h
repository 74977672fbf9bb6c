/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sheet as one HTML page, which holds its own style and script and fetches nothing.
 */
#ifndef PROFBUF_PAGE_H
#define PROFBUF_PAGE_H

#include "lib/report/drawing.h"

void page_write(FILE *out, const struct sheet *sheet, const struct drawing *drawing,
		const struct findings *findings);

#endif
