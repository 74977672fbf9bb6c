// SPDX-License-Identifier: GPL-2.0
/*
 * Asks the kernel's headers what they have, since distributions backport features and
 * a version number does not tell.
 *
 * This file is never linked. Kbuild compiles it for its errors, and probes.awk defines
 * HAVE_<NAME> in profbuf_features.h for each probe that draws none.
 */
#include <linux/console.h>
#include <linux/ftrace.h>
#include <linux/hrtimer.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/preempt.h>
#include <linux/rbtree.h>
#include <linux/sched.h>
#include <net/genetlink.h>
#include <trace/events/sched.h>

#define PROBE(name, expression)                             \
	enum {                                              \
		PROBE_##name = sizeof(typeof(expression) *) \
	}
#define EXPORTED(name, symbol)  \
	enum {                  \
		EXPORTED_##name \
	}
#define MEMBER(type, member) (((struct type *)NULL)->member)

static void (*old_hook)(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			struct pt_regs *regs);

/* Beside each is the first release from kernel.org that has it. */
PROBE(FTRACE_RECURSION_FLAG, FTRACE_OPS_FL_RECURSION); /* 5.11 */
PROBE(FTRACE_REGS, BUILD_BUG_ON_ZERO(__same_type(ftrace_func_t, old_hook))); /* 5.11 */
PROBE(TASK_KRETPROBES, MEMBER(task_struct, kretprobe_instances)); /* 5.11 */
PROBE(GET_KRETPROBE, get_kretprobe); /* 5.11 */
PROBE(RB_FIND, rb_find); /* 5.12 */
PROBE(TASK_STATE, MEMBER(task_struct, __state)); /* 5.14 */
PROBE(SWITCH_PREV_STATE, trace_sched_switch(false, NULL, NULL, 0)); /* 5.18 */
PROBE(FTRACE_SET_FILTER_IPS, ftrace_set_filter_ips); /* 5.18 */
PROBE(INTERRUPT_CONTEXT_LEVEL, interrupt_context_level); /* 5.16 */
PROBE(KRETPROBE_FIND_RET_ADDR, kretprobe_find_ret_addr); /* 5.16 */
PROBE(PREEMPT_MODEL, preempt_model_none); /* 5.18 */
PROBE(TASK_RETHOOKS, MEMBER(task_struct, rethooks)); /* 5.18 */
PROBE(GENL_GROUP_FLAGS, MEMBER(genl_multicast_group, flags)); /* 5.19 */
PROBE(CONSOLE_LIST, console_list); /* 6.2 */
PROBE(MODULE_MEMORY, MEMBER(module, mem)); /* 6.4 */
PROBE(GENL_INFO_DUMP, genl_info_dump); /* 6.6 */
PROBE(GENL_GROUP_CAP_SYS_ADMIN, +MEMBER(genl_multicast_group, cap_sys_admin)); /* 6.7 */
PROBE(CON_SUSPENDED, CON_SUSPENDED); /* 6.7 */
PROBE(NBCON, MEMBER(console, nbcon_state)); /* 6.7 */
PROBE(TASK_IS_RUNNABLE, task_is_runnable); /* 6.12 */
PROBE(HRTIMER_SETUP, hrtimer_setup); /* 6.13 */

/* Linux 5.14 moved this to a header of its own. */
PROBE(PANIC_LIST_IN_KERNEL_H, panic_notifier_list);

/* Later kernels keep this to themselves. */
PROBE(MODULE_USE, MEMBER(module_use, target));

/* These are looked for in Module.symvers instead. */
EXPORTED(FTRACE_FREE_FILTER, ftrace_free_filter); /* 6.2 */

/* This must fail, or the compiler did not get this far. */
PROBE(NOTHING, no_kernel_declares_this);
