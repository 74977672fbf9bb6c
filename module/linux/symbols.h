/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_SYMBOLS_H
#define PROFBUF_SYMBOLS_H

#include <linux/rbtree.h>
#include <linux/sizes.h>

#include "encoder.h"
#include "load.h"

/*
 * The part in which the stream carries an address. It depends on nothing else, so
 * an item never moves, and an update resends little more than what changed.
 */
static inline u32 profbuf_part_of(u32 section, u32 offset)
{
	return offset / SZ_16K * 2 + section;
}

int profbuf_symbols_resolve(struct profbuf_place *place, unsigned long address);
void profbuf_symbols_clear(struct rb_root *symbols);
void profbuf_symbols_put(struct profbuf_encoder *enc, const struct rb_root *symbols, u32 image);

/* These keep nothing, and are for reading code. The caller holds profbuf_lock. */
bool profbuf_symbols_in_image(unsigned long address);
const char *profbuf_symbols_name(unsigned long address, struct profbuf_range *range);
bool profbuf_symbols_in_module(const struct module *mod, unsigned long address,
			       struct profbuf_range *range);
bool profbuf_symbols_function(unsigned long address, struct profbuf_range *range);
struct profbuf_range profbuf_symbols_kernel_text(const struct profbuf_load *kernel);

#endif
