// SPDX-License-Identifier: GPL-2.0
/*
 * Holds the counts of one object in the shape of a .gcda, and parses such a file. The counts
 * can also come from a capture, and the code that uses them does not know the difference.
 */
#include "lib/format/gcov.h"

void gcda_add_counters(struct gcda *gcda, uint32_t kind, const uint64_t *values, size_t count)
{
	struct gcda_counters counters = { kind, count };

	for (size_t i = 0; values && i < count && !counters.values; i++)
		if (values[i])
			counters.values = xmemdup(values, count * sizeof(*values));
	*append(array_last(gcda->functions)->counters) = counters;
}

/* Every writer puts the flow graph's counters right after their function. */
static bool read_function(struct gcda *gcda, struct gcov_file *file, struct gcov_file *body)
{
	struct function_id id = gcov_function_id(body);
	AUTO_FREE ARRAY(uint64_t) values = {};
	struct gcov_record arcs;

	if (body->cursor.bad || body->cursor.left ||
	    !cursor_require(&file->cursor, file->cursor.left) || !gcov_next(file, &arcs) ||
	    arcs.tag != GCOV_TAG_COUNTERS(PROFBUF_GCC_ARCS) ||
	    (arcs.zeros + arcs.body.cursor.left) % sizeof(uint64_t))
		return false;
	/* The low word comes first in either byte order. */
	while (arcs.body.cursor.left) {
		uint64_t low = gcov_word(&arcs.body);

		*append(values) = (uint64_t)gcov_word(&arcs.body) << 32 | low;
	}
	*append(gcda->functions) = (struct gcda_function){ id, .present = true };
	gcda_add_counters(gcda, PROFBUF_GCC_ARCS, values.items,
			  values.count + arcs.zeros / sizeof(uint64_t));
	return true;
}

static bool read_records(struct gcda *gcda, struct gcov_file *file)
{
	struct gcov_record record;

	while (gcov_next(file, &record)) {
		if (record.tag == GCOV_TAG_COUNTERS(PROFBUF_GCC_ARCS))
			return false;
		if (record.tag != PROFBUF_TAG_FUNCTION)
			continue;
		if (!record.body.cursor.left)
			*append(gcda->functions) = (struct gcda_function){};
		else if (!read_function(gcda, file, &record.body))
			return false;
	}
	/* Clang ends with two zero words. More than that is data which a hole has cut off. */
	return !file->cursor.bad && file->cursor.left <= 4;
}

bool gcda_parse(struct gcda *gcda, struct span bytes)
{
	struct gcov_file file;

	*gcda = (struct gcda){ .problem = gcov_open(&file, bytes, GCOV_DATA_MAGIC) };
	if (gcda->problem)
		return false;
	gcda->opened = true;
	gcda->version = file.version;
	gcda->stamp = file.stamp;
	if (!read_records(gcda, &file))
		gcda->problem = gcov_problem(&file, bytes);
	return !gcda->problem;
}

static int by_ident(const void *left, const void *right)
{
	const struct gcda_function *a = left, *b = right;

	return cmp_int(a->present, b->present) ?: cmp_int(a->id.ident, b->id.ident);
}

void gcda_sort(struct gcda *gcda)
{
	array_sort(gcda->functions, by_ident);
}

const struct gcda_function *gcda_find(const struct gcda *gcda, uint32_t ident)
{
	struct gcda_function wanted = { .id.ident = ident, .present = true };

	return array_find(gcda->functions, &wanted, by_ident);
}

struct gcda_counters gcda_counters(const struct gcda_function *function, uint32_t kind)
{
	for_each(counters, function->counters)
		if (counters->kind == kind)
			return *counters;
	return (struct gcda_counters){};
}

void gcda_free(struct gcda *gcda)
{
	for_each(function, gcda->functions) {
		for_each(counters, function->counters)
			free(counters->values);
		free(function->counters.items);
	}
	free(gcda->functions.items);
	free(gcda->problem);
	*gcda = (struct gcda){};
}
