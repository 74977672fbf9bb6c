// SPDX-License-Identifier: GPL-2.0
/*
 * Reads what a .gcno and a .gcda have in common: a header, and then tagged records of
 * 32-bit words in the byte order of the machine that wrote them.
 */
#include <byteswap.h>

#include "lib/format/gcov.h"

uint32_t gcov_word(struct gcov_file *file)
{
	uint32_t word = cursor_u32(&file->cursor);

	return file->big_endian ? bswap_32(word) : word;
}

struct span gcov_string(struct gcov_file *file)
{
	struct span text =
		cursor_take(&file->cursor, (uint64_t)gcov_word(file) * file->length_unit);

	return (struct span){ text.data, strnlen((const char *)text.data, text.size) };
}

struct function_id gcov_function_id(struct gcov_file *file)
{
	struct function_id id = { .ident = gcov_word(file) };

	id.line_checksum = gcov_word(file);
	id.graph_checksum = gcov_word(file);
	return id;
}

bool gcov_identify(struct gcov_file *file, struct span bytes, uint32_t magic)
{
	uint32_t word;

	*file = (struct gcov_file){ .cursor = cursor_of(bytes), .length_unit = 4 };
	word = gcov_word(file);
	file->big_endian = word != magic;
	file->version = gcov_word(file);
	file->stamp = gcov_word(file);
	return word == magic || word == bswap_32(magic);
}

char *gcov_open(struct gcov_file *file, struct span bytes, uint32_t magic)
{
	const struct profbuf_gcc_release *release;

	if (!bytes.size)
		return xstrdup("it is empty");
	if (!gcov_identify(file, bytes, magic))
		return xasprintf("it is not a %s file",
				 magic == GCOV_DATA_MAGIC ? ".gcda" : ".gcno");
	release = profbuf_gcc_release(file->version);
	if (release)
		file->length_unit = release->length_unit;
	if (release && release->has_checksum)
		gcov_word(file);
	if (file->cursor.bad)
		return gcov_problem(file, bytes);
	if (!release && file->version != GCOV_VERSION_CLANG)
		return xasprintf("it is from %s, and this profbuf knows GCC %d to %d and Clang",
				 compiler_name(PROFBUF_COMPILER_GCC, file->version).text,
				 PROFBUF_GCC_OLDEST, PROFBUF_GCC_NEWEST);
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
	record->body.cursor =
		cursor_of(cursor_take(&file->cursor, (uint64_t)length * file->length_unit));
	return !file->cursor.bad;
}

char *gcov_problem(const struct gcov_file *file, struct span bytes)
{
	if (file->cursor.bad)
		return xasprintf("it is cut short, at %zu bytes", bytes.size);
	return xasprintf("it is damaged before byte %zu", bytes.size - file->cursor.left);
}
