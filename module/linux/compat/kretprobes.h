/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A return probe replaces a function's return address with that of a trampoline. This finds the
 * true one, which the kernel does only for its own unwinder.
 */
#ifndef PROFBUF_KRETPROBES_H
#define PROFBUF_KRETPROBES_H

#include <linux/kprobes.h>

#include "compat/compat.h"

#ifdef HAVE_KRETPROBE_FIND_RET_ADDR
#define PROFBUF_UNWINDS_RETURN_PROBES true
#else
#define PROFBUF_UNWINDS_RETURN_PROBES false
#endif

#ifndef HAVE_GET_KRETPROBE
#define get_kretprobe(instance) READ_ONCE((instance)->rp)
#endif

/*
 * Tries a probe on a function of profbuf's, which also reveals the trampoline. Returns -EBUSY if
 * the administrator has turned all probes off.
 */
int profbuf_return_probes_try(void);

/* @mod may be NULL, for vmlinux. */
bool profbuf_module_forbids_probe(const struct module *mod, unsigned long function);

/* It is 0 until a probe has been tried. */
extern unsigned long profbuf_return_trampoline;

unsigned long profbuf_hidden_return_address(void);

/* @address is what the running function would return to. The result may be in no image. */
static __always_inline unsigned long profbuf_true_return_address(unsigned long address)
{
	if (IS_ENABLED(CONFIG_KRETPROBES) &&
	    unlikely(address == READ_ONCE(profbuf_return_trampoline)))
		return profbuf_hidden_return_address();
	return address;
}

#endif
