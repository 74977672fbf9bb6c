/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A report as people see it: tables of figures that are ready to print. The terminal
 * and the HTML page show the same document, so they cannot disagree.
 */
#ifndef PROFBUF_WRITE_DOCUMENT_H
#define PROFBUF_WRITE_DOCUMENT_H

#include "lib/base/base.h"

#define MAX_COLUMNS 6

/* cells.c: one figure, in plain ASCII. All zeros is an empty cell. */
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

struct cell count_cell(uint64_t count);
struct cell time_cell(double nanoseconds);
struct cell share_cell(uint64_t part, uint64_t whole);

/* Such as "8/13  61.5%". Only all is 100%, and only none is 0%. */
struct cell cover_cell(uint64_t hit, uint64_t total);

/* @size with the sign of a fall or a rise. */
struct cell signed_cell(struct cell size, bool fall);

/* document.c. A row's @name, @aside and @folder may hold anything, and the document frees them. */
struct row {
	char *name;
	char *aside; /* where it is, or NULL */
	char *folder; /* of a file, or NULL */
	const char *relation; /* for a detail of the last row that has none, such as "from" */
	size_t function; /* 1 + the rank of the function that @name is, or 0 */
	struct cell *cells; /* MAX_COLUMNS of them */
};

struct table {
	const char *title;
	const char *subject; /* the heading of the names */
	char *note; /* may be NULL */
	struct words columns;
	ARRAY(struct row) rows;
	size_t omitted; /* rows past the limit */
};

struct headline {
	struct cell figure;
	const char *meaning;
};

/* The stacks that a page draws: those of one profile, or of the two sides of a comparison. */
struct flame {
	const struct profile *sides[2];
	size_t count;
	unsigned int measures;
};

/* Starts as all zeros. */
struct document {
	char *title;
	ARRAY(struct headline) headlines;
	char *graph_svg; /* one element; NULL if there is nothing to draw, or that failed */
	char *graph_note; /* what it shows, or why it is missing; NULL if there is nothing to draw */
	ARRAY(struct table) tables;
	struct flame flame;

	/* Only a page uses these, which document_add_sources() sets. */
	const struct sources *sources;
	const struct patch *patch;
	size_t tables_on_top;
};

/* The results of these last until the next call for the same document or table. */
struct table *document_add_table(struct document *document, const char *title, const char *subject);
struct row *table_add_row(struct table *table, const char *name, const char *aside);
void table_add_path(struct table *table, const char *path, const char *aside);

/* A row of a histogram, such as "under 4 us", which has @calls of @all. */
void table_add_bucket(struct table *table, const char *relation, double nanoseconds, uint64_t calls,
		      uint64_t all);

/* Sets the cell of the last row under @column, which is added if it is new. */
void table_set(struct table *table, const char *column, struct cell cell);

/* How many of @count rows fit in @limit. The table remembers that the rest are left out. */
size_t table_fit(struct table *table, size_t count, size_t limit);

void document_print(const struct document *document, FILE *out);
void document_free(struct document *document);

/* markdown.c: it also lists the diagnostics so far. */
void document_write_markdown(const struct document *document, FILE *out);

/* html.c: the page also lists the diagnostics so far. */
void document_write_html(const struct document *document, FILE *out);

/* The page shows the sources' text, below the tables so far. @patch may be NULL. */
void document_add_sources(struct document *document, const struct sources *sources,
			  const struct patch *patch);

/* html_sources.c: the data from which the page's scripts show that text. */
void html_write_sources(const struct sources *sources, const struct patch *patch, FILE *out);

/* Writes a JSON string that is safe within a script element. */
void html_put_string(FILE *out, const char *text);

/* html_flame.c: whether there is anything to draw, and the data from which the scripts draw it. */
bool flame_has_time(const struct flame *flame);
void html_write_flame(const struct flame *flame, FILE *out);

#endif
