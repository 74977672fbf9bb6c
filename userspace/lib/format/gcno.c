// SPDX-License-Identifier: GPL-2.0
/*
 * Parses a .gcno: each function's flow graph and the lines of its blocks, and the records
 * of checksums and sums that profbuf's plugin adds at the end.
 */
#include "lib/format/gcov.h"

struct parser {
	struct gcno *gcno;
	const uint8_t *start; /* of the file */
	struct gcno_function function; /* being read, if it has a name */
	size_t edge_records; /* of that function */
	struct span last_path; /* as the file has it */
	const char *last_source; /* the same, tidied */
};

static const char *add_source(struct gcno *gcno, struct span span)
{
	AUTO_FREE char *text = span_text(span);
	AUTO_FREE char *name = path_tidy(text);

	return (const char *)set_intern(&gcno->sources, span_of(name))->key.data;
}

/* Every block names its source, which is mostly that of the block before. */
static const char *block_source(struct parser *parser, struct span path)
{
	if (!parser->last_source || span_compare(path, parser->last_path))
		parser->last_source = add_source(parser->gcno, path);
	parser->last_path = path;
	return parser->last_source;
}

/* Paths are joined and compared for each line, so a long one would cost time out of scale. */
static struct span read_path(struct gcov_file *file)
{
	struct span path = gcov_string(file);

	if (!cursor_require(&file->cursor, path.size <= MAX_STRING))
		path.size = 0;
	return path;
}

static void free_function(struct gcno_function *function)
{
	free(function->name);
	free(function->edges.items);
	free(function->lines.items);
	free(function->decisions.items);
}

/* A block takes no bytes of its own, so only this keeps their number within the file's size. */
static bool end_function(struct parser *parser)
{
	struct gcno_function *function = &parser->function;

	if (!function->name)
		return true;
	if (function->block_count <= EXIT_BLOCK || function->block_count > parser->edge_records + 1)
		return false;
	*append(parser->gcno->functions) = *function;
	*parser = (struct parser){ .gcno = parser->gcno, .start = parser->start };
	return true;
}

static void read_function(struct parser *parser, struct gcov_file *body)
{
	struct gcno_function *function = &parser->function;
	bool brief = body->version == GCOV_VERSION_CLANG;

	function->id = gcov_function_id(body);
	function->name = span_text(gcov_string(body));
	function->artificial = !brief && gcov_word(body);
	function->source = add_source(parser->gcno, read_path(body));
	function->first_line = gcov_word(body);
	if (!brief) {
		gcov_word(body); /* a column */
		function->last_line_offset = body->cursor.at - parser->start;
		function->last_line = gcov_word(body);
	}
}

static void read_blocks(struct gcno_function *function, struct gcov_file *body)
{
	if (!cursor_require(&body->cursor, function->name && !function->block_count))
		return;
	if (body->version == GCOV_VERSION_CLANG)
		function->block_count = body->cursor.left / 4;
	else
		function->block_count = gcov_word(body);
}

static uint32_t read_block(const struct gcno_function *function, struct gcov_file *body)
{
	uint32_t block = gcov_word(body);

	cursor_require(&body->cursor, block < function->block_count);
	return block;
}

static void read_edges(struct gcno_function *function, struct gcov_file *body)
{
	struct edge edge = { .from = read_block(function, body) };

	while (body->cursor.left) {
		edge.to = read_block(function, body);
		edge.flags = gcov_word(body);
		function->counter_count += !(edge.flags & PROFBUF_EDGE_DERIVED);
		*append(function->edges) = edge;
	}
}

/* A zero comes before the name of a source, and an empty name ends the list. */
static void read_lines(struct parser *parser, struct gcov_file *body)
{
	struct gcno_function *function = &parser->function;
	struct block_line line = { .block = read_block(function, body) };
	size_t before = function->lines.count;

	while (!body->cursor.bad) {
		struct span name;

		line.line = gcov_word(body);
		if (line.line) {
			if (cursor_require(&body->cursor, line.source))
				*append(function->lines) = line;
			line.starts_run = false;
			continue;
		}
		if (line.starts_run && function->lines.count > before)
			array_last(function->lines)->empty_runs++;
		name = read_path(body);
		if (!name.size)
			return;
		line.source = block_source(parser, name);
		line.starts_run = true;
	}
}

static int by_block(const void *a, const void *b)
{
	return cmp_int(((const struct decision *)a)->block, ((const struct decision *)b)->block);
}

static void read_decisions(struct gcno_function *function, struct gcov_file *body)
{
	cursor_require(&body->cursor, !function->decisions.count);
	for (uint32_t index = 0; body->cursor.left; index++) {
		struct decision decision = { .block = read_block(function, body), .index = index };

		decision.terms = gcov_word(body);
		if (cursor_require(&body->cursor, decision.terms <= 64) && decision.terms)
			*append(function->decisions) = decision;
	}
	array_sort(function->decisions, by_block);
}

const struct decision *gcno_decision(const struct gcno_function *function, uint32_t block)
{
	return array_find(function->decisions, &(struct decision){ block }, by_block);
}

static int by_source(const void *left, const void *right)
{
	const struct source_checksum *a = left, *b = right;

	return cmp_int((uintptr_t)a->source, (uintptr_t)b->source);
}

