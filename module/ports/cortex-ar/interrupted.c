// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Finds the instruction that an interrupt came before. It has a file of its own, so
 * that only a firmware that takes samples needs PROFBUF_IRQ_ENTRY().
 */
#include <profbuf/profbuf.h>

#include "port.h"

/* In Arm and Thumb state alike, an interrupt leaves lr four bytes past that instruction. */
PROFBUF_HOOK uintptr_t profbuf_interrupted_pc(void)
{
	return profbuf_irq_entry_lr[profbuf_core()] - 4;
}
