/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes a capture from raw dumps of a firmware's memory. The firmware's ELF file has the
 * compiler's tables, which say where the counters are.
 */
#ifndef PROFBUF_CAPTURE_RAM_DUMP_H
#define PROFBUF_CAPTURE_RAM_DUMP_H

#include "lib/capture/record.h"

/* gcov_tables.c */

#define COUNTER_SIZE 8

/* Addresses on the target. */
struct range {
	uint64_t address, size;
};

/* The compiler's description of one object. Each range lies within one section of the file. */
struct gcov_table {
	const char *path; /* of the .gcda */
	struct buffer layout; /* the payload of its LAYOUT record */
	ARRAY(struct range) constants; /* the table's own bytes; the first range has the stamp */
	ARRAY(struct range) counters; /* in the order of a COUNTS record */
	struct range earlier_bits; /* where marks move the plugin's bit sets; may be empty */
	unsigned int width; /* of each counter in the first of @counters; others have 8 bytes */
	uint64_t unsent; /* bytes of counters that a COUNTS record leaves out */
};

struct gcov_tables {
	struct range pointers; /* to the tables */
	ARRAY(struct gcov_table) list;
};

static inline unsigned int counter_width(const struct gcov_table *table, const struct range *range)
{
	return range == table->counters.items ? table->width : COUNTER_SIZE;
}

/* An object whose table cannot be read is left out, with a diagnostic. */
void gcov_tables_read(struct gcov_tables *tables, const struct elf_file *elf);
void gcov_tables_free(struct gcov_tables *tables);

/* ram_snapshot.c */

/* Gives the value of one counter. */
typedef uint64_t counter_reader(const void *context, struct range counter);

/* Appends to @stream. The recording has no id, and the image has the name of the file. */
void ram_snapshot_write(struct buffer *stream, enum profbuf_form form, const struct elf_file *elf,
			const struct gcov_tables *tables, counter_reader *read,
			const void *context);

/* ram_dump.c */

struct ram_dump {
	const char *path;
	uint64_t address;
	struct buffer contents;
};

/* Regions of one target's memory, all from one moment. */
NAMED_ARRAY(ram_dumps, struct ram_dump);

/* Returns NULL, or why @path cannot be used. */
const char *ram_dumps_add(struct ram_dumps *dumps, const char *path, uint64_t address);

/* Appends a capture of the objects that @dumps hold. Returns false if they hold none. */
bool ram_dumps_capture(struct ram_dumps dumps, const struct elf_file *elf, struct buffer *stream);

/* Whether that would draw no warning or error. It adds no diagnostic. */
bool ram_dumps_prove(struct ram_dumps dumps, const struct elf_file *elf);

#endif
