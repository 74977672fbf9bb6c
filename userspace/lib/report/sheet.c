// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/message.h"
#include "lib/report/sheet.h"

#define BAR_WIDTH 24

struct table *sheet_add_table(struct sheet *sheet, const char *title, const char *subject)
{
	struct table *table = append(sheet->tables, sheet->table_count);

	*table = (struct table){ .title = title, .subject = subject };
	return table;
}

struct row *table_add_row(struct table *table, const char *name, const char *aside)
{
	struct row *row = append(table->rows, table->row_count);

	*row = (struct row){ .name = must(strdup(name)),
			     .aside = aside ? must(strdup(aside)) : NULL,
			     .cells = xcalloc(MAX_COLUMNS, sizeof(*row->cells)) };
	return row;
}

/* The name is the file and its own folder, which is short and mostly enough. */
void table_add_path(struct table *table, const char *path, const char *aside)
{
	const char *slash = strrchr(path, '/');
	struct row *row;

	slash = slash ? memrchr(path, '/', slash - path) : NULL;
	row = table_add_row(table, slash ? slash + 1 : path, aside);
	row->folder = slash ? must(strndup(path, slash + 1 - path)) : NULL;
}

void table_set(struct table *table, const char *column, struct cell cell)
{
	size_t i = 0;

	while (i < table->column_count && strcmp(table->columns[i], column) != 0)
		i++;
	assert(i < MAX_COLUMNS);
	if (i == table->column_count)
		table->columns[table->column_count++] = column;
	table->rows[table->row_count - 1].cells[i] = cell;
}

size_t table_fit(struct table *table, size_t count, size_t limit)
{
	table->omitted = count > limit ? count - limit : 0;
	return count - table->omitted;
}

struct cell count_cell(uint64_t count)
{
	struct cell cell = { .value = (double)count };
	char digits[24], *to = cell.text;
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*to++ = ',';
		*to++ = digits[i];
	}
	return cell;
}

struct cell time_cell(double nanoseconds)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	struct cell cell = { .value = nanoseconds };
	double time = nanoseconds;
	size_t unit = 0;
	int decimals;

	for (; time >= 999.5 && unit < ARRAY_SIZE(units) - 1; unit++)
		time /= 1000;
	decimals = unit ? (time < 99.95) + (time < 9.995) : 0;
	snprintf(cell.text, sizeof(cell.text), "%.*f %s", decimals, time, units[unit]);
	return cell;
}

struct cell share_cell(uint64_t part, uint64_t whole)
{
	double share = whole ? (double)part / (double)whole : 0;
	struct cell cell = { .value = share, .share = share, .bar = BAR_HEAT };

	snprintf(cell.text, sizeof(cell.text), "%.1f%%", 100 * share);
	return cell;
}

struct cell cover_cell(uint64_t hit, uint64_t total)
{
	struct cell cell = share_cell(hit, total);
	double percent = 100 * cell.share;

	if (!total)
		return (struct cell){};
	if (hit && percent < 0.1)
		percent = 0.1;
	if (hit < total && percent > 99.9)
		percent = 99.9;
	snprintf(cell.text, sizeof(cell.text), "%" PRIu64 "/%" PRIu64 " %5.1f%%", hit, total,
		 percent);
	cell.bar = BAR_COVER;
	return cell;
}

struct cell signed_cell(struct cell size, bool fall)
{
	struct cell cell = { .value = fall ? -size.value : size.value };

	if (size.value <= 0)
		return size;
	snprintf(cell.text, sizeof(cell.text), "%c%.62s", fall ? '-' : '+', size.text);
	return cell;
}

/* A path in the current folder is shown from there, and any other whole. */
static void put_folder(FILE *out, const char *folder)
{
	char *here = realpath(".", NULL);
	size_t length = here ? strlen(here) : 0;

	if (length && !strncmp(folder, here, length) && folder[length] == '/')
		folder += length + 1;
	put_text(out, folder);
	free(here);
}

static void print_row(const struct table *table, const struct row *row, const int *widths,
		      FILE *out)
{
	double bar = 0;

	for (size_t i = 0; i < table->column_count; i++) {
		fprintf(out, "  %*s", widths[i], row->cells[i].text);
		if (row->relation && row->cells[i].bar)
			bar = row->cells[i].share;
	}
	fputs("  ", out);
	if (row->relation)
		fprintf(out, "  %-5s ", row->relation);
	if (row->folder)
		put_folder(out, row->folder);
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
	for (size_t i = 0; i < table->column_count; i++) {
		widths[i] = (int)strlen(table->columns[i]);
		for (size_t k = 0; k < table->row_count; k++) {
			int width = (int)strlen(table->rows[k].cells[i].text);

			widths[i] = width > widths[i] ? width : widths[i];
		}
		fprintf(out, "  %*s", widths[i], table->columns[i]);
	}
	if (table->row_count)
		fprintf(out, "  %s\n", table->subject);
	for (size_t i = 0; i < table->row_count; i++)
		print_row(table, &table->rows[i], widths, out);
	if (table->omitted)
		fprintf(out, "  ... and %zu more; --all shows them\n", table->omitted);
	if (table->note)
		print_line(out, "  %s", table->note);
}

void sheet_print(const struct sheet *sheet, FILE *out)
{
	for (size_t i = 0; i < sheet->table_count; i++) {
		if (i)
			fputc('\n', out);
		print_table(&sheet->tables[i], out);
	}
}

void sheet_free(struct sheet *sheet)
{
	for (size_t i = 0; i < sheet->table_count; i++) {
		struct table *table = &sheet->tables[i];

		for (size_t k = 0; k < table->row_count; k++) {
			free(table->rows[k].name);
			free(table->rows[k].aside);
			free(table->rows[k].folder);
			free(table->rows[k].cells);
		}
		free(table->rows);
		free(table->note);
	}
	free(sheet->tables);
	free(sheet->headlines);
	free(sheet->title);
}
