/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tables that GCC emits for instrumented objects, read from an ELF file. This
 * is the host's counterpart of module/core/object.c.
 */
#ifndef PROFBUF_TABLES_H
#define PROFBUF_TABLES_H

#include "lib/base/findings.h"
#include "lib/elf/elffile.h"

#define COUNTER_SIZE 8

struct extent {
	uint64_t address, size;
};

/* Each extent lies within one section of the file. */
struct table {
	const char *path; /* of the .gcda */
	struct buffer layout; /* the payload of its LAYOUT record */
	struct extent *
		parts; /* what never changes, one with the stamp first; the file holds their bytes */
	size_t part_count;
	struct extent *counters; /* in the order of a COUNTS record */
	size_t counter_count;
	struct extent earlier_bits; /* where marks move the plugin's bit sets; may be empty */
	bool direct; /* it is the plugin's */
	unsigned int width; /* of each counter in the first of @counters; others have 8 bytes */
	uint64_t unsent; /* bytes of counters that a COUNTS record leaves out */
};

struct tables {
	struct extent pointers; /* to the tables */
	struct table *list;
	size_t count;
};

static inline unsigned int table_width(const struct table *table, size_t extent)
{
	return extent ? COUNTER_SIZE : table->width;
}

/* An object whose table cannot be read is left out, and named in @findings. */
void tables_read(struct tables *tables, const struct elf_file *elf, struct findings *findings);
void tables_free(struct tables *tables);

#endif
