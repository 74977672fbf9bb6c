// SPDX-License-Identifier: GPL-2.0
/*
 * The .gcda file as compiler-rt writes it. Whatever release of GCC the version word
 * names, lengths are in words, zeros are spelled out and the summary comes last.
 */
#include <stdlib.h>

#include "lib/gcov/compiler.h"
#include "lib/gcov/gcda.h"

/* The first formats with each. */
#define WITH_GRAPH_CHECKSUM 47
#define WITH_OBJECT_SUMMARY 90

static void put_record(struct buffer *file, uint32_t tag, const uint32_t *words, uint32_t count)
{
	buffer_number(file, tag, 4);
	buffer_number(file, count, 4);
	for (uint32_t i = 0; i < count; i++)
		buffer_number(file, words[i], 4);
}

/* @values is NULL if all are zero. */
static void put_functions(struct buffer *file, const struct layout *layout, const uint64_t *values)
{
	uint32_t length = clang_format_version(layout->version) >= WITH_GRAPH_CHECKSUM ? 3 : 2;
	struct cursor cursor = layout->functions;
	struct layout_function function;

	while (layout_next(layout, &cursor, &function)) {
		uint32_t head[] = { function.ident, function.line_checksum,
				    function.graph_checksum };

		put_record(file, PROFBUF_TAG_FUNCTION, head, length);
		buffer_number(file, GCOV_TAG_COUNTERS(KIND_ARCS), 4);
		buffer_number(file, 2 * (uint64_t)function.counters[0], 4);
		for (uint32_t i = 0; i < function.counters[0]; i++) {
			uint64_t value = values ? *values++ : 0;

			buffer_number(file, (uint32_t)value, 4);
			buffer_number(file, value >> 32, 4);
		}
	}
}

bool gcda_write_clang(struct buffer *file, const struct object *object)
{
	const struct layout *layout = &object->layout;
	int format = clang_format_version(layout->version);
	uint64_t *values;

	if (format < 0 || layout->kind_count != 1 || layout->kinds[0].index != KIND_ARCS ||
	    layout->kinds[0].rule != PROFBUF_RULE_SUM)
		return false;
	file->size = 0;
	file->big_endian = object->build->target.big_endian;
	buffer_number(file, GCOV_DATA_MAGIC, 4);
	buffer_number(file, layout->version, 4);
	buffer_number(file, layout->stamp, 4);

	values = object_values(object);
	put_functions(file, layout, values);
	free(values);

	if (format >= WITH_OBJECT_SUMMARY)
		put_record(file, GCOV_TAG_OBJECT_SUMMARY, (uint32_t[]){ object->runs, 0 }, 2);
	else
		put_record(file, GCOV_TAG_PROGRAM_SUMMARY, (uint32_t[]){ 0, 0, object->runs }, 3);
	put_record(file, 0, NULL, 0);
	return true;
}
