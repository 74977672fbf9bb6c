// SPDX-License-Identifier: GPL-2.0
/*
 * A .gcno and a .gcda, through check's comparison, the flow solver and the line counts.
 * For a .gcno of the plugin, the other input also serves as the target's counters.
 */
#include <stdlib.h>

#include "host.h"

static void add_up(const struct gcno *gcno, const struct buffer *counters)
{
	if (gcno->sums.counters <= counters->size / sizeof(uint64_t))
		free(gcno_count_edges(gcno, (const uint64_t *)counters->data, counters->size % 2));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct checked_object checked = {};
	struct line_counts counts = {};
	struct buffer first, second;
	struct gcda gcda;
	struct gcno gcno;

	split_input(data, size, &first, &second);
	if (gcno_parse(&gcno, buffer_span(&first)) && gcno.direct)
		add_up(&gcno, &second);
	gcno_align_last_lines(&gcno, &first);
	gcda_parse(&gcda, buffer_span(&second));
	if (gcno.opened && gcda.opened) {
		check_object(&checked, &gcno, &gcda);
		line_counts_init(&counts, &gcno, &gcda);
	}
	checked_object_free(&checked);
	line_counts_free(&counts);
	gcda_free(&gcda);
	gcno_free(&gcno);
	buffer_free(&first);
	buffer_free(&second);
	return 0;
}
