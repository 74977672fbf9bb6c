/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The .gcda file, as the compiler's own runtime would write it.
 */
#ifndef PROFBUF_GCDA_H
#define PROFBUF_GCDA_H

#include "lib/base/buffer.h"
#include "lib/gcov/gcovfile.h"
#include "lib/model/objects.h"

struct compiler_name {
	char text[48];
};

/* Such as "GCC 12.2". */
struct compiler_name compiler_name(uint32_t compiler, uint32_t version);

/* Replaces the contents of @file. Returns false if the object's compiler is unknown. */
bool gcda_write(struct buffer *file, const struct object *object);

/* The release that a version word names, such as 12, or -1. */
int gcc_major_version(uint32_t version);

/* The release of GCC whose format Clang imitates, such as 48 for 4.8, or -1. */
int clang_format_version(uint32_t version);

/* What gcda_write() does for an object from Clang. */
bool gcda_write_clang(struct buffer *file, const struct object *object);

#endif
