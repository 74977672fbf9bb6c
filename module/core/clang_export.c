// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The export's steps for an object from Clang. A walk cannot pause, so each step
 * writes a whole record and may wait for the sink.
 */
#include "export.h"

#if PROFBUF_WITH_CLANG

void profbuf_export_clang_layout(struct profbuf_export *ex, const void *table)
{
	profbuf_record_begin(&ex->enc, PROFBUF_RECORD_LAYOUT, PROFBUF_OWN_IMAGE, 0, ex->index - 1);
	profbuf_put_string(&ex->enc, profbuf_clang_path(table));
	profbuf_clang_put_layout(&ex->enc, table);
	profbuf_record_end(&ex->enc);
}

static void find_hit(void *context, const struct profbuf_counters *counters)
{
	bool *hit = context;

	for (uint32_t i = 0; i < counters->count && !*hit; i++)
		*hit = profbuf_port_read(&counters->values[i]);
}

static void put_counters(void *context, const struct profbuf_counters *counters)
{
	struct profbuf_export *ex = context;

	for (uint32_t i = 0; i < counters->count; i++)
		profbuf_put_counter(&ex->enc, profbuf_port_read(&counters->values[i]));
}

void profbuf_export_clang_counts(struct profbuf_export *ex, const void *table)
{
	bool hit = false;

	/* A mark leaves out an object that has never run. */
	if (ex->label) {
		profbuf_clang_visit(table, find_hit, &hit);
		if (!hit)
			return;
	}
	profbuf_export_record(ex, PROFBUF_RECORD_COUNTS, ex->index - 1);
	profbuf_put_string(&ex->enc, profbuf_clang_path(table));
	profbuf_clang_visit(table, put_counters, ex);
	profbuf_record_end(&ex->enc);
}

#endif
