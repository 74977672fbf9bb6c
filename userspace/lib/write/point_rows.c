// SPDX-License-Identifier: GPL-2.0
/*
 * Lists some lines and functions of a file, as details under that file's row in a table.
 */
#include "lib/write/write.h"

#define RANGES_IN_A_ROW 6

/* Adds a row such as "lines 3-7, 12", of the lines from @at on. Returns where it stopped. */
static size_t add_ranges(struct table *table, const struct point **points, size_t lines, size_t at)
{
	AUTO_FREE struct buffer text = {};
	FILE *out = buffer_open(&text);

	for (int i = 0; i < RANGES_IN_A_ROW && at < lines; i++, at++) {
		size_t first = at;

		/* A range may pass over lines that hold no code, and over no others. */
		while (at + 1 < lines && points[at + 1] == points[at] + 1)
			at++;
		fprintf(out, "%s %u", i ? "," : "lines", points[first]->line);
		if (at > first)
			fprintf(out, "-%u", points[at]->line);
	}
	buffer_close(out);
	table_add_row(table, (char *)text.data, NULL);
	return at;
}

void table_add_points(struct table *table, struct point_list points, const char *relation,
		      size_t limit)
{
	size_t lines = 0, end = 0;

	for_each_value(point, points) {
		lines += point->kind == POINT_LINE;
		end += point->kind <= POINT_FUNCTION;
	}
	for (size_t at = 0, rows = 0; at < end; rows++) {
		if (rows == limit) {
			table_add_row(table, "... and more", NULL);
			at = end;
		} else if (at < lines) {
			at = add_ranges(table, points.items, lines, at);
		} else {
			table_add_row(table, demangled(points.items[at++]->name), NULL);
		}
		array_last(table->rows)->relation = relation;
	}
}
