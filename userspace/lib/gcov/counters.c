// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/gcov/counters.h"
#include "lib/model/layout.h"

static int by_ident(const void *a, const void *b)
{
	return compare_numbers(((const struct counted_function *)a)->ident,
			       ((const struct counted_function *)b)->ident);
}

static bool read_function(struct counted_function *function, struct gcov_file *body)
{
	*function = (struct counted_function){ .ident = gcov_word(body) };
	function->line_checksum = gcov_word(body);
	function->graph_checksum = gcov_word(body);
	return !body->cursor.bad && !body->cursor.left;
}

static bool read_values(struct counted_function *function, const struct gcov_record *record)
{
	uint64_t size = record->zeros + record->body.cursor.left;

	function->count = size / 8;
	function->values = record->body;
	return size % 8 == 0;
}

/* Every writer puts the flow graph's counters right after their function. */
static bool read_records(struct counters *counters, struct gcov_file *file)
{
	struct counted_function function;
	struct gcov_record record;

	while (gcov_next(file, &record)) {
		if (record.tag == GCOV_TAG_COUNTERS(KIND_ARCS))
			return false;
		if (record.tag != PROFBUF_TAG_FUNCTION)
			continue;
		if (!record.body.cursor.left) {
			counters->absent++;
			continue;
		}
		if (!read_function(&function, &record.body) ||
		    !cursor_require(&file->cursor, file->cursor.left) ||
		    !gcov_next(file, &record) || record.tag != GCOV_TAG_COUNTERS(KIND_ARCS) ||
		    !read_values(&function, &record))
			return false;
		*append(counters->functions, counters->function_count) = function;
	}
	/* Clang ends with two zero words. More than that is data which a hole has cut off. */
	return !file->cursor.bad && file->cursor.left <= 4;
}

bool counters_parse(struct counters *counters, struct span bytes)
{
	struct gcov_file file;

	*counters = (struct counters){ .problem = gcov_open(&file, bytes, GCOV_DATA_MAGIC) };
	if (counters->problem)
		return false;
	counters->opened = true;
	counters->version = file.version;
	counters->stamp = file.stamp;
	if (!read_records(counters, &file))
		counters->problem = gcov_problem(&file, bytes);
	sort_array(counters->functions, counters->function_count, by_ident);
	return !counters->problem;
}

const struct counted_function *counters_find(const struct counters *counters, uint32_t ident)
{
	struct counted_function wanted = { .ident = ident };

	if (!counters->function_count)
		return NULL;
	return bsearch(&wanted, counters->functions, counters->function_count, sizeof(wanted),
		       by_ident);
}

void counters_free(struct counters *counters)
{
	free(counters->functions);
	free(counters->problem);
}
