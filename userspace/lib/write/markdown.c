// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a document as Markdown, for a merge request or a CI job's page. Every name is in a code
 * span, where GitHub and GitLab make no link, mention or markup of it.
 */
#include "lib/write/document.h"

/* These two characters would end the span or the table's cell, so they are shown as escapes. */
static void put_code(FILE *out, const char *folder, const char *text)
{
	AUTO_FREE char *whole = xasprintf("%s%s", folder ?: "", text);
	AUTO_FREE char *printable = printable_utf8(whole);

	if (!*printable)
		return;
	fputc('`', out);
	for (const char *at = printable; *at; at++) {
		if (*at == '`' || *at == '|')
			fprintf(out, "\\x%02x", *at);
		else
			fputc(*at, out);
	}
	fputc('`', out);
}

static void write_row(FILE *out, const struct table *table, const struct row *row)
{
	fputs("| ", out);
	if (row->relation)
		fprintf(out, "&emsp;%s ", row->relation);
	put_code(out, row->folder, row->name);
	if (row->aside) {
		fputs(" in ", out);
		put_code(out, NULL, row->aside);
	}
	for (size_t i = 0; i < table->columns.count; i++)
		fprintf(out, " | %s", row->cells[i].text);
	fputs(" |\n", out);
}

static void write_table(FILE *out, const struct table *table)
{
	fprintf(out, "\n### %s\n", table->title);
	if (table->rows.count) {
		fprintf(out, "\n| %s |", table->subject);
		for_each_value(column, table->columns)
			fprintf(out, " %s |", column);
		fputs("\n|---|", out);
		for (size_t i = 0; i < table->columns.count; i++)
			fputs("--:|", out);
		fputc('\n', out);
	}
	for_each(row, table->rows)
		write_row(out, table, row);
	if (table->omitted)
		fprintf(out, "\n%zu more are not shown.\n", table->omitted);
	if (table->note)
		fprintf(out, "\n%s\n", table->note);
}

void document_write_markdown(const struct document *document, FILE *out)
{
	fputs("## ", out);
	put_code(out, NULL, *document->title ? document->title : "profbuf");
	fputc('\n', out);
	for_each(table, document->tables)
		write_table(out, table);
	if (diagnostics.list.count)
		fputs("\n### Messages\n\n", out);
	for_each(diagnostic, diagnostics.list) {
		fputs("- ", out);
		put_code(out, NULL, diagnostic->text);
		fputc('\n', out);
	}
}
