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

NAMED_ARRAY(ranges, struct range);

/* The compiler's description of one object. Each range lies within one section of the file. */
struct gcov_table {
	char *path; /* of the .gcda */
	struct buffer layout; /* the payload of its LAYOUT record */
	struct ranges constants; /* the table's own bytes; the first depend on the build */
	struct ranges counters; /* in the order of a COUNTS record */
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

/* ram_ranges.c */

struct ram_dump {
	const char *path;
	uint64_t address;
	struct buffer contents;
};

/* Regions of one target's memory, all from one moment. */
NAMED_ARRAY(ram_dumps, struct ram_dump);

/* Returns NULL, or why @path cannot be used. */
const char *ram_dumps_add(struct ram_dumps *dumps, const char *path, uint64_t address);

/* The part of @range that one dump holds. */
struct range ram_dump_overlap(const struct ram_dump *dump, struct range range);

/* Returns whether the dumps hold all of @range. Copies it to @out, unless that is NULL. */
bool ram_dumps_fetch(struct ram_dumps dumps, struct range range, uint8_t *out);

/* A few ranges that hold the rest of @wanted and overlap no dump. It sorts @wanted. */
struct ranges ram_dumps_gaps(struct ram_dumps dumps, struct ranges wanted);

/* ram_tables.c */

struct ram_record {
	uint32_t type, part;
	struct buffer payload;
};

NAMED_ARRAY(ram_records, struct ram_record);

/* What the library itself has counted. */
struct ram_tables {
	struct ram_records records;
	bool found; /* at least one table, even if it is empty */
	struct ranges lacking; /* what the dumps do not hold, as far as they show */
};

/* A table that cannot be read is left out, with a diagnostic. */
void ram_tables_read(struct ram_tables *tables, struct ram_dumps dumps, const struct elf_file *elf);
void ram_tables_free(struct ram_tables *tables);

/* ram_snapshot.c */

/* The number of the snapshot's one image. */
#define RAM_IMAGE 1

/* Gives the value of one counter. */
typedef uint64_t counter_reader(const void *context, struct range counter);

/* Appends to @stream. The recording has no id, and the image has the name of the file. */
void ram_snapshot_write(struct buffer *stream, enum profbuf_form form, const struct elf_file *elf,
			const struct gcov_tables *tables, struct ram_records others,
			counter_reader *read, const void *context);

/* ram_dump.c */

/* Appends a capture of the counts that @dumps hold. Returns false if they hold none. */
bool ram_dumps_capture(struct ram_dumps dumps, const struct elf_file *elf, struct buffer *stream);

/* Whether that would draw no warning or error. It adds no diagnostic. */
bool ram_dumps_prove(struct ram_dumps dumps, const struct elf_file *elf);

/*
 * Lists what to dump next. That may point to more, so ask again until the list is empty.
 * Returns false, with a diagnostic, if no dump could serve. The caller frees the list.
 */
bool ram_dumps_missing(struct ram_dumps dumps, const struct elf_file *elf, struct ranges *missing);

#endif