static void read_checksums(struct gcno *gcno, struct gcov_file *body)
{
	cursor_require(&body->cursor, !gcno->checksums.count);
	while (body->cursor.left) {
		const char *source = add_source(gcno, read_path(body));

		*append(gcno->checksums) = (struct source_checksum){ source, gcov_word(body) };
	}
	array_sort(gcno->checksums, by_source);
}

uint32_t gcno_checksum(const struct gcno *gcno, const char *source)
{
	const struct source_checksum key = { source };
	const struct source_checksum *found = array_find(gcno->checksums, &key, by_source);

	return found ? found->checksum : 0;
}

/* This record is the last, and so ends the last function. */
static void read_sums(struct parser *parser, struct gcov_file *body)
{
	struct gcno *gcno = parser->gcno;
	struct gcno_sums *sums = &gcno->sums;
	struct cursor *cursor = &body->cursor;
	uint64_t bit_words = 0;

	if (!cursor_require(cursor, !gcno->direct && end_function(parser)))
		return;
	gcno->direct = true;
	sums->counters = gcov_word(body);
	sums->bit_words = gcov_word(body);
	for (uint32_t left = gcov_word(body); left && !cursor->bad; left--) {
		struct bit_set *set = append(sums->bit_sets);

		set->ident = gcov_word(body);
		set->kind = gcov_word(body);
		set->first = gcov_word(body);
		set->count = gcov_word(body);
		bit_words += set->count;
		cursor_require(cursor, bit_words <= sums->bit_words &&
					       set->first <= sums->bit_words - set->count);
	}
	for_each(function, gcno->functions)
		sums->edges += function->counter_count;
	sums->values = sums->counters + sums->edges + cursor->left / sizeof(struct addition);
	while (cursor->left) {
		struct addition *step = append(sums->additions);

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
			if (parser->gcno->direct || !end_function(parser))
				return false;
			read_function(parser, &record.body);
		} else if (record.tag == PROFBUF_TAG_BLOCKS) {
			read_blocks(&parser->function, &record.body);
		} else if (record.tag == PROFBUF_TAG_EDGES) {
			read_edges(&parser->function, &record.body);
			parser->edge_records++;
		} else if (record.tag == PROFBUF_TAG_LINES) {
			read_lines(parser, &record.body);
		} else if (record.tag == PROFBUF_TAG_DECISIONS) {
			read_decisions(&parser->function, &record.body);
		} else if (record.tag == PROFBUF_TAG_TEXTS) {
			read_checksums(parser->gcno, &record.body);
		} else if (record.tag == PROFBUF_TAG_SUMS) {
			read_sums(parser, &record.body);
		}
		if (record.body.cursor.bad)
			return false;
	}
	return !file->cursor.bad && file->cursor.left <= 4 &&
	       cursor_require(&file->cursor, end_function(parser));
}

bool gcno_parse(struct gcno *gcno, struct span bytes)
{
	struct parser parser = { .gcno = gcno, .start = bytes.data };
	struct span folder = {};
	struct gcov_file file;

	*gcno = (struct gcno){ .problem = gcov_open(&file, bytes, GCOV_NOTES_MAGIC) };
	if (gcno->problem)
		return false;
	gcno->opened = true;
	gcno->version = file.version;
	gcno->stamp = file.stamp;
	if (file.version != GCOV_VERSION_CLANG) {
		folder = read_path(&file);
		gcov_word(&file); /* whether gcov may mark lines that ran in part */
	}
	gcno->folder = span_text(folder);
	if (!read_records(&parser, &file))
		gcno->problem = gcov_problem(&file, bytes);
	free_function(&parser.function);

	/* Under any version word, Clang gives the stamp as each graph's checksum. */
	gcno->clang =
		file.version == GCOV_VERSION_CLANG ||
		(gcno->functions.count && gcno->functions.items->id.graph_checksum == file.stamp);
	return !gcno->problem;
}

void gcno_free(struct gcno *gcno)
{
	for_each(function, gcno->functions)
		free_function(function);
	free(gcno->functions.items);
	free(gcno->sums.bit_sets.items);
	free(gcno->sums.additions.items);
	free(gcno->checksums.items);
	set_free(&gcno->sources);
	free(gcno->folder);
	free(gcno->problem);
	*gcno = (struct gcno){};
}

int gcno_compare_starts(const void *left, const void *right)
{
	const struct gcno_function *const *a = left, *const *b = right;

	if ((*a)->source != (*b)->source)
		return cmp_int((uintptr_t)(*a)->source, (uintptr_t)(*b)->source);
	return cmp_int((*a)->first_line, (*b)->first_line);
}

/*
 * lcov 2 takes the functions that start on one line for one function, and stops unless they
 * also end on one line. They do not where a macro defines a wrapper and then the head of a
 * function, as SYSCALL_DEFINE1() does. So they all get the last line of the longest.
 */
void gcno_align_last_lines(const struct gcno *gcno, struct buffer *file)
{
	AUTO_FREE ARRAY(const struct gcno_function *) sorted = {};

	for_each(function, gcno->functions)
		if (function->last_line_offset && !function->artificial)
			*append(sorted) = function;
	array_sort(sorted, gcno_compare_starts);
	for_each_run(first, end, sorted, gcno_compare_starts) {
		const struct gcno_function *longest = *first, **at;

		for (at = first; at < end; at++)
			if ((*at)->last_line > longest->last_line)
				longest = *at;
		for (at = first; at < end; at++)
			memmove(file->data + (*at)->last_line_offset,
				file->data + longest->last_line_offset, sizeof(uint32_t));
	}
}
