/* SPDX-License-Identifier: GPL-2.0 */
/*
 * VALUES records: an object's top-N lists and time order.
 */
#ifndef PROFBUF_LIB_VALUES_H
#define PROFBUF_LIB_VALUES_H

#include "lib/model/layout.h"

struct value_count {
	uint64_t value;
	uint64_t count;
};

/* One top-N site, or one counter whose rule is "least". */
struct value_entry {
	uint64_t total; /* of all events, listed or not; or the least */
	struct value_count *list; /* commonest first; equal counts by value */
	size_t length;
};

/* Reads several records of one object side by side, so that it holds one entry at a time. */
struct value_reader {
	struct cursor *cursors;
	size_t count;
};

/* The entries that @counters of a kind stand for; 0 for a kind that COUNTS holds. */
uint32_t value_entries(struct kind kind, uint32_t counters);

/* Whether a VALUES record holds exactly the entries of @layout. */
bool values_fit(const struct record *record, const struct layout *layout);

/* Takes the VALUES among @records, which fit. With none, every entry is empty. */
void value_reader_init(struct value_reader *reader, const struct record *const *records,
		       size_t count);
void value_reader_free(struct value_reader *reader);

/* Combines the next entry of each record. The caller frees its list. */
struct value_entry value_reader_next(struct value_reader *reader, struct kind kind);

#endif
