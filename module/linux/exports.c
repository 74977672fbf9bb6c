// SPDX-License-Identifier: GPL-2.0
/*
 * Exports the symbols that instrumented modules use. genksyms is told that each is a plain int,
 * so its CRC is the same on every kernel and can be shipped in module/kbuild/profbuf.symvers.
 * On a kernel that uses gendwarfksyms, Kbuild passes it the CRCs from that file.
 */
#define PROFBUF_SCOPES

#include <linux/export.h>

#ifdef __GENKSYMS__
#define TYPE_OF(name) int
#else
#include "anchor.h"
#include "timing.h"
#include "values.h"
#define TYPE_OF(name) extern typeof(name)
#endif

#define EXPORT(name)        \
	TYPE_OF(name) name; \
	EXPORT_SYMBOL(name)

EXPORT(profbuf_anchor_v1);

EXPORT(profbuf_clang_file);
EXPORT(profbuf_clang_function);
EXPORT(profbuf_clang_counters);
EXPORT(profbuf_clang_ignore);

EXPORT(profbuf_scope_enter);
EXPORT(profbuf_scope_exit);
EXPORT(profbuf_scope_callbacks);
EXPORT(__cyg_profile_func_enter);
EXPORT(__cyg_profile_func_exit);

EXPORT(profbuf_value_average);
EXPORT(profbuf_value_bits);
EXPORT(profbuf_value_call);
EXPORT(profbuf_value_interval);
EXPORT(profbuf_value_pow2);
EXPORT(profbuf_value_topn);
