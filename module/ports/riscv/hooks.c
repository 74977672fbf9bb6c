// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The hook of -pg, the address for a sample, and the lock between harts.
 */
#include "export_source.h"

uint32_t profbuf_port_lock;

/* -pg calls this as an ordinary function, with the caller's own return address. */
void _mcount(uintptr_t from);

PROFBUF_HOOK void _mcount(uintptr_t from)
{
	profbuf_call(from, (uintptr_t)__builtin_return_address(0));
}

PROFBUF_HOOK uintptr_t profbuf_interrupted_pc(void)
{
	return PROFBUF_CSR(PROFBUF_TRAP_PC);
}
