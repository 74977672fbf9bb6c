// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a document as one HTML page, which holds its own style and script and fetches
 * nothing. The page is UTF-8, whatever the user's locale is.
 */
#include "lib/write/write.h"

/* The assembler finds these through -I, and build.mk tells make of them. */
#define EMBED(name, path) \
	__asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection")

EMBED(page_style, "lib/write/html.css");
EMBED(page_script, "lib/write/html.js");
EMBED(shared_script, "lib/write/html_shared.js");
EMBED(flame_style, "lib/write/html_flame.css");
EMBED(flame_tree_script, "lib/write/html_flame_tree.js");
EMBED(flame_text_script, "lib/write/html_flame_text.js");
EMBED(flame_script, "lib/write/html_flame.js");
EMBED(sources_style, "lib/write/html_sources.css");
EMBED(files_script, "lib/write/html_files.js");
EMBED(tree_script, "lib/write/html_tree.js");
EMBED(listing_script, "lib/write/html_listing.js");
EMBED(viewer_script, "lib/write/html_viewer.js");
extern const char page_style[], page_script[], shared_script[];
extern const char flame_style[], flame_tree_script[], flame_text_script[], flame_script[];
extern const char sources_style[], files_script[], tree_script[], listing_script[], viewer_script[];

/* What html_flame.js fills in. */
static const char flame_section[] =
	"<section id=flame><h2>Where the time goes</h2>\n"
	"<noscript><p>Showing the flame graph takes JavaScript.</p></noscript>\n"
	"<div class=body hidden><div class=tools><div id=flame-views role=group></div>"
	"<select id=flame-actors aria-label=Tasks autocomplete=off></select>"
	"<label title='Also show the kernel functions that called your code'>"
	"<input id=flame-callers type=checkbox autocomplete=off>Kernel callers</label>"
	"<output id=flame-found></output>"
	"<input id=flame-search type=search placeholder='Search functions' autocomplete=off "
	"aria-label='Search functions'></div>\n"
	"<div class=frame><div class=window tabindex=-1><div id=flame-graph role=tree tabindex=0 "
	"aria-label='Flame graph: arrow keys move, Enter zooms in, and Esc zooms out' "
	"aria-activedescendant=flame-chosen></div></div><div id=flame-details></div></div>\n"
	"<div id=flame-legend></div></div></section>\n";

/* What html_viewer.js fills in when the address names a file. */
static const char viewer[] =
	"<div id=viewer hidden>\n"
	"<nav class=tools><a href=#report title='Back to the report (Esc)'>&larr; Report</a>"
	"<button id=show-files>Files</button><h2></h2>"
	"<select id=stops aria-label='Which misses to stop at'><option value=any>Any miss"
	"<option value=lines>Missed lines<option value=patch>Misses in the patch</select>"
	"<button id=previous title='Previous miss'>&uarr; <kbd>p</kbd></button>"
	"<button id=next title='Next miss'>&darr; <kbd>n</kbd></button></nav>\n"
	"<aside></aside><div id=listing tabindex=-1></div><footer aria-live=polite></footer>\n"
	"</div>\n";

/* All text that is not profbuf's own goes through here, and never into an attribute. */
static void put_element(FILE *out, const char *start, const char *content, const char *end)
{
	fputs(start, out);
	put_markup(out, content);
	fputs(end, out);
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
		fprintf(out, "<b%s>%s</b>", streq(cell->text, "FAIL") ? " class=fail" : "",
			cell->text);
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

	for (size_t i = 0; i < table->columns.count; i++) {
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
	if (table->rows.count) {
		fprintf(out, "<div class=frame><table><thead><tr><th><button>%s</button>",
			table->subject);
		for_each_value(column, table->columns)
			fprintf(out, "<th><button>%s</button>", column);
		for_each(row, table->rows)
			write_row(out, table, row);
		fputs("</table></div>\n", out);
	}
	if (table->omitted)
		fprintf(out, "<p>%zu more are left out; <code>--all</code> includes them.</p>\n",
			table->omitted);
	fputs("</section>\n", out);
}

static void write_header(FILE *out, const struct document *document)
{
	put_element(out, "<header><p>profbuf report</p><h1>", document->title, "</h1></header>\n");
	fputs("<ul class=headlines>", out);
	for_each(headline, document->headlines) {
		fprintf(out, "<li><span>%s</span>", headline->meaning);
		put_figure(out, &headline->figure);
	}
	fputs("</ul>\n", out);
	if (!diagnostics.list.count)
		return;
	fputs("<ul class=findings>\n", out);
	for_each(diagnostic, diagnostics.list)
		put_element(out, "<li>", diagnostic->text, "\n");
	fputs("</ul>\n", out);
}

static void write_graph(FILE *out, const struct document *document)
{
	put_element(out, "<section><h2>Call graph</h2>\n<p>", document->graph_note, "</p>\n");
	if (document->graph_svg)
		fprintf(out, "<div class=\"frame graph\">%s</div>", document->graph_svg);
	fputs("</section>\n", out);
}

static void write_main(FILE *out, const struct document *document)
{
	size_t table = 0;

	fputs("<main>\n", out);
	write_header(out, document);
	while (table < document->tables_on_top)
		write_table(out, &document->tables.items[table++]);
	if (flame_has_time(&document->flame))
		fputs(flame_section, out);
	if (document->sources)
		fputs("<section id=sources><h2>Sources</h2>\n"
		      "<noscript><p>Showing the sources takes JavaScript.</p></noscript></section>\n",
		      out);
	if (document->graph_note)
		write_graph(out, document);
	while (table < document->tables.count)
		write_table(out, &document->tables.items[table++]);
	fputs("</main>\n", out);
}

void document_add_sources(struct document *document, const struct sources *sources,
			  const struct patch *patch)
{
	document->sources = sources->hits.total[POINT_LINE] ? sources : NULL;
	document->patch = patch;
	document->tables_on_top = document->tables.count;
}

void document_write_html(const struct document *document, FILE *out)
{
	bool flame = flame_has_time(&document->flame);

	fputs("<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
	      "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
	      "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
	      "img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
	      "<link rel=icon href=\"data:,\">\n",
	      out);
	put_element(out, "<title>", document->title, " - profbuf report</title>\n");
	fprintf(out, "<style>\n%s%s%s</style>\n", page_style, flame ? flame_style : "",
		document->sources ? sources_style : "");
	/* Laying out thousands of rows is slow, so wait until html.js has hidden most of them. */
	fputs("<script>document.documentElement.className = 'loading';</script>\n", out);
	write_main(out, document);
	fprintf(out, "<script>\n%s</script>\n", shared_script);
	if (flame) {
		html_write_flame(&document->flame, out);
		/* A module has names of its own, and runs last, when the page has its width. */
		fprintf(out, "<script type=module>\n%s%s%s</script>\n", flame_tree_script,
			flame_text_script, flame_script);
	}
	if (document->sources) {
		fputs(viewer, out);
		html_write_sources(document->sources, document->patch, out);
		fprintf(out, "<script>\n%s%s%s%s</script>\n", files_script, tree_script,
			listing_script, viewer_script);
	}
	fprintf(out, "<script>\n%s</script>\n</html>\n", page_script);
}
