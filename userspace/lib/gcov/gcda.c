// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/gcov/compiler.h"
#include "lib/gcov/gcda.h"
#include "lib/gcov/sums.h"
#include "lib/gcov/unproven.h"
#include "lib/model/values.h"

/* All that differs between releases. */
static const struct dialect {
	int first, last; /* major versions */
	unsigned int length_unit; /* bytes in one unit of a record's length */
	bool checksum; /* the header has one */
} dialects[] = {
	{ 11, 11, 4, false },
	{ 12, 16, 1, true },
};

struct writer {
	struct buffer *file;
	const struct dialect *dialect;
	const uint64_t *values; /* the next to write; NULL if all are zero */
	struct value_reader reader;
};

static const struct dialect *find_dialect(const struct layout *layout)
{
	int major = gcc_major_version(layout->version);

	for (size_t i = 0; i < ARRAY_SIZE(dialects); i++)
		if (compiler_is_gcc(layout->compiler) && major >= dialects[i].first &&
		    major <= dialects[i].last)
			return &dialects[i];
	return NULL;
}

static void put_word(struct writer *writer, uint32_t word)
{
	buffer_number(writer->file, word, 4);
}

static void put_tag(struct writer *writer, uint32_t tag, int32_t bytes)
{
	put_word(writer, tag);
	put_word(writer, bytes / (int32_t)writer->dialect->length_unit);
}

static void put_counters(struct writer *writer, struct kind kind, uint32_t count)
{
	const uint64_t *values = writer->values;
	int32_t bytes = (int32_t)count * 8;
	bool any = kind.rule == PROFBUF_RULE_TOPN; /* which libgcov never shortens */

	if (values) {
		for (uint32_t i = 0; i < count && !any; i++)
			any = values[i];
		writer->values += count;
	}
	/* A negative length stands for that many zeros. */
	put_tag(writer, GCOV_TAG_COUNTERS(kind.index), any ? bytes : -bytes);
	for (uint32_t i = 0; any && values && i < count; i++) {
		put_word(writer, values[i]);
		put_word(writer, values[i] >> 32);
	}
}

/* A site is its total, its length and its pairs. This is the one place that cuts a list. */
static void put_entries(struct writer *writer, struct kind kind, uint32_t counters)
{
	struct writer own = *writer;
	uint64_t *words = NULL;
	size_t count = 0;

	for (uint32_t left = value_entries(kind, counters); left; left--) {
		struct value_entry entry = value_reader_next(&writer->reader, kind);

		if (entry.length > PROFBUF_MAX_SITE_VALUES)
			entry.length = PROFBUF_MAX_SITE_VALUES;
		*append(words, count) = entry.total;
		if (kind.rule == PROFBUF_RULE_TOPN)
			*append(words, count) = entry.length;
		for (size_t i = 0; i < entry.length; i++) {
			*append(words, count) = entry.list[i].value;
			*append(words, count) = entry.list[i].count;
		}
		free(entry.list);
	}
	own.values = words;
	put_counters(&own, kind, count);
	free(words);
}

static void put_identity(struct writer *writer, uint32_t ident, uint32_t line_checksum,
			 uint32_t graph_checksum)
{
	put_tag(writer, PROFBUF_TAG_FUNCTION, 12);
	put_word(writer, ident);
	put_word(writer, line_checksum);
	put_word(writer, graph_checksum);
}

static void put_functions(struct writer *writer, const struct layout *layout)
{
	struct cursor cursor = layout->functions;
	struct layout_function function;

	while (layout_next(layout, &cursor, &function)) {
		if (!function.present) {
			put_tag(writer, PROFBUF_TAG_FUNCTION, 0);
			continue;
		}
		put_identity(writer, function.ident, function.line_checksum,
			     function.graph_checksum);
		for (uint32_t k = 0; k < layout->kind_count; k++)
			if (kind_in_counts(layout->kinds[k]))
				put_counters(writer, layout->kinds[k], function.counters[k]);
			else
				put_entries(writer, layout->kinds[k], function.counters[k]);
	}
}

static void put_header(struct writer *writer, const struct object *object)
{
	const struct layout *layout = &object->layout;

	writer->file->size = 0;
	writer->file->big_endian = object->build->target.big_endian;
	put_word(writer, GCOV_DATA_MAGIC);
	put_word(writer, layout->version);
	put_word(writer, layout->stamp);
	if (writer->dialect->checksum)
		put_word(writer, layout->checksum);

	put_tag(writer, GCOV_TAG_OBJECT_SUMMARY, 8);
	put_word(writer, object->runs);
	put_word(writer, object->sum_max > UINT32_MAX ? UINT32_MAX : object->sum_max);
}

