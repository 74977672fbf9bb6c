// SPDX-License-Identifier: GPL-2.0
/*
 * Writes the sources into a page as JSON: one element for each file, and then an index. A browser
 * skips over these until a script asks for one, so even a huge page opens at once.
 */
#include "lib/write/write.h"

/* JavaScript's numbers are exact up to here. */
#define LARGEST_EXACT (1ULL << 53)

/* With no '<', nothing in a string can end its element. */
static bool is_plain(uint8_t byte)
{
	return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '<';
}

static void put_escaped(FILE *out, uint8_t byte)
{
	if (byte == '\t')
		fputs("\\t", out);
	else if (byte == '<')
		fputs("\\u003c", out);
	else if (byte == '"' || byte == '\\')
		fprintf(out, "\\%c", byte);
	else
		fprintf(out, "\\\\x%02x", byte);
}

/* Writes part of a JSON string, with the same \xNN as the rest of the page. */
static void put_printable(FILE *out, const char *text)
{
	AUTO_FREE char *printable = printable_utf8(text);

	for (const uint8_t *at = (uint8_t *)printable; *at; at++) {
		if (*at >= 0x80 || is_plain(*at))
			fputc(*at, out);
		else
			put_escaped(out, *at);
	}
}

void html_put_string(FILE *out, const char *text)
{
	fputc('"', out);
	put_printable(out, text);
	fputc('"', out);
}

/* As put_printable(), but it keeps tabs, allows a NUL, and is fast for ASCII. */
static void put_line(FILE *out, struct span line)
{
	const uint8_t *at = line.data, *end = at + line.size;

	if (at < end && end[-1] == '\r')
		end--;
	while (at < end) {
		const uint8_t *start = at;

		if (is_plain(*at)) {
			while (at < end && is_plain(*at))
				at++;
			fwrite(start, 1, at - start, out);
		} else if (*at >= 0x80) {
			AUTO_FREE char *text = NULL;

			while (at < end && *at >= 0x80)
				at++;
			text = span_text((struct span){ start, at - start });
			put_printable(out, text);
		} else {
			put_escaped(out, *at++);
		}
	}
}

static void put_text_of_file(FILE *out, struct span text)
{
	struct span line;

	fputs("\"text\":\"", out);
	for (bool first = true; span_next_line(&text, &line); first = false) {
		if (!first)
			fputs("\\n", out);
		put_line(out, line);
	}
	fputc('"', out);
}

/* Opens an item of the list of @points, with the line and the count. */
static void open_point(FILE *out, struct points points, const struct point *point)
{
	fprintf(out, point->count > LARGEST_EXACT ? "%s[%u,\"%" PRIu64 "\"" : "%s[%u,%" PRIu64,
		point > points.items ? "," : "", point->line, point->count);
}

/* Most lines have the same tests as some other line, so each list of tests is written once. */
static void put_lines(FILE *out, const struct source *source)
{
	struct points lines = source_points(source, POINT_LINE);
	AUTO_FREE struct buffer lists = {}, tests = {};
	CLEANUP(set_free) struct set known = {};
	FILE *lists_out = buffer_open(&lists);

	fputs(",\n\"lines\":[", out);
	for_each(line, lines) {
		struct reaches reaches = source_reaches(source, line);
		size_t before = known.count;

		open_point(out, lines, line);
		tests.size = 0;
		for_each(reach, reaches)
			buffer_uint(&tests, reach->test);
		if (reaches.count)
			fprintf(out, ",%zu", set_intern(&known, buffer_span(&tests))->index);
		fputc(']', out);
		if (known.count == before)
			continue;
		fputs(before ? ",[" : "[", lists_out);
		for_each(reach, reaches)
			fprintf(lists_out, "%s%u", reach > reaches.items ? "," : "", reach->test);
		fputc(']', lists_out);
	}
	buffer_close(lists_out);
	fprintf(out, "],\n\"testLists\":[%s]", (char *)lists.data);
}

static void put_points(FILE *out, const struct source *source, enum point_kind kind)
{
	struct points points = source_points(source, kind);

	fprintf(out, ",\n\"%s\":[", point_plurals[kind]);
	for_each(point, points) {
		open_point(out, points, point);
		if (kind == POINT_FUNCTION) {
			fputc(',', out);
			html_put_string(out, demangled(point->name));
		} else if (kind == POINT_CONDITION) {
			fprintf(out, ",%u,%u,%u", CONDITION_DECISION(point->index),
				CONDITION_TERM(point->index), CONDITION_IS_FALSE(point->index));
		}
		fputc(']', out);
	}
	fputc(']', out);
}

/* Returns NULL, or a word for why the file cannot be shown. */
static const char *put_file(FILE *out, const struct source *source, size_t number)
{
	AUTO_FREE struct buffer text = {};

	if (source->bare)
		return "bare";
	if (!source_read(source, &text))
		return source->state == TEXT_MISSING ? "missing" : "changed";
	fprintf(out, "<script type=application/json id=file%zu>{", number);
	put_text_of_file(out, buffer_span(&text));
	put_lines(out, source);
	put_points(out, source, POINT_FUNCTION);
	put_points(out, source, POINT_BRANCH);
	put_points(out, source, POINT_CONDITION);
	fputs("}</script>\n", out);
	return NULL;
}

static void put_entry(FILE *out, const struct source *source, const char *problem)
{
	fputs("{\"name\":", out);
	html_put_string(out, source->name);
	if (problem)
		fprintf(out, ",\"problem\":\"%s\"", problem);
	fputs(",\"hits\":[", out);
	for (int kind = 0; kind < POINT_KINDS; kind++)
		fprintf(out, "%s[%" PRIu64 ",%" PRIu64 "]", kind ? "," : "", source->hits.hit[kind],
			source->hits.total[kind]);
	fputs("]}", out);
}

/* Each item is a file's number, and then its lines. */
static void put_patch(FILE *out, const struct sources *sources, const struct patch *patch)
{
	for_each(file, patch->files) {
		fprintf(out, "%s[%td", file > patch->files.items ? ",\n" : "",
			file->source - sources->merged.items);
		for_each_value(point, file->lines)
			fprintf(out, ",%u", point->line);
		fputc(']', out);
	}
}

void html_write_sources(const struct sources *sources, const struct patch *patch, FILE *out)
{
	const struct source *files = sources->merged.items;
	AUTO_FREE struct words problems = {};

	for_each(source, sources->merged) {
		progress("writing the page: file %zu of %zu", problems.count + 1,
			 sources->merged.count);
		*append(problems) = put_file(out, source, source - files);
	}
	progress_clear();

	fputs("<script type=application/json id=index>{\"files\":[", out);
	for (size_t i = 0; i < problems.count; i++) {
		fputs(i ? ",\n" : "", out);
		put_entry(out, &files[i], problems.items[i]);
	}
	fputs("],\n\"tests\":[", out);
	for_each(test, sources->tests) {
		fputs(test > sources->tests.items ? ",\n" : "", out);
		html_put_string(out, test->label);
	}
	fputs("],\n\"patch\":[", out);
	if (patch)
		put_patch(out, sources, patch);
	fputs("]}</script>\n", out);
}
