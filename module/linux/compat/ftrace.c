// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the instructions that ftrace patches in a module. Neither ftrace_call_adjust() nor
 * ftrace's own records are exported.
 */
#include "compat/insn.h"

/* How far ftrace_call_adjust() can move an address, in bytes. The most is on PA-RISC. */
#define MAX_ADJUSTMENT 32

#define THUMB_BIT ((unsigned long)IS_ENABLED(CONFIG_THUMB2_KERNEL))

/*
 * Returns how many of the module's call sites are in @text, and stores them in @ips.
 *
 * The instruction that ftrace patches can be a little way past the address that the module
 * lists. So this asks ftrace about each candidate, in the filter of the unregistered @ops.
 */
int profbuf_ftrace_sites(const struct module *mod, struct profbuf_range text,
			 struct ftrace_ops *ops, unsigned long *ips)
{
	int count = 0;

	for (unsigned int i = 0; i < mod->num_ftrace_callsites; i++) {
		unsigned long first = mod->ftrace_callsites[i] & ~THUMB_BIT;

		if (!profbuf_in_range(first, text))
			continue;
		for (unsigned long ip = first; ip <= first + MAX_ADJUSTMENT; ip += sizeof(u32)) {
			int err;

			/*
			 * ftrace takes a symbol's start for any site within it. In a stripped
			 * module that can be the site of a function that follows.
			 */
			if (IS_ENABLED(CONFIG_ARM64))
				ip = profbuf_ftrace_ip(ip) ?: ip;
			err = ftrace_set_filter_ip(ops, ip, 0, 1);
			if (err == -EINVAL)
				continue;
			if (err)
				return err;
			ips[count++] = ip;
			break;
		}
		cond_resched();
	}
	return count;
}

/* Returns 1 if ftrace has a call site at the start of @function, and 0 if not. It uses @ops so too. */
int profbuf_ftrace_sees(struct profbuf_range function, struct ftrace_ops *ops)
{
	int err = -EINVAL;

	for (size_t at = 0; at < function.size && at <= MAX_ADJUSTMENT && err == -EINVAL;
	     at += sizeof(u32))
		err = ftrace_set_filter_ip(ops, function.base + at, 0, 1);
	return err == -EINVAL ? 0 : err ?: 1;
}

/*
 * ftrace takes a site that is not at the start of a symbol for that of a discarded weak function.
 * It accepts such a site in a filter, but never patches it. strip can leave real functions so.
 * Only newer kernels for x86 and PowerPC have this rule.
 */
bool profbuf_ftrace_will_patch(unsigned long ip)
{
#ifdef FTRACE_MCOUNT_MAX_OFFSET
	struct profbuf_range symbol;

	return profbuf_nearest_symbol(ip, &symbol) && ip - symbol.base <= FTRACE_MCOUNT_MAX_OFFSET;
#else
	return true;
#endif
}