bool gcda_write(struct buffer *file, const struct object *object)
{
	const struct layout *layout = &object->layout;
	struct writer writer = { .file = file, .dialect = find_dialect(layout) };
	uint64_t *values;

	if (layout->compiler == PROFBUF_COMPILER_CLANG)
		return gcda_write_clang(file, object);
	if (!writer.dialect || layout_is_direct(layout))
		return false;
	put_header(&writer, object);
	values = object_values(object);
	writer.values = values;
	value_reader_init(&writer.reader, object->counts, object->count_records);
	put_functions(&writer, layout);
	value_reader_free(&writer.reader);
	put_word(&writer, 0);
	free(values);
	return true;
}

bool gcda_write_direct(struct buffer *file, const struct object *object, const struct notes *notes)
{
	struct writer edges = { .file = file, .dialect = find_dialect(&object->layout) };
	const struct bit_set *set = notes->sums.bit_sets;
	size_t sets_left = notes->sums.bit_set_count;
	struct writer bits = edges;
	uint64_t *values, *counts;

	if (!edges.dialect || !sums_fit(notes, &object->layout))
		return false;
	put_header(&edges, object);
	values = object_values(object);
	counts = sums_count_edges(notes, values, object->layout.width == 1);
	edges.values = counts;
	for (size_t i = 0; i < notes->function_count; i++) {
		const struct noted_function *function = &notes->functions[i];

		put_identity(&edges, function->ident, function->line_checksum,
			     function->graph_checksum);
		put_counters(&edges, (struct kind){ KIND_ARCS, PROFBUF_RULE_SUM },
			     function->counter_count);
		for (; sets_left && set->ident == function->ident; set++, sets_left--) {
			bits.values = values ? values + notes->sums.counters + set->first : NULL;
			put_counters(&bits, (struct kind){ set->kind, PROFBUF_RULE_OR },
				     set->count);
		}
	}
	put_word(&edges, 0);
	free(counts);
	free(values);
	return true;
}

static bool make_direct(struct buffer *file, const struct object *object,
			struct gcno_finder *finder, struct findings *findings)
{
	char *path = path_to_gcno(object->path) ?: must(strdup(object->path));
	bool made = gcno_require(finder, path, object->layout.stamp, findings);
	struct notes notes = {};

	if (made) {
		made = notes_parse(&notes,
				   (struct span){ finder->contents.data, finder->contents.size }) &&
		       gcda_write_direct(file, object, &notes);
		if (!made)
			findings_add(findings, FINDING_PARTIAL, "cannot use %s for %s: %s",
				     finder->path, object->path,
				     notes.problem ?: "it describes other counters");
	}
	notes_free(&notes);
	free(path);
	return made;
}

static void name_unproven(const struct object *object, struct gcno_finder *finder,
			  struct findings *findings)
{
	char *names = unproven_names(object, finder);

	if (!names)
		return;
	findings_add(findings, FINDING_PARTIAL, "%s: only the last proven counts of %s",
		     object->path, names);
	findings_add(
		findings, FINDING_NOTE,
		"without the GCC plugin, counts are proven only while no task is in the function; read, mark and reset while the code is idle");
	free(names);
}

bool gcda_make_for_compiler(struct buffer *file, const struct object *object,
			    struct gcno_finder *finder, struct findings *findings)
{
	char *names = object->training ? unproven_names(object, finder) : NULL;
	struct object view = object_as_read(object);
	bool made;

	/* gcov refuses a stamp that is not its .gcno's, and GCC does not look at it. */
	view.layout.stamp = ~view.layout.stamp;
	made = names && gcda_write(file, &view);
	if (made)
		findings_add(
			findings, FINDING_WARNING,
			"%s is for -fprofile-use only, and gcov cannot read it: nothing proves the counts of %s",
			object->path, names);
	free(names);
	return made;
}

bool gcda_make(struct buffer *file, const struct object *object, struct gcno_finder *finder,
	       struct findings *findings)
{
	const struct layout *layout = &object->layout;

	if (layout_is_direct(layout) && find_dialect(layout))
		return make_direct(file, object, finder, findings);
	if (gcda_write(file, object)) {
		name_unproven(object, finder, findings);
		return true;
	}
	findings_add(findings, FINDING_PARTIAL,
		     "%s is from %s, which this profbuf does not know; use a newer one",
		     object->path, compiler_name(layout->compiler, layout->version).text);
	return false;
}
