/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lays a comparison out for people.
 */
#ifndef PROFBUF_COMPARISON_SHEET_H
#define PROFBUF_COMPARISON_SHEET_H

#include "lib/report/comparison.h"
#include "lib/report/summary_sheet.h"

void sheet_add_comparison(struct sheet *sheet, const struct comparison *comparison,
			  const struct extent *extent);

#endif
