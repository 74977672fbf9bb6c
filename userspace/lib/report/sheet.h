/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A report as people see it: tables of figures that are ready to print. The terminal
 * and the HTML page show the same sheet, so they cannot disagree.
 */
#ifndef PROFBUF_SHEET_H
#define PROFBUF_SHEET_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define MAX_COLUMNS 5

/* One figure, in plain ASCII. All zeros is an empty cell. */
struct cell {
	char text[64];
	double value; /* to sort by */
	double share; /* of a bar, from 0 to 1 */
	enum {
		BAR_NONE,
		BAR_HEAT, /* a part of the whole cost */
		BAR_COVER, /* a part that ran */
	} bar;
};

/* @name, @aside and @folder may hold anything, and the sheet frees them. */
struct row {
	char *name;
	char *aside; /* where it is, or NULL */
	char *folder; /* of a file, or NULL */
	const char *relation; /* for a detail of the last row that has none, such as "from" */
	size_t function; /* 1 + the rank of the function that @name is, or 0 */
	struct cell *cells; /* MAX_COLUMNS of them */
};

/* Names come after the figures in a terminal, where their width then does not matter. */
struct table {
	const char *title;
	const char *subject; /* the heading of the names */
	char *note; /* may be NULL */
	const char *columns[MAX_COLUMNS];
	size_t column_count;
	struct row *rows;
	size_t row_count;
	size_t omitted; /* rows past the limit */
};

struct headline {
	struct cell figure;
	const char *meaning;
};

/* Starts as all zeros. */
struct sheet {
	char *title;
	struct headline *headlines;
	size_t headline_count;
	struct table *tables;
	size_t table_count;
};

/* The results of these last until the next call for the same sheet or table. */
struct table *sheet_add_table(struct sheet *sheet, const char *title, const char *subject);
struct row *table_add_row(struct table *table, const char *name, const char *aside);
void table_add_path(struct table *table, const char *path, const char *aside);

/* Sets the cell of the last row under @column, which is added if it is new. */
void table_set(struct table *table, const char *column, struct cell cell);

/* How many of @count rows fit in @limit. The table remembers that the rest are left out. */
size_t table_fit(struct table *table, size_t count, size_t limit);

void sheet_print(const struct sheet *sheet, FILE *out);
void sheet_free(struct sheet *sheet);

struct cell count_cell(uint64_t count);
struct cell time_cell(double nanoseconds);
struct cell share_cell(uint64_t part, uint64_t whole);

/* Such as "61.5% 8/13". Only all is 100%, and only none is 0%. */
struct cell cover_cell(uint64_t hit, uint64_t total);

/* @size with the sign of a fall or a rise. */
struct cell signed_cell(struct cell size, bool fall);

#endif
