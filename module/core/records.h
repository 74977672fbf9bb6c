/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The fields of records, in the order of Documentation/format.md, for the firmware's export and
 * profbuf.ko alike. Firmware writes a few bytes at a time, so a string, and each item of a list,
 * is the caller's to write.
 */
#ifndef PROFBUF_RECORDS_H
#define PROFBUF_RECORDS_H

#include "port.h"

#include <profbuf/gcc.h>

#include "encoder.h"

/* The same as profbuf_put_uint(), but a small constant is passed in one register, to save flash. */
PROFBUF_INLINE void profbuf_put_number(struct profbuf_encoder *enc, uint64_t value)
{
	if (__builtin_constant_p(value) && value < 0x80)
		profbuf_put_byte(enc, value);
	else
		profbuf_put_uint(enc, value);
}

/* SEAL, between profbuf_put_seal() and the label. */
PROFBUF_INLINE void profbuf_put_seal_range(struct profbuf_encoder *enc, uint64_t time,
					   uint32_t first, uint32_t last)
{
	profbuf_put_number(enc, time);
	profbuf_put_word(enc, first);
	profbuf_put_word(enc, last);
}

/* TARGET, before the system's name. */
PROFBUF_INLINE void profbuf_put_target(struct profbuf_encoder *enc)
{
	bool big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

	profbuf_put_word(enc, PROFBUF_PORT_MACHINE);
	profbuf_put_byte(enc, sizeof(void *));
	profbuf_put_byte(enc, big_endian ? PROFBUF_TARGET_BIG_ENDIAN : 0);
}

/* IMAGE, after the name and the build id. */
PROFBUF_INLINE void profbuf_put_image_state(struct profbuf_encoder *enc, uint8_t flags,
					    uint64_t time, uint32_t loads)
{
	profbuf_put_byte(enc, flags);
	profbuf_put_number(enc, time);
	profbuf_put_word(enc, loads);
}

/* Two calls share this, to save flash. */
static PROFBUF_OUT_OF_LINE __attribute__((__unused__)) void
profbuf_put_three(struct profbuf_encoder *enc, uint32_t first, uint32_t second, uint32_t third)
{
	profbuf_put_u32(enc, first);
	profbuf_put_u32(enc, second);
	profbuf_put_u32(enc, third);
}

/* LAYOUT, after the path. Each kind and each function follow. */
PROFBUF_INLINE void profbuf_put_layout_head(struct profbuf_encoder *enc,
					    enum profbuf_compiler compiler, uint32_t version,
					    uint32_t stamp, uint32_t checksum, uint8_t width,
					    uint8_t nr_kinds)
{
	profbuf_put_byte(enc, compiler);
	profbuf_put_three(enc, version, stamp, checksum);
	profbuf_put_byte(enc, width);
	profbuf_put_byte(enc, nr_kinds);
}

PROFBUF_INLINE void profbuf_put_layout_kind(struct profbuf_encoder *enc, unsigned int kind)
{
	profbuf_put_byte(enc, kind);
	profbuf_put_byte(enc, profbuf_gcc_rule(kind));
}

/* A function, after one more than the number of its counters of the first kind. */
PROFBUF_INLINE void profbuf_put_function_id(struct profbuf_encoder *enc, uint32_t ident,
					    uint32_t line_checksum, uint32_t graph_checksum)
{
	profbuf_put_three(enc, ident, line_checksum, graph_checksum);
}

/* An address in the record's own image, in SYMBOLS, ARCS, SAMPLES and TIMES. */
PROFBUF_INLINE void profbuf_put_address(struct profbuf_encoder *enc, uint8_t section,
					uintptr_t offset)
{
	profbuf_put_byte(enc, section);
	profbuf_put_word(enc, offset);
}

/* The start of an arc, in ARCS and TIMES. */
PROFBUF_INLINE void profbuf_put_caller(struct profbuf_encoder *enc, uint32_t image, uint8_t section,
				       uintptr_t offset)
{
	profbuf_put_word(enc, image);
	profbuf_put_address(enc, section, offset);
}

/* The start of SCOPE and TIMES. */
PROFBUF_INLINE void profbuf_put_clock(struct profbuf_encoder *enc, uint64_t rate, uint32_t cost)
{
	profbuf_put_uint(enc, rate);
	profbuf_put_word(enc, cost);
}

/* An item of LOSSES. */
PROFBUF_INLINE void profbuf_put_loss(struct profbuf_encoder *enc, enum profbuf_loss cause,
				     uint64_t count, uint32_t detail)
{
	profbuf_put_byte(enc, cause);
	profbuf_put_number(enc, count);
	profbuf_put_word(enc, detail);
}

#endif
