/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The payloads of records, for the firmware's export and profbuf.ko alike.
 */
#ifndef PROFBUF_RECORDS_H
#define PROFBUF_RECORDS_H

#include "profbuf_port.h"

#include "encoder.h"

/* The fields of a TARGET record that are known at compile time. */
static inline void profbuf_put_target(struct profbuf_encoder *enc)
{
	bool big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

	profbuf_put_word(enc, PROFBUF_PORT_MACHINE);
	profbuf_put_byte(enc, sizeof(void *));
	profbuf_put_byte(enc, big_endian ? PROFBUF_TARGET_BIG_ENDIAN : 0);
}

#endif
