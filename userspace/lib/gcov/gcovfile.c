// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/gcov/compiler.h"
#include "lib/gcov/gcovfile.h"

#define FIRST_GCC 11
#define LAST_GCC 16
#define FIRST_GCC_WITH_BYTES 12 /* which also put a checksum in the header */

uint32_t gcov_word(struct gcov_file *file)
{
	uint32_t word = cursor_u32(&file->cursor);

	return file->big_endian ? bswap_32(word) : word;
}

/* The low word comes first in either byte order. */
uint64_t gcov_counter(struct gcov_file *file)
{
	uint64_t low = gcov_word(file);

	return (uint64_t)gcov_word(file) << 32 | low;
}

static struct cursor take(struct gcov_file *file, uint32_t length)
{
	uint64_t size = (uint64_t)length * file->length_unit;
	struct cursor *cursor = &file->cursor, part = { .at = cursor->at };

	if (cursor_require(cursor, size <= cursor->left)) {
		part.left = size;
		cursor->at += size;
		cursor->left -= size;
	}
	return part;
}

struct span gcov_string(struct gcov_file *file)
{
	struct cursor text = take(file, gcov_word(file));

	return (struct span){ text.at, strnlen((const char *)text.at, text.left) };
}

bool gcov_has_magic(struct span bytes, uint32_t magic)
{
	uint32_t word = cursor_u32(&(struct cursor){ .at = bytes.data, .left = bytes.size });

	return word == magic || word == bswap_32(magic);
}

char *gcov_open(struct gcov_file *file, struct span bytes, uint32_t magic)
{
	int major;

	*file = (struct gcov_file){ .cursor = { .at = bytes.data, .left = bytes.size } };
	if (!bytes.size)
		return xasprintf("it is empty");
	if (!gcov_has_magic(bytes, magic))
		return xasprintf("it is not a %s file",
				 magic == GCOV_DATA_MAGIC ? ".gcda" : ".gcno");
	file->big_endian = gcov_word(file) != magic;
	file->version = gcov_word(file);
	file->stamp = gcov_word(file);
	major = gcc_major_version(file->version);
	file->length_unit = major >= FIRST_GCC_WITH_BYTES ? 1 : 4;
	if (major >= FIRST_GCC_WITH_BYTES)
		gcov_word(file);
	if (file->cursor.bad)
		return gcov_problem(file, bytes);
	if (file->version != GCOV_VERSION_CLANG && (major < FIRST_GCC || major > LAST_GCC))
		return xasprintf("it is from %s, and this profbuf knows GCC %d to %d and Clang",
				 compiler_name(PROFBUF_COMPILER_GCC, file->version).text, FIRST_GCC,
				 LAST_GCC);
	return NULL;
}

bool gcov_next(struct gcov_file *file, struct gcov_record *record)
{
	uint32_t length;

	/* Not every writer ends a file with a zero tag. */
	*record = (struct gcov_record){ .tag = file->cursor.left ? gcov_word(file) : 0 };
	if (!record->tag)
		return false;
	length = gcov_word(file);
	if (length > INT32_MAX) {
		record->zeros = (uint64_t)-length * file->length_unit;
		length = 0;
	}
	record->body = *file;
	record->body.cursor = take(file, length);
	return !file->cursor.bad;
}

char *gcov_problem(const struct gcov_file *file, struct span bytes)
{
	if (file->cursor.bad)
		return xasprintf("it is cut short, at %zu bytes", bytes.size);
	return xasprintf("it is damaged before byte %zu", bytes.size - file->cursor.left);
}
