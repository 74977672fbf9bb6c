/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads the format's values from untrusted bytes. A read that fails gives zero,
 * sets @bad and empties the cursor, so a parser checks once, at its end.
 */
#ifndef PROFBUF_CURSOR_H
#define PROFBUF_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cursor {
	const uint8_t *at;
	size_t left;
	bool bad;
};

/* Bytes that belong to someone else, with no terminator. */
struct span {
	const uint8_t *data;
	size_t size;
};

/* The longest string that a reader takes. */
#define MAX_STRING 4095

/* Marks the input as bad unless @condition holds. Returns whether all is well so far. */
bool cursor_require(struct cursor *cursor, bool condition);

uint8_t cursor_u8(struct cursor *cursor);
uint32_t cursor_u32(struct cursor *cursor);
uint64_t cursor_u64(struct cursor *cursor);
uint64_t cursor_uint(struct cursor *cursor);

/* A uint that must fit 32 bits. */
uint32_t cursor_uint32(struct cursor *cursor);

struct span cursor_bytes(struct cursor *cursor);

/* Bytes with no NUL among them, at most MAX_STRING. */
struct span cursor_string(struct cursor *cursor);

/* A terminated copy, which the caller frees. */
char *span_text(struct span span);

/* The same, in hex. */
char *span_hex(struct span span);

/* Orders spans as strcmp() orders strings. */
int span_compare(struct span a, struct span b);

#endif
