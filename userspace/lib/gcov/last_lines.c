// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/gcov/gcovfile.h"
#include "lib/gcov/last_lines.h"
#include "lib/stream/record.h"

struct extent {
	struct span source;
	uint32_t first_line, last_line;
	size_t offset; /* of @last_line in the file */
};

static int compare_starts(const struct extent *x, const struct extent *y)
{
	if (x->first_line != y->first_line)
		return compare_numbers(x->first_line, y->first_line);
	if (x->source.size != y->source.size)
		return compare_numbers(x->source.size, y->source.size);
	return memcmp(x->source.data, y->source.data, x->source.size);
}

static int by_start_then_longest(const void *a, const void *b)
{
	const struct extent *x = a, *y = b;

	return compare_starts(x, y) ?: compare_numbers(y->last_line, x->last_line);
}

/* Returns false for a damaged record, and for an artificial function, which gcov leaves out. */
static bool read_extent(struct extent *extent, struct gcov_file *body, const uint8_t *start)
{
	bool artificial;

	for (int i = 0; i < 3; i++)
		gcov_word(body); /* its number and two checksums */
	gcov_string(body); /* its name */
	artificial = gcov_word(body);
	extent->source = gcov_string(body);
	extent->first_line = gcov_word(body);
	gcov_word(body); /* a column */
	extent->offset = body->cursor.at - start;
	extent->last_line = gcov_word(body);
	return !body->cursor.bad && !artificial;
}

void last_lines_align(struct buffer *gcno)
{
	struct extent *extents = NULL, extent;
	struct gcov_record record;
	struct gcov_file file;
	size_t count = 0;
	char *problem;

	problem = gcov_open(&file, (struct span){ gcno->data, gcno->size }, GCOV_NOTES_MAGIC);
	if (problem || file.version == GCOV_VERSION_CLANG) {
		free(problem);
		return;
	}
	gcov_string(&file); /* the folder that the compiler ran in */
	gcov_word(&file); /* whether gcov may mark lines that ran in part */
	while (gcov_next(&file, &record))
		if (record.tag == PROFBUF_TAG_FUNCTION &&
		    read_extent(&extent, &record.body, gcno->data))
			*append(extents, count) = extent;

	sort_array(extents, count, by_start_then_longest);
	for (size_t i = 1; i < count; i++)
		if (!compare_starts(&extents[i - 1], &extents[i]))
			memcpy(gcno->data + extents[i].offset, gcno->data + extents[i - 1].offset,
			       sizeof(uint32_t));
	free(extents);
}
