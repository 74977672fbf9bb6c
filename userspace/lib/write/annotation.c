// SPDX-License-Identifier: GPL-2.0
/*
 * Prints source text for a terminal, with each line's count, branches, conditions and samples
 * before it. A column that a file has no figures for is left out.
 */
#include "lib/analysis/listing.h"
#include "lib/write/write.h"

#define TAB_COLUMNS 8
#define RED "\033[31m"
#define YELLOW "\033[33m"
#define BOLD "\033[1m"
#define PLAIN "\033[m"

enum column {
	COUNT,
	BRANCHES,
	CONDITIONS,
	SAMPLES,
	SHARE,
	NUMBER,
	COLUMNS
};

static const char *const headings[COLUMNS] = { "count",	  "branches", "conditions",
					       "samples", "share",    "line" };

struct printer {
	FILE *out;
	bool outcomes, colour;
	uint64_t samples; /* of the whole profile */
	const struct listing *listing;
	int widths[COLUMNS]; /* 0 for a column that is left out */
};

struct figures_of_line {
	struct cell cells[COLUMNS];
	const char *colour; /* NULL unless something was missed */
};

static struct points points_at(const struct printer *printer, enum point_kind kind, uint32_t line)
{
	const struct source *source = printer->listing->source;

	return source ? source_points_at(source, kind, line) : (struct points){};
}

/* Such as "1/2 !", where the mark says that some are missing. */
static void set_fraction(struct figures_of_line *figures, enum column column, struct points points)
{
	struct cell *cell = &figures->cells[column];
	size_t hit = 0;

	for_each(point, points)
		hit += point->count > 0;
	if (points.count)
		snprintf(cell->text, sizeof(cell->text), "%zu/%zu %c", hit, points.count,
			 hit < points.count ? '!' : ' ');
	if (hit < points.count)
		figures->colour = YELLOW;
}

static struct figures_of_line figures_at(const struct printer *printer, uint32_t line)
{
	uint64_t samples = samples_at(printer->listing->sampled, line);
	struct figures_of_line figures = {};

	set_fraction(&figures, BRANCHES, points_at(printer, POINT_BRANCH, line));
	set_fraction(&figures, CONDITIONS, points_at(printer, POINT_CONDITION, line));
	for_each(point, points_at(printer, POINT_LINE, line)) {
		figures.cells[COUNT] =
			point->count ? count_cell(point->count) : (struct cell){ "#####" };
		if (!point->count)
			figures.colour = RED;
	}
	if (samples) {
		figures.cells[SAMPLES] = count_cell(samples);
		figures.cells[SHARE] = share_cell(samples, printer->samples);
	}
	snprintf(figures.cells[NUMBER].text, sizeof(figures.cells->text), "%u", line);
	return figures;
}

static void measure_line(struct printer *printer, uint32_t number, struct span text, bool gap)
{
	struct figures_of_line figures = figures_at(printer, number);

	for (int i = 0; i < COLUMNS; i++) {
		int width = (int)strlen(figures.cells[i].text);

		if (width)
			printer->widths[i] =
				MAX(printer->widths[i], MAX(width, (int)strlen(headings[i])));
	}
}

/* Tabs become spaces, because the figures before the text would shift their stops. */
static void put_source(FILE *out, struct span line)
{
	AUTO_FREE char *text = xcalloc(line.size + 1, 1);
	size_t column = 0;

	if (line.size && line.data[line.size - 1] == '\r')
		line.size--;
	memcpy(text, line.data, line.size);
	for (size_t at = 0; at < line.size; at++) {
		size_t end = at + strcspn(text + at, "\t");
		bool tab = text[end];

		text[end] = 0;
		column += put_fitted(out, text + at, INT_MAX);
		if (tab)
			column +=
				fprintf(out, "%*s", (int)(TAB_COLUMNS - column % TAB_COLUMNS), "");
		else if (end < line.size)
			column += fprintf(out, "\\x00");
		at = end;
	}
}

