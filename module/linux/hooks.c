// SPDX-License-Identifier: GPL-2.0
/*
 * Exports the hooks of value profiles. As with the anchor, each CRC is the same on
 * every kernel, so module/kbuild can ship it.
 */
#include <linux/export.h>

#ifdef __GENKSYMS__
int profbuf_value_average;
int profbuf_value_bits;
int profbuf_value_call;
int profbuf_value_interval;
int profbuf_value_pow2;
int profbuf_value_topn;
#else
#include "values.h"
#endif

EXPORT_SYMBOL(profbuf_value_average);
EXPORT_SYMBOL(profbuf_value_bits);
EXPORT_SYMBOL(profbuf_value_call);
EXPORT_SYMBOL(profbuf_value_interval);
EXPORT_SYMBOL(profbuf_value_pow2);
EXPORT_SYMBOL(profbuf_value_topn);
