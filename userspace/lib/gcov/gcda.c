// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/gcov/gcda.h"
#include "lib/model/values.h"

/* All that differs between releases. */
static const struct dialect {
	uint32_t compiler;
	int first, last; /* major versions */
	unsigned int length_unit; /* bytes in one unit of a record's length */
	bool checksum; /* the header has one */
} dialects[] = {
	{ PROFBUF_COMPILER_GCC, 11, 11, 4, false },
	{ PROFBUF_COMPILER_GCC, 12, 16, 1, true },
};

struct writer {
	struct buffer *file;
	const struct dialect *dialect;
	const uint64_t *values; /* the next to write; NULL if all are zero */
	struct value_reader reader;
};

/* A version word reads like "B22*": tens from 'A', units, minor version, phase. */
int gcc_major_version(uint32_t version)
{
	int tens = (int)(version >> 24) - 'A', units = (int)(version >> 16 & 0xff) - '0';

	return tens >= 0 && tens < 26 && units >= 0 && units <= 9 ? 10 * tens + units : -1;
}

struct compiler_name compiler_name(uint32_t compiler, uint32_t version)
{
	struct compiler_name name;

	if (compiler == PROFBUF_COMPILER_GCC && gcc_major_version(version) >= 0)
		snprintf(name.text, sizeof(name.text), "GCC %d.%d", gcc_major_version(version),
			 (int)(version >> 8 & 0xff) - '0');
	else if (compiler == PROFBUF_COMPILER_CLANG && clang_format_version(version) >= 0)
		snprintf(name.text, sizeof(name.text), "Clang, in the format of GCC %d.%d",
			 clang_format_version(version) / 10, clang_format_version(version) % 10);
	else
		snprintf(name.text, sizeof(name.text), "%s, version word %08x",
			 compiler == PROFBUF_COMPILER_CLANG ? "Clang" : "a compiler", version);
	return name;
}

static const struct dialect *find_dialect(const struct layout *layout)
{
	int major = gcc_major_version(layout->version);

	for (size_t i = 0; i < ARRAY_SIZE(dialects); i++)
		if (dialects[i].compiler == layout->compiler && major >= dialects[i].first &&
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

static void put_functions(struct writer *writer, const struct layout *layout)
{
	struct cursor cursor = layout->functions;
	struct layout_function function;

	while (layout_next(layout, &cursor, &function)) {
		put_tag(writer, GCOV_TAG_FUNCTION, function.present ? 12 : 0);
		if (!function.present)
			continue;
		put_word(writer, function.ident);
		put_word(writer, function.line_checksum);
		put_word(writer, function.graph_checksum);
		for (uint32_t k = 0; k < layout->kind_count; k++)
			if (kind_in_counts(layout->kinds[k]))
				put_counters(writer, layout->kinds[k], function.counters[k]);
			else
				put_entries(writer, layout->kinds[k], function.counters[k]);
	}
}

bool gcda_write(struct buffer *file, const struct object *object)
{
	const struct layout *layout = &object->layout;
	struct writer writer = { .file = file, .dialect = find_dialect(layout) };
	uint64_t *values;

	if (layout->compiler == PROFBUF_COMPILER_CLANG)
		return gcda_write_clang(file, object);
	if (!writer.dialect)
		return false;
	file->size = 0;
	file->big_endian = object->build->target.big_endian;
	put_word(&writer, GCOV_DATA_MAGIC);
	put_word(&writer, layout->version);
	put_word(&writer, layout->stamp);
	if (writer.dialect->checksum)
		put_word(&writer, layout->checksum);

	put_tag(&writer, GCOV_TAG_OBJECT_SUMMARY, 8);
	put_word(&writer, object->runs);
	put_word(&writer, object->sum_max > UINT32_MAX ? UINT32_MAX : object->sum_max);

	values = object_values(object);
	writer.values = values;
	value_reader_init(&writer.reader, object->counts, object->count_records);
	put_functions(&writer, layout);
	value_reader_free(&writer.reader);
	put_word(&writer, 0);
	free(values);
	return true;
}