static void put_margin(const struct printer *printer)
{
	for (int i = 0; i < COLUMNS; i++)
		if (printer->widths[i])
			fprintf(printer->out, "  %*s", printer->widths[i], "");
	fputs(" : ", printer->out);
}

/* Branches, decisions and terms count from 0, as they do in gcov's output. */
static void put_outcomes(const struct printer *printer, uint32_t line)
{
	for_each(branch, points_at(printer, POINT_BRANCH, line)) {
		put_margin(printer);
		if (branch->count)
			fprintf(printer->out, "branch %u: taken %s\n", branch->index,
				count_cell(branch->count).text);
		else
			fprintf(printer->out, "branch %u: never taken\n", branch->index);
	}
	for_each(outcome, points_at(printer, POINT_CONDITION, line)) {
		if (outcome->count)
			continue;
		put_margin(printer);
		fprintf(printer->out, "decision %u, term %u %s: not covered\n",
			CONDITION_DECISION(outcome->index), CONDITION_TERM(outcome->index),
			CONDITION_IS_FALSE(outcome->index) ? "false" : "true");
	}
}

static void print_source_line(struct printer *printer, uint32_t number, struct span text, bool gap)
{
	struct figures_of_line figures = figures_at(printer, number);
	bool coloured = printer->colour && figures.colour;
	FILE *out = printer->out;

	if (gap)
		fputc('\n', out);
	if (coloured)
		fputs(figures.colour, out);
	for (int i = 0; i < COLUMNS; i++)
		if (printer->widths[i])
			fprintf(out, "  %*s", printer->widths[i], figures.cells[i].text);
	fputs(text.size ? " | " : " |", out);
	put_source(out, text);
	fputs(coloured ? PLAIN "\n" : "\n", out);
	if (printer->outcomes)
		put_outcomes(printer, number);
}

/* Calls @visit for each line to show. @gap says that lines were skipped since the last call. */
static void for_each_line(struct printer *printer, void (*visit)(struct printer *, uint32_t number,
								 struct span text, bool gap))
{
	struct span text = buffer_span(&printer->listing->text), line;
	uint32_t number = 0, shown = 0;

	for_each(range, printer->listing->ranges) {
		while (number < range->last && span_next_line(&text, &line)) {
			if (++number < range->first)
				continue;
			visit(printer, number, line, shown && shown + 1 < number);
			shown = number;
		}
	}
}

/* The file's name, and the coverage of the part that is shown. */
static void print_title(const struct printer *printer)
{
	const struct listing *listing = printer->listing;
	const char *separator = ": ";
	struct hits hits = {};

	if (listing->source) {
		for_each(point, listing->source->points) {
			for_each(range, listing->ranges) {
				if (point->line < range->first || point->line > range->last)
					continue;
				hits_add(&hits, (struct points){ point, 1 });
				break;
			}
		}
	}
	fputs(printer->colour ? BOLD : "", printer->out);
	put_text(printer->out, listing->name);
	fputs(printer->colour ? PLAIN : "", printer->out);
	for (int kind = 0; kind < POINT_KINDS; kind++) {
		if (!hits.total[kind])
			continue;
		fprintf(printer->out, "%s%" PRIu64 "/%" PRIu64 " %s", separator, hits.hit[kind],
			hits.total[kind], point_plurals[kind]);
		separator = ", ";
	}
	fputc('\n', printer->out);
}

void listings_print(const struct listings *listings, bool outcomes, bool colour, FILE *out)
{
	for_each(listing, listings->list) {
		struct printer printer = { out, outcomes, colour, listings->samples, listing };

		if (listing > listings->list.items)
			fputc('\n', out);
		print_title(&printer);
		for_each_line(&printer, measure_line);
		for (int i = 0; i < COLUMNS; i++)
			if (printer.widths[i])
				fprintf(out, "  %*s", printer.widths[i], headings[i]);
		fputc('\n', out);
		for_each_line(&printer, print_source_line);
	}
}
