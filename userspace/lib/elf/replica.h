/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes the snapshot that firmware would send for its counters, on the host.
 */
#ifndef PROFBUF_REPLICA_H
#define PROFBUF_REPLICA_H

#include <profbuf/profbuf.h>

#include "lib/elf/tables.h"

/* The value of one counter. */
typedef uint64_t counter_reader(const void *context, struct extent counter);

/* Appends to @stream. The recording has no id, and the image has the name of the file. */
void replica_write(struct buffer *stream, enum profbuf_form form, const struct elf_file *elf,
		   const struct tables *tables, counter_reader *read, const void *context);

#endif
