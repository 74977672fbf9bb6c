/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which compiler and release an object's version word names.
 */
#ifndef PROFBUF_COMPILER_H
#define PROFBUF_COMPILER_H

#include <stdbool.h>
#include <stdint.h>

#include <profbuf/format.h>

struct compiler_name {
	char text[48];
};

/* Such as "GCC 12.2". */
struct compiler_name compiler_name(uint32_t compiler, uint32_t version);

/* With profbuf's plugin or without. */
bool compiler_is_gcc(uint32_t compiler);

/* The release that a version word names, such as 12, or -1. */
int gcc_major_version(uint32_t version);

/* The release of GCC whose format Clang imitates, such as 48 for 4.8, or -1. */
int clang_format_version(uint32_t version);

#endif
