/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Undoes the compression of an ELF file: of the whole, as Kbuild installs modules, and of
 * those of its sections that libdw may not be able to read.
 */
#ifndef PROFBUF_UNPACK_H
#define PROFBUF_UNPACK_H

#include "lib/elf/elffile.h"

/* As read_file(). If the file is compressed, it gives what that holds and sets @packed. */
const char *read_unpacked(const char *path, struct buffer *contents, bool *packed);

/*
 * If @elf has sections that zstd compressed, fills @image with a copy of the file in which they
 * are plain. elfutils reads them only from 0.189 on. Returns NULL, or what is wrong.
 */
const char *unpack_sections(const struct elf_file *elf, struct buffer *image);

#endif
