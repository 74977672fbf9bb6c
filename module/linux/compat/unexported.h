/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Stand-ins for what the kernel has, but does not export to modules. The instruction decoder
 * and the console's panic path have their own headers.
 */
#ifndef PROFBUF_UNEXPORTED_H
#define PROFBUF_UNEXPORTED_H

#include "compat/compat.h"

/* modules.c */
int profbuf_visit_modules(int (*visit)(struct module *mod));
bool profbuf_module_is_going(const struct module *mod, const struct module *listed);
const struct kernel_param *profbuf_module_params(const struct module *mod, size_t *count);
size_t profbuf_build_id(const struct module *mod, u8 id[PROFBUF_BUILD_ID_SIZE]);

/* kallsyms.c. These share one buffer, so the caller serialises them. None sleeps. */
struct profbuf_range profbuf_vmlinux_bounds(void);
struct profbuf_range profbuf_vmlinux_text(void);
bool profbuf_in_vmlinux(unsigned long address);
const char *profbuf_nearest_symbol(unsigned long address, struct profbuf_range *range);
const char *profbuf_function_name(const struct module *mod, unsigned long address,
				  struct profbuf_range *range);
bool profbuf_module_symbol(const struct module *mod, unsigned long address,
			   struct profbuf_range *range);
void profbuf_clip_to_ftrace_sites(const struct module *mod, unsigned long address,
				  struct profbuf_range *range);

/* ftrace.c */
int profbuf_ftrace_sites(const struct module *mod, struct profbuf_range text,
			 struct ftrace_ops *ops, unsigned long *ips);
int profbuf_ftrace_sees(struct profbuf_range function, struct ftrace_ops *ops);
bool profbuf_ftrace_will_patch(unsigned long ip);

/* unwind.c. A task may resume at @address. With @in_call, it waits there for a call to return. */
typedef void profbuf_frame_visitor(void *context, unsigned long address, bool in_call);

bool profbuf_unwind_all_tasks(const struct task_struct *waiter, profbuf_frame_visitor *visit,
			      void *context);

#endif
