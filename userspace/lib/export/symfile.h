/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An ELF file that holds function symbols and no code.
 */
#ifndef PROFBUF_SYMFILE_H
#define PROFBUF_SYMFILE_H

#include "lib/base/buffer.h"
#include "lib/stream/record.h"

/* The name covers the addresses from @start up to, but not including, @end. */
struct symfile_entry {
	const char *name;
	uint64_t start;
	uint64_t end;
};

/* Bytes in an address, in this file and so in gmon.out. 16-bit targets use ELF32. */
static inline unsigned int symfile_word(const struct target *target)
{
	return target->word > 4 ? 8 : 4;
}

/*
 * @entries are at least one function, then a marker above them all. Returns NULL,
 * or the reason why it failed.
 */
const char *symfile_encode(struct buffer *out, const struct target *target,
			   const struct symfile_entry *entries, size_t count);

#endif
