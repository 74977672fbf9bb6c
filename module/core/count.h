/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The hooks of the GCC plugin's coverage in firmware. Both are safe in any context.
 */
#ifndef PROFBUF_COUNT_H
#define PROFBUF_COUNT_H

#include <stdint.h>

/* Adds one, unless the count is past PROFBUF_SATURATED. */
void profbuf_count(uint32_t *count);

/* Records the outcomes of conditions, or the paths taken. */
void profbuf_count_bits(uint64_t *set, uint64_t bits);

#endif
