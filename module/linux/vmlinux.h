/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What profbuf knows of vmlinux. That is more when it is built in, since none of
 * these symbols is exported.
 */
#ifndef PROFBUF_VMLINUX_H
#define PROFBUF_VMLINUX_H

#include <linux/kallsyms.h>
#include <linux/sizes.h>
#include <asm/sections.h>

#include "load.h"

#ifdef MODULE

#define profbuf_module_kset() (THIS_MODULE->mkobj.kobj.kset)

/*
 * This range around one of the kernel's functions is wide enough to hold its text,
 * and may overlap modules. Only a symbol proves that an address is really the kernel's.
 */
static inline void profbuf_vmlinux_describe(struct profbuf_load *load)
{
	load->text[PROFBUF_SECTION_TEXT].base = (unsigned long)sprint_symbol - SZ_256M;
	load->text[PROFBUF_SECTION_TEXT].size = SZ_512M;
}

static inline struct profbuf_range profbuf_vmlinux_notes(void)
{
	return (struct profbuf_range){};
}

#else

#define profbuf_module_kset() module_kset

/* No header declares these, and the files that do disagree about their type. */
extern const char profbuf_notes_begin[] asm("__start_notes");
extern const char profbuf_notes_end[] asm("__stop_notes");

/* Init text is left out: it is freed before anyone can start calls or samples. */
static inline void profbuf_vmlinux_describe(struct profbuf_load *load)
{
	load->text[PROFBUF_SECTION_TEXT].base = (unsigned long)_stext;
	load->text[PROFBUF_SECTION_TEXT].size = _etext - _stext;
	load->params = __start___param;
	load->nr_params = __stop___param - __start___param;
}

static inline struct profbuf_range profbuf_vmlinux_notes(void)
{
	return (struct profbuf_range){ (unsigned long)profbuf_notes_begin,
				       profbuf_notes_end - profbuf_notes_begin };
}

#endif

#endif
