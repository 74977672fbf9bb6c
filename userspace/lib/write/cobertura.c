// SPDX-License-Identifier: GPL-2.0
/*
 * Writes coverage as Cobertura's XML, by its coverage-04.dtd. A folder is a package, a file is
 * a class, and a function is a method.
 */
#include "lib/write/write.h"

static void put_attribute(FILE *out, const char *name, const char *text)
{
	fprintf(out, " %s=\"", name);
	put_markup(out, text);
	fputc('"', out);
}

/* Rounds down, so that only all is 1. */
static double rate(const struct hits *hits, enum point_kind kind)
{
	uint64_t millionths =
		hits->total[kind] ? 1000000 * hits->hit[kind] / hits->total[kind] : 1000000;

	return (double)millionths / 1e6;
}

static void put_rates(FILE *out, const struct hits *hits)
{
	fprintf(out, " line-rate=\"%g\" branch-rate=\"%g\" complexity=\"0\"",
		rate(hits, POINT_LINE), rate(hits, POINT_BRANCH));
}

static void write_lines(FILE *out, const struct source *file, struct points lines)
{
	fputs("<lines>\n", out);
	for_each(line, lines) {
		struct hits hits = {};
		uint64_t taken, all;

		hits_add(&hits, source_points_at(file, POINT_BRANCH, line->line));
		taken = hits.hit[POINT_BRANCH];
		all = hits.total[POINT_BRANCH];
		fprintf(out, "<line number=\"%u\" hits=\"%" PRIu64 "\" branch=\"%s\"", line->line,
			MIN(line->count, INT64_MAX), all ? "true" : "false");
		if (all)
			fprintf(out,
				" condition-coverage=\"%" PRIu64 "%% (%" PRIu64 "/%" PRIu64 ")\"",
				100 * taken / all, taken, all);
		fputs("/>\n", out);
	}
	fputs("</lines>\n", out);
}

static int by_first_line(const void *left, const void *right)
{
	const struct point *a = left, *b = right;

	return cmp_int(a->line, b->line) ?: strcmp(a->name, b->name);
}

/* Readers refuse two methods of one name, and a constructor may be compiled twice. */
static const char *method_name(struct points functions, const struct point *function)
{
	const char *name = demangled(function->name);

	if (function > functions.items && streq(name, demangled(function[-1].name)))
		return function->name;
	return name;
}

/* Each line goes to the last function that starts at or before it, unless that has ended. */
static void write_methods(FILE *out, const struct source *file)
{
	struct points rest = source_points(file, POINT_LINE);
	AUTO_FREE struct points functions = {};

	array_copy(functions, source_points(file, POINT_FUNCTION));
	array_sort(functions, by_first_line);
	fputs("<methods>\n", out);
	for_each(function, functions) {
		uint32_t last = function->last_line ?: UINT32_MAX;
		struct points lines;
		struct hits hits = {};

		if (function < array_last(functions))
			last = MIN(last, function[1].line - 1);
		for (; rest.count && rest.items->line < function->line; rest.count--)
			rest.items++;
		for (lines = (struct points){ rest.items }; rest.count && rest.items->line <= last;
		     rest.count--, rest.items++) {
			hits_add(&hits, source_points_at(file, POINT_BRANCH, rest.items->line));
			lines.count++;
		}
		hits_add(&hits, lines);
		if (!lines.count) /* its rate must still say whether it ran */
			hits = (struct hits){ { function->count > 0 }, { 1 } };
		fputs("<method", out);
		put_attribute(out, "name", method_name(functions, function));
		fputs(" signature=\"\"", out);
		put_rates(out, &hits);
		fputs(">\n", out);
		write_lines(out, file, lines);
		fputs("</method>\n", out);
	}
	fputs("</methods>\n", out);
}

static void write_class(FILE *out, const struct source *file)
{
	fputs("<class", out);
	put_attribute(out, "name", path_base_name(file->name));
	put_attribute(out, "filename", file->name);
	put_rates(out, &file->hits);
	fputs(">\n", out);
	write_methods(out, file);
	write_lines(out, file, source_points(file, POINT_LINE));
	fputs("</class>\n", out);
}

static struct span folder_of(const struct source *file)
{
	return (struct span){ (const uint8_t *)file->name,
			      sub_saturating(path_base_name(file->name) - file->name, 1) };
}

static int by_folder(const void *a, const void *b)
{
	return span_compare(folder_of(a), folder_of(b));
}

static int by_folder_and_name(const void *left, const void *right)
{
	const struct source *a = left, *b = right;

	return by_folder(a, b) ?: strcmp(a->name, b->name);
}

static void write_package(FILE *out, struct source_list files)
{
	AUTO_FREE char *folder = span_text(folder_of(files.items));
	struct hits hits = {};

	for_each(file, files)
		hits_add(&hits, file->points);
	fputs("<package", out);
	put_attribute(out, "name", *folder ? folder : ".");
	put_rates(out, &hits);
	fputs(">\n<classes>\n", out);
	for_each(file, files)
		write_class(out, file);
	fputs("</classes>\n</package>\n", out);
}

void cobertura_write(const struct profile *profile, const struct locator *locator, FILE *out)
{
	const struct hits *hits = &profile->sources.hits;
	AUTO_FREE struct source_list files = {};

	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<coverage", out);
	put_rates(out, hits);
	fprintf(out,
		" lines-covered=\"%" PRIu64 "\" lines-valid=\"%" PRIu64
		"\" branches-covered=\"%" PRIu64 "\" branches-valid=\"%" PRIu64
		"\" version=\"profbuf " VERSION "\" timestamp=\"%lld\">\n<sources><source>",
		hits->hit[POINT_LINE], hits->total[POINT_LINE], hits->hit[POINT_BRANCH],
		hits->total[POINT_BRANCH], (long long)time(NULL));
	put_markup(out, profile->sources.root);
	fputs("</source></sources>\n<packages>\n", out);
	for_each(file, profile->sources.merged)
		if (!file->bare)
			*append(files) = *file;
	array_sort(files, by_folder_and_name);
	for_each_run(first, end, files, by_folder)
		write_package(out, (struct source_list){ first, end - first });
	fputs("</packages>\n</coverage>\n", out);
}
