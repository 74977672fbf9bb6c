// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "lib/base/message.h"
#include "lib/report/page.h"

/* The assembler finds these through -I, and build.mk tells make of them. */
#define EMBED(name, path) \
	__asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection")

EMBED(page_style, "lib/report/page.css");
EMBED(page_script, "lib/report/page.js");
extern const char page_style[], page_script[];

/* All text that is not profbuf's own goes through here, and never into an attribute. */
static void put_element(FILE *out, const char *start, const char *content, const char *end)
{
	char *text = printable_text(content);

	fputs(start, out);
	for (const char *at = text; *at; at++) {
		if (strchr("<>&\"'", *at))
			fprintf(out, "&#%d;", *at);
		else
			fputc(*at, out);
	}
	fputs(end, out);
	free(text);
}

static void put_bar(FILE *out, const struct cell *cell)
{
	const char *grade = cell->share >= 0.75 ? "high" : cell->share >= 0.4 ? "middle" : "low";

	if (cell->bar)
		fprintf(out, "<span class=\"bar %s\"><i style=\"width:%.1f%%\"></i></span>",
			cell->bar == BAR_HEAT ? "heat" : grade, 100 * cell->share);
}

/* The last word of a cell of coverage is its percentage, and the rest its fraction. */
static void put_figure(FILE *out, const struct cell *cell)
{
	if (cell->bar == BAR_COVER)
		fprintf(out, "<small>%.*s</small> <b>%s</b>", (int)strcspn(cell->text, " "),
			cell->text, strrchr(cell->text, ' ') + 1);
	else
		fprintf(out, "<b>%s</b>", cell->text);
	put_bar(out, cell);
}

static void write_row(FILE *out, const struct table *table, const struct row *row)
{
	if (row->relation)
		fprintf(out, "<tr class=detail><th><em>%s</em> ", row->relation);
	else if (row->function)
		fprintf(out, "<tbody id=f%zu><tr><th>", row->function);
	else
		fputs("<tbody><tr><th>", out);

	if (row->relation && row->function) {
		fprintf(out, "<a href=\"#f%zu\">", row->function);
		put_element(out, "<code>", row->name, "</code></a>");
	} else {
		put_element(out, "<code>", row->name, "</code>");
	}
	if (row->aside)
		put_element(out, " <small>", row->aside, "</small>");
	if (row->folder)
		put_element(out, "<small class=folder>", row->folder, "</small>");

	for (size_t i = 0; i < table->column_count; i++) {
		if (*row->cells[i].text) {
			fprintf(out, "<td data-value=%.17g>", row->cells[i].value);
			put_figure(out, &row->cells[i]);
		} else {
			fputs("<td>", out);
		}
	}
	fputc('\n', out);
}

static void write_table(FILE *out, const struct table *table)
{
	put_element(out, "<section><h2>", table->title, "</h2>\n");
	if (table->note)
		put_element(out, "<p>", table->note, "</p>\n");
	if (table->row_count) {
		fprintf(out, "<div class=frame><table><thead><tr><th><button>%s</button>",
			table->subject);
		for (size_t i = 0; i < table->column_count; i++)
			fprintf(out, "<th><button>%s</button>", table->columns[i]);
		for (size_t i = 0; i < table->row_count; i++)
			write_row(out, table, &table->rows[i]);
		fputs("</table></div>\n", out);
	}
	if (table->omitted)
		fprintf(out, "<p>%zu more are left out; <code>--all</code> includes them.</p>\n",
			table->omitted);
	fputs("</section>\n", out);
}

static void write_header(FILE *out, const struct sheet *sheet, const struct findings *findings)
{
	put_element(out, "<header><p>profbuf report</p><h1>", sheet->title, "</h1></header>\n");
	fputs("<ul class=headlines>", out);
	for (size_t i = 0; i < sheet->headline_count; i++) {
		fprintf(out, "<li><span>%s</span>", sheet->headlines[i].meaning);
		put_figure(out, &sheet->headlines[i].figure);
	}
	fputs("</ul>\n", out);
	if (!findings->count)
		return;
	fputs("<ul class=findings>\n", out);
	for (size_t i = 0; i < findings->count; i++)
		put_element(out, "<li>", findings->list[i].text, "\n");
	fputs("</ul>\n", out);
}

void page_write(FILE *out, const struct sheet *sheet, const struct drawing *drawing,
		const struct findings *findings)
{
	fputs("<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
	      "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
	      "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
	      "img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
	      "<link rel=icon href=\"data:,\">\n",
	      out);
	put_element(out, "<title>", sheet->title, " - profbuf report</title>\n");
	fprintf(out, "<style>\n%s</style>\n<main>\n", page_style);
	write_header(out, sheet, findings);
	if (drawing->note) {
		put_element(out, "<section><h2>Call graph</h2>\n<p>", drawing->note, "</p>\n");
		if (drawing->svg)
			fprintf(out, "<div class=\"frame graph\">%s</div>", drawing->svg);
		fputs("</section>\n", out);
	}
	for (size_t i = 0; i < sheet->table_count; i++)
		write_table(out, &sheet->tables[i]);
	fprintf(out, "</main>\n<script>\n%s</script>\n</html>\n", page_script);
}
