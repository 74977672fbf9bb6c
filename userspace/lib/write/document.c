// SPDX-License-Identifier: GPL-2.0
/*
 * Builds the tables of a report, and prints them for a terminal. Names come after the
 * figures there, so that their width does not matter.
 */
#include <assert.h>

#include "lib/write/document.h"

#define BAR_WIDTH 24

struct table *document_add_table(struct document *document, const char *title, const char *subject)
{
	*append(document->tables) = (struct table){ .title = title, .subject = subject };
	return array_last(document->tables);
}

struct row *table_add_row(struct table *table, const char *name, const char *aside)
{
	*append(table->rows) = (struct row){
		.name = xstrdup(name),
		.aside = aside ? xstrdup(aside) : NULL,
		.cells = xcalloc(MAX_COLUMNS, sizeof(struct cell)),
	};
	return array_last(table->rows);
}

/* The name is the file and its own folder, which is short and mostly enough. */
void table_add_path(struct table *table, const char *path, const char *aside)
{
	const char *slash = strrchr(path, '/');
	struct row *row;

	slash = slash ? memrchr(path, '/', slash - path) : NULL;
	row = table_add_row(table, slash ? slash + 1 : path, aside);
	row->folder = slash ? xstrndup(path, slash + 1 - path) : NULL;
}

void table_set(struct table *table, const char *column, struct cell cell)
{
	size_t i = 0;

	while (i < table->columns.count && !streq(table->columns.items[i], column))
		i++;
	assert(i < MAX_COLUMNS);
	if (i == table->columns.count)
		*append(table->columns) = column;
	array_last(table->rows)->cells[i] = cell;
}

void table_add_bucket(struct table *table, const char *relation, double nanoseconds, uint64_t calls,
		      uint64_t all)
{
	struct cell cell = count_cell(calls);

	cell.share = (double)calls / (double)all;
	cell.bar = BAR_HEAT;
	table_add_row(table, time_cell(nanoseconds).text, NULL)->relation = relation;
	table_set(table, "calls", cell);
}

size_t table_fit(struct table *table, size_t count, size_t limit)
{
	table->omitted = sub_saturating(count, limit);
	return count - table->omitted;
}

static void print_row(const struct table *table, const struct row *row, const int *widths,
		      FILE *out)
{
	double bar = 0;

	for (size_t i = 0; i < table->columns.count; i++) {
		fprintf(out, "  %*s", widths[i], row->cells[i].text);
		if (row->relation && row->cells[i].bar)
			bar = row->cells[i].share;
	}
	fputs("  ", out);
	if (row->relation)
		fprintf(out, "  %-5s ", row->relation);
	if (row->folder)
		put_text(out, row->folder);
	put_text(out, row->name);
	if (row->aside) {
		fputs(" (", out);
		put_text(out, row->aside);
		fputc(')', out);
	}

	/* A detail with a bar is part of a histogram, and has a short ASCII name. */
	if (bar > 0)
		fprintf(out, "%*s", 9 - (int)strlen(row->name), "");
	for (int i = 0; i < bar * BAR_WIDTH; i++)
		fputc('#', out);
	fputc('\n', out);
}

static void print_table(const struct table *table, FILE *out)
{
	int widths[MAX_COLUMNS] = {};

	fprintf(out, "%s\n", table->title);
	for (size_t i = 0; i < table->columns.count; i++) {
		widths[i] = (int)strlen(table->columns.items[i]);
		for_each(row, table->rows)
			widths[i] = MAX(widths[i], (int)strlen(row->cells[i].text));
		fprintf(out, "  %*s", widths[i], table->columns.items[i]);
	}
	if (table->rows.count)
		fprintf(out, "  %s\n", table->subject);
	for_each(row, table->rows)
		print_row(table, row, widths, out);
	if (table->omitted)
		fprintf(out, "  ... and %zu more; --all shows them\n", table->omitted);
	if (table->note)
		print_line(out, "  %s", table->note);
}

void document_print(const struct document *document, FILE *out)
{
	for_each(table, document->tables) {
		if (table > document->tables.items)
			fputc('\n', out);
		print_table(table, out);
	}
}

void document_free(struct document *document)
{
	for_each(table, document->tables) {
		for_each(row, table->rows) {
			free(row->name);
			free(row->aside);
			free(row->folder);
			free(row->cells);
		}
		free(table->rows.items);
		free(table->columns.items);
		free(table->note);
	}
	free(document->tables.items);
	free(document->headlines.items);
	free(document->graph_svg);
	free(document->graph_note);
	free(document->title);
}
