// SPDX-License-Identifier: GPL-2.0
/*
 * Exports the hooks of value profiles. As with the anchor, each CRC is the same on
 * every kernel, so module/kbuild can ship it.
 */
#include <linux/export.h>

#ifdef __GENKSYMS__
#define DECLARE_HOOK(name) int name
#else
#include "values.h"
#define DECLARE_HOOK(name) typeof(name) name
#endif

DECLARE_HOOK(profbuf_value_average);
EXPORT_SYMBOL(profbuf_value_average);

DECLARE_HOOK(profbuf_value_bits);
EXPORT_SYMBOL(profbuf_value_bits);

DECLARE_HOOK(profbuf_value_call);
EXPORT_SYMBOL(profbuf_value_call);

DECLARE_HOOK(profbuf_value_interval);
EXPORT_SYMBOL(profbuf_value_interval);

DECLARE_HOOK(profbuf_value_pow2);
EXPORT_SYMBOL(profbuf_value_pow2);

DECLARE_HOOK(profbuf_value_topn);
EXPORT_SYMBOL(profbuf_value_topn);
