/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Raw dumps of a target's memory, all from one moment, and the counters in them.
 */
#ifndef PROFBUF_MEMORY_H
#define PROFBUF_MEMORY_H

#include "lib/base/findings.h"
#include "lib/elf/elffile.h"

struct dump {
	const char *path;
	uint64_t address;
	struct buffer contents;
};

/* Starts as all zeros. */
struct memory {
	struct dump *dumps;
	size_t count;
};

/* Returns NULL, or why @path cannot be used. */
const char *memory_add(struct memory *memory, const char *path, uint64_t address);
void memory_free(struct memory *memory);

/*
 * Appends a capture of the objects that @memory holds, and names the others in
 * @findings. Returns false if it holds none.
 */
bool memory_capture(const struct memory *memory, const struct elf_file *elf, struct buffer *stream,
		    struct findings *findings);

#endif
