// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The hooks of -finstrument-functions, which give arcs on any machine.
 */
#include "tally.h"

void __cyg_profile_func_enter(void *function, void *return_address);
void __cyg_profile_func_exit(void *function, void *return_address);

PROFBUF_HOOK void __cyg_profile_func_enter(void *function, void *return_address)
{
	profbuf_call((uintptr_t)return_address, (uintptr_t)function);
}

PROFBUF_HOOK void __cyg_profile_func_exit(void *function, void *return_address)
{
	(void)function;
	(void)return_address;
}
