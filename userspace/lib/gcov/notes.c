// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/paths.h"
#include "lib/gcov/notes.h"

struct parser {
	struct notes *notes;
	struct noted_function function; /* being read, if it has a name */
	size_t edge_records;
};

static int by_text(const void *a, const void *b)
{
	return strcmp(a, b);
}

static const char *add_source(struct notes *notes, struct span span)
{
	char *text = span_text(span), *name = path_tidy(text);
	char **known = must(tsearch(name, &notes->sources, by_text));

	free(text);
	if (*known != name)
		free(name);
	return *known;
}

/* Paths are joined and compared for each line, so a long one would cost time out of scale. */
static struct span read_path(struct gcov_file *file)
{
	struct span path = gcov_string(file);

	if (!cursor_require(&file->cursor, path.size <= MAX_STRING))
		path.size = 0;
	return path;
}

static void free_function(struct noted_function *function)
{
	free(function->name);
	free(function->edges);
	free(function->places);
}

/* A block takes no bytes of its own, so only this keeps their number within the file's size. */
static bool end_function(struct parser *parser)
{
	struct noted_function *function = &parser->function;
	struct notes *notes = parser->notes;

	if (!function->name)
		return true;
	if (function->block_count <= EXIT_BLOCK || function->block_count > parser->edge_records + 1)
		return false;
	*append(notes->functions, notes->function_count) = *function;
	*parser = (struct parser){ .notes = notes };
	return true;
}

static void read_function(struct parser *parser, struct gcov_file *body)
{
	struct noted_function *function = &parser->function;
	bool brief = body->version == GCOV_VERSION_CLANG;

	function->ident = gcov_word(body);
	function->line_checksum = gcov_word(body);
	function->graph_checksum = gcov_word(body);
	function->name = span_text(gcov_string(body));
	function->artificial = !brief && gcov_word(body);
	function->source = add_source(parser->notes, read_path(body));
	function->first_line = gcov_word(body);
	if (!brief) {
		gcov_word(body); /* a column */
		function->last_line = gcov_word(body);
	}
}

static void read_blocks(struct noted_function *function, struct gcov_file *body)
{
	if (!cursor_require(&body->cursor, function->name && !function->block_count))
		return;
	if (body->version == GCOV_VERSION_CLANG)
		function->block_count = body->cursor.left / 4;
	else
		function->block_count = gcov_word(body);
}

static uint32_t read_block(const struct noted_function *function, struct gcov_file *body)
{
	uint32_t block = gcov_word(body);

	cursor_require(&body->cursor, block < function->block_count);
	return block;
}

static void read_edges(struct noted_function *function, struct gcov_file *body)
{
	struct edge edge = { .from = read_block(function, body) };

	while (body->cursor.left) {
		edge.to = read_block(function, body);
		edge.flags = gcov_word(body);
		function->counter_count += !(edge.flags & PROFBUF_EDGE_DERIVED);
		*append(function->edges, function->edge_count) = edge;
	}
}

/* A zero comes before the name of a source, and an empty name ends the list. */
static void read_lines(struct parser *parser, struct gcov_file *body)
{
	struct noted_function *function = &parser->function;
	struct place place = { .block = read_block(function, body) };
	size_t before = function->place_count;

	while (!body->cursor.bad) {
		struct span name;

		place.line = gcov_word(body);
		if (place.line) {
			if (cursor_require(&body->cursor, place.source))
				*append(function->places, function->place_count) = place;
			place.first = false;
			continue;
		}
		if (place.first && function->place_count > before)
			function->places[function->place_count - 1].gaps++;
		name = read_path(body);
		if (!name.size)
			return;
		place.source = add_source(parser->notes, name);
		place.first = true;
	}
}

/* This record is the last, and so ends the last function. */
static void read_sums(struct parser *parser, struct gcov_file *body)
{
	struct notes *notes = parser->notes;
	struct sums *sums = &notes->sums;
	struct cursor *cursor = &body->cursor;
	uint64_t bit_words = 0;

	if (!cursor_require(cursor, !notes->direct && end_function(parser)))
		return;
	notes->direct = true;
	sums->counters = gcov_word(body);
	sums->bit_words = gcov_word(body);
	for (uint32_t left = gcov_word(body); left && !cursor->bad; left--) {
		struct bit_set *set = append(sums->bit_sets, sums->bit_set_count);

		set->ident = gcov_word(body);
		set->kind = gcov_word(body);
		set->first = gcov_word(body);
		set->count = gcov_word(body);
		bit_words += set->count;
		cursor_require(cursor, bit_words <= sums->bit_words &&
					       set->first <= sums->bit_words - set->count);
	}
	for (size_t i = 0; i < notes->function_count; i++)
		sums->edges += notes->functions[i].counter_count;
	sums->values = sums->counters + sums->edges + cursor->left / sizeof(struct addition);
	while (cursor->left) {
		struct addition *step = append(sums->additions, sums->addition_count);

		step->to = gcov_word(body);
		step->from = gcov_word(body);
		cursor_require(cursor, step->to < sums->values && step->from < sums->values);
	}
}

static bool read_records(struct parser *parser, struct gcov_file *file)
{
	struct gcov_record record;

	while (gcov_next(file, &record)) {
		if (record.tag == PROFBUF_TAG_FUNCTION) {
			if (parser->notes->direct || !end_function(parser))
				return false;
			read_function(parser, &record.body);
		} else if (record.tag == PROFBUF_TAG_BLOCKS) {
			read_blocks(&parser->function, &record.body);
		} else if (record.tag == PROFBUF_TAG_EDGES) {
			read_edges(&parser->function, &record.body);
			parser->edge_records++;
		} else if (record.tag == PROFBUF_TAG_LINES) {
			read_lines(parser, &record.body);
		} else if (record.tag == PROFBUF_TAG_SUMS) {
			read_sums(parser, &record.body);
		}
		if (record.body.cursor.bad)
			return false;
	}
	return !file->cursor.bad && file->cursor.left <= 4 &&
	       cursor_require(&file->cursor, end_function(parser));
}

bool notes_parse(struct notes *notes, struct span bytes)
{
	struct parser parser = { .notes = notes };
	struct span folder = {};
	struct gcov_file file;

	*notes = (struct notes){ .problem = gcov_open(&file, bytes, GCOV_NOTES_MAGIC) };
	if (notes->problem)
		return false;
	notes->opened = true;
	notes->version = file.version;
	notes->stamp = file.stamp;
	if (file.version != GCOV_VERSION_CLANG) {
		folder = read_path(&file);
		gcov_word(&file); /* whether gcov may mark lines that ran in part */
	}
	notes->folder = span_text(folder);
	if (!read_records(&parser, &file))
		notes->problem = gcov_problem(&file, bytes);
	free_function(&parser.function);

	/* Under any version word, Clang gives the stamp as each graph's checksum. */
	notes->clang = file.version == GCOV_VERSION_CLANG ||
		       (notes->function_count && notes->functions->graph_checksum == file.stamp);
	return !notes->problem;
}

void notes_free(struct notes *notes)
{
	for (size_t i = 0; i < notes->function_count; i++)
		free_function(&notes->functions[i]);
	free(notes->functions);
	free(notes->sums.bit_sets);
	free(notes->sums.additions);
	tdestroy(notes->sources, free);
	free(notes->folder);
	free(notes->problem);
}
