/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The constants of a .gcno that the GCC plugin and the host tool share.
 * Documentation/format.md says what the plugin adds to GCC's format.
 */
#ifndef PROFBUF_NOTES_FORMAT_H
#define PROFBUF_NOTES_FORMAT_H

#include <stddef.h>
#include <stdint.h>

#define PROFBUF_TAG_FUNCTION 0x01000000
#define PROFBUF_TAG_BLOCKS 0x01410000
#define PROFBUF_TAG_EDGES 0x01430000
#define PROFBUF_TAG_LINES 0x01450000
#define PROFBUF_TAG_DECISIONS 0x01470000
#define PROFBUF_TAG_SUMS 0x71000000 /* the plugin's own, which gcov skips */
#define PROFBUF_TAG_TEXTS 0x72000000 /* likewise */

#define PROFBUF_EDGE_DERIVED 0x1 /* it has no count in a .gcda */
#define PROFBUF_EDGE_FAKE 0x2 /* out of a call that does not return, or in from longjmp() */
#define PROFBUF_EDGE_RESUME 0x100 /* the plugin's own: in for a task that was there already */

/* FNV-1a, and never 0. It skips carriage returns, which a checkout on Windows adds. */
static inline uint32_t profbuf_text_checksum(const char *text, size_t size)
{
	uint32_t sum = 0x811c9dc5;

	for (size_t i = 0; i < size; i++)
		if (text[i] != '\r')
			sum = (sum ^ (uint8_t)text[i]) * 0x01000193;
	return sum ? sum : 1;
}

#endif
