// SPDX-License-Identifier: GPL-2.0
/*
 * What a module that Clang instrumented links to. It calls these only when
 * coverage.c walks it, under profbuf_lock, but for the one that does nothing.
 */
#include <linux/export.h>

#ifdef __GENKSYMS__
/* As in anchor.c, these make CRCs that are the same on every kernel. */
int profbuf_clang_file, profbuf_clang_function, profbuf_clang_counters, profbuf_clang_ignore;
#else
#include "clang.h"
#endif

EXPORT_SYMBOL(profbuf_clang_file);
EXPORT_SYMBOL(profbuf_clang_function);
EXPORT_SYMBOL(profbuf_clang_counters);
EXPORT_SYMBOL(profbuf_clang_ignore);
