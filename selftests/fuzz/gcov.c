// SPDX-License-Identifier: GPL-2.0
/*
 * A .gcno and a .gcda, through check's comparison, the flow solver and the line counts.
 * For a .gcno of the plugin, the other input also serves as the target's counters.
 */
#include <stdlib.h>

#include "host.h"
#include "lib/gcov/coverage.h"
#include "lib/gcov/differences.h"
#include "lib/gcov/last_lines.h"
#include "lib/gcov/sums.h"

static void add_up(const struct notes *notes, const struct buffer *counters)
{
	if (notes->sums.counters <= counters->size / sizeof(uint64_t))
		free(sums_count_edges(notes, (const uint64_t *)counters->data, counters->size % 2));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct differences differences;
	struct buffer gcno, gcda;
	struct coverage coverage;
	struct counters counters;
	struct notes notes;

	split_input(data, size, &gcno, &gcda);
	last_lines_align(&gcno);
	if (notes_parse(&notes, (struct span){ gcno.data, gcno.size }) && notes.direct)
		add_up(&notes, &gcda);
	counters_parse(&counters, (struct span){ gcda.data, gcda.size });
	if (notes.opened && counters.opened) {
		differences_init(&differences, &notes, &counters);
		differences_free(&differences);
		coverage_init(&coverage, &notes, &counters);
		coverage_free(&coverage);
	}
	counters_free(&counters);
	notes_free(&notes);
	buffer_free(&gcno);
	buffer_free(&gcda);
	return 0;
}
