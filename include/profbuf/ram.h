/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * How the host learns where things are in the library's tables, to read them from a dump of RAM.
 * The library states each offset as an absolute symbol, which takes no memory and needs no DWARF.
 */
#ifndef PROFBUF_RAM_H
#define PROFBUF_RAM_H

#define PROFBUF_LAYOUT_PREFIX "profbuf_layout_"

/* A statement that adds no code. The host reads it by @name. */
#define PROFBUF_STATE_LAYOUT(name, value) \
	__asm__(".set " PROFBUF_LAYOUT_PREFIX #name ", %c0" : : "i"(value))

#define PROFBUF_STATE_OFFSET(name, type, member) \
	PROFBUF_STATE_LAYOUT(name, __builtin_offsetof(struct type, member))

#endif
