/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a .gcno and a .gcda share: a header, then tagged records of 32-bit words in
 * either byte order. The bytes are untrusted, and failure works as in cursor.h.
 */
#ifndef PROFBUF_GCOVFILE_H
#define PROFBUF_GCOVFILE_H

#include <profbuf/notes.h>

#include "lib/stream/cursor.h"

#define GCOV_NOTES_MAGIC 0x67636e6f
#define GCOV_DATA_MAGIC 0x67636461
#define GCOV_TAG_COUNTERS(index) (0x01a10000 + ((uint32_t)(index) << 17))
#define GCOV_TAG_OBJECT_SUMMARY 0xa1000000
#define GCOV_TAG_PROGRAM_SUMMARY 0xa3000000

/* The version word of Clang's own dialect. Clang can also write that of a GCC. */
#define GCOV_VERSION_CLANG 0x3430382a

struct gcov_file {
	struct cursor cursor;
	bool big_endian;
	unsigned int length_unit; /* bytes in one unit of a record's or a string's length */
	uint32_t version, stamp;
};

struct gcov_record {
	uint32_t tag;
	uint64_t zeros; /* bytes of counters that were left out, because all are zero */
	struct gcov_file body;
};

/* Whether @bytes start with @magic, in either order. */
bool gcov_has_magic(struct span bytes, uint32_t magic);

/* Reads the header. Returns NULL, or what is wrong, which the caller frees. */
char *gcov_open(struct gcov_file *file, struct span bytes, uint32_t magic);

/* Returns false at the end, or with the file's cursor bad if it ends within a record. */
bool gcov_next(struct gcov_file *file, struct gcov_record *record);

uint32_t gcov_word(struct gcov_file *file);
uint64_t gcov_counter(struct gcov_file *file);
struct span gcov_string(struct gcov_file *file);

/* Says that @file is cut short, or else that its last record is damaged. The caller frees it. */
char *gcov_problem(const struct gcov_file *file, struct span bytes);

#endif
