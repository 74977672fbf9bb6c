/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * firmware/profbuf.mk forces this into each file that it instruments. The symbol takes no memory.
 * It shows firmware/instrumented.ld that a link has such a file, whenever that was compiled.
 */
#ifndef __ASSEMBLER__
__asm__(".weak profbuf_instrumented\n.set profbuf_instrumented, 1");
#endif
