// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The hook of -pg, and the address for a sample.
 */
#include "export_source.h"

/* The compiler saves the function's arguments, and then calls this with its return address. */
void _mcount(uintptr_t from);

PROFBUF_HOOK void _mcount(uintptr_t from)
{
	profbuf_call(from, (uintptr_t)__builtin_return_address(0));
}

PROFBUF_HOOK uintptr_t profbuf_interrupted_pc(void)
{
	return PROFBUF_MRS_HERE("elr", "s3_6_c4_c0_1");
}
