/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Where the hooks of a statically linked program find the memory that the application gave.
 * A hook may run before .bss is cleared, so it trusts these only if one word proves them.
 */
#ifndef PROFBUF_HOOKS_H
#define PROFBUF_HOOKS_H

#include "table.h"

/* Each member is NULL until its feature has started. */
struct profbuf_hooks {
	struct profbuf_table *arcs;
	struct profbuf_table *samples;
	struct profbuf_scopes_state *scopes;
	struct profbuf_timing_state *timing;
	struct profbuf_pool *pool;
	struct profbuf_hooks *proof; /* not first, as tests of RAM leave a word its own address */
};

extern struct profbuf_hooks profbuf_hooks;

PROFBUF_INLINE bool profbuf_hooks_valid(void)
{
	return profbuf_hooks.proof == &profbuf_hooks;
}

/* Sets a member, once all that it points to is ready. */
void profbuf_hooks_start(void *member, void *memory);

#endif
