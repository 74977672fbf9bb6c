/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How much an input may ask of the host. Documentation/reference.md states each of these.
 *
 * A few bytes can stand for much: a layout for millions of zeros, a label for a copy of
 * every file. So beside the fixed limits there are allowances, which grow with the input.
 */
#ifndef PROFBUF_LIMITS_H
#define PROFBUF_LIMITS_H

#include <profbuf/format.h>

#include "lib/base/base.h"

#define MAX_RECORDS (1UL << 24)
#define MAX_RECORD_BYTES (4ULL << 30)
#define MAX_MEMORY_BEFORE_SPOOL (4UL << 20)
#define MAX_SPOOL_BYTES (64ULL << 30)
#define MAX_PROOFS (1UL << 18)
#define MAX_PROOF_BYTES (256UL << 20)
#define MAX_BYTES_BETWEEN_FRAMES (16ULL << 30)
#define MAX_ROTATED_FILES 1000
#define MAX_IMAGES (1UL << 16)
#define MAX_BUILDS_OF_AN_IMAGE 256
#define MAX_OLDER_BUILDS 64
#define MAX_OBJECTS (1UL << 18)
#define MAX_TOTAL_COUNTERS (1UL << 26)
#define MAX_PATH_DEPTH 100
#define MAX_SPLIT_FILES (1UL << 22)
#define MAX_GMON_REPEATS (1UL << 20)
#define MAX_CUMULATIVE_ENTRIES (1UL << 16) /* a sixteenth of firmware's largest table */
#define MAX_UNPACKED_BYTES (1UL << 30)
#define MAX_DIFF_BYTES (1UL << 30)
#define MAX_DIAGNOSTIC_BYTES (4UL << 20)
#define MAX_DEMANGLING_SECONDS 1
#define DEMANGLING_MICROSECONDS_PER_NAME 100

/* The counters that @bytes of records may declare. Those that were sent are always within it. */
static inline uint64_t allowed_counters(uint64_t bytes)
{
	return MIN((1 << 20) + PROFBUF_TOKEN_MAX_ZEROS * bytes, MAX_TOTAL_COUNTERS);
}

/* An object's functions are walked once for each of its records. */
static inline uint64_t allowed_function_visits(uint64_t bytes)
{
	return 64 * bytes;
}

/* The bytes of names, counted once for each use, as reports repeat them. */
static inline uint64_t allowed_names(uint64_t bytes)
{
	return (16 << 20) + 64 * bytes;
}

/* What a compressed ELF file may expand to. */
static inline uint64_t allowed_unpacked(uint64_t bytes)
{
	return MIN((64 << 20) + 256 * bytes, MAX_UNPACKED_BYTES);
}

static inline uint64_t allowed_split_bytes(uint64_t bytes)
{
	return (512 << 20) + 2048 * bytes;
}

#endif
