/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives older kernels the interfaces of the newest. What a kernel has is found by
 * probes.c, and never from its version number. This also includes the kernel headers
 * that most of the module needs.
 */
#ifndef PROFBUF_COMPAT_H
#define PROFBUF_COMPAT_H

#include <linux/rbtree.h>

/* Latch trees call this, in which sparse finds that the kernel's own pointers lack __rcu. */
#ifdef __CHECKER__
#define rb_link_node_rcu rb_link_node
#endif

#include <linux/ftrace.h>
#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/rbtree_latch.h>
#include <linux/rculist.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/version.h>
#include <uapi/profbuf.h>

#include "profbuf_features.h"

#ifndef HAVE_PANIC_LIST_IN_KERNEL_H
#include <linux/panic_notifier.h>
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 10, 0)
#error "profbuf needs Linux 5.10 or later"
#endif

#ifndef guard
static inline struct mutex *lock_for_scope(struct mutex *lock)
{
	mutex_lock(lock);
	return lock;
}

static inline void unlock_at_scope_end(struct mutex **lock)
{
	mutex_unlock(*lock);
}

static inline void kfree_at_scope_end(void *variable)
{
	kfree(*(void **)variable);
}

/* Only guard(mutex) and __free(kfree) are provided. */
#define guard(type)                                                                     \
	struct type *scope_lock __attribute__((cleanup(unlock_at_scope_end), unused)) = \
		lock_for_scope
#define __free(function) __attribute__((cleanup(function##_at_scope_end)))
#endif

#ifndef IRQ_WORK_INIT_HARD
#define IRQ_WORK_INIT_HARD(function) \
	((struct irq_work){ .flags = ATOMIC_INIT(IRQ_WORK_HARD_IRQ), .func = (function) })
#endif

/* Before Linux 5.11, a task keeps no list of its pending return probes. */
static inline bool has_return_probe(const struct task_struct *task)
{
#ifdef HAVE_TASK_KRETPROBES
	if (task->kretprobe_instances.first)
		return true;
#endif
#ifdef HAVE_TASK_RETHOOKS
	if (task->rethooks.first)
		return true;
#endif
	return false;
}

struct profbuf_range {
	unsigned long base;
	unsigned long size;
};

static inline bool profbuf_in_range(unsigned long address, struct profbuf_range range)
{
	return address - range.base < range.size;
}

#ifdef HAVE_MODULE_MEMORY

static inline struct profbuf_range module_range(const struct module *mod, enum mod_mem_type type)
{
	return (struct profbuf_range){ (unsigned long)mod->mem[type].base, mod->mem[type].size };
}

static inline struct profbuf_range module_text(const struct module *mod, bool init)
{
	return module_range(mod, init ? MOD_INIT_TEXT : MOD_TEXT);
}

static inline struct profbuf_range module_rodata(const struct module *mod)
{
	return module_range(mod, MOD_RODATA);
}

#define MODULE_DATA_PARTS 3

static inline struct profbuf_range module_data(const struct module *mod, int part)
{
	return module_range(mod, part == 0 ? MOD_RODATA : part == 1 ? MOD_RO_AFTER_INIT : MOD_DATA);
}

#else

static inline struct profbuf_range module_text(const struct module *mod, bool init)
{
	const struct module_layout *layout = init ? &mod->init_layout : &mod->core_layout;

	return (struct profbuf_range){ (unsigned long)layout->base, layout->text_size };
}

static inline struct profbuf_range module_rodata(const struct module *mod)
{
#ifdef CONFIG_ARCH_WANTS_MODULES_DATA_IN_VMALLOC
	return (struct profbuf_range){ (unsigned long)mod->data_layout.base,
				       mod->data_layout.ro_size };
#else
	const struct module_layout *layout = &mod->core_layout;

	return (struct profbuf_range){ (unsigned long)layout->base + layout->text_size,
				       layout->ro_size - layout->text_size };
#endif
}

#define MODULE_DATA_PARTS 1

/* Only for machines that keep a module's data after its text. */
static inline struct profbuf_range module_data(const struct module *mod, int part)
{
	const struct module_layout *layout = &mod->core_layout;

	return (struct profbuf_range){ (unsigned long)layout->base + layout->text_size,
				       layout->size - layout->text_size };
}

#endif

/* Later kernels keep this private. Its user checks @source, in case the layout has changed. */
#ifndef HAVE_MODULE_USE
struct module_use {
	struct list_head source_list;
	struct list_head target_list;
	struct module *source, *target;
};
#endif

#ifndef HAVE_FTRACE_REGS
#define ftrace_regs pt_regs
#endif

/* Without it, ftrace would skip the hook for an interrupt that comes while the hook runs. */
#ifdef HAVE_FTRACE_RECURSION_FLAG
#define FTRACE_OPS_FL_RECURSION_SAFE 0
#endif

#if defined(CONFIG_DYNAMIC_FTRACE) && !defined(HAVE_FTRACE_SET_FILTER_IPS)
static inline int ftrace_set_filter_ips(struct ftrace_ops *ops, unsigned long *ips,
					unsigned int count, int remove, int reset)
{
	int err = 0;

	for (unsigned int i = 0; i < count && !err; i++) {
		err = ftrace_set_filter_ip(ops, ips[i], remove, reset && !i);
		cond_resched();
	}
	return err;
}
#endif

/* A filter that is reset to nothing keeps no memory. */
#if defined(CONFIG_DYNAMIC_FTRACE) && defined(MODULE) && !defined(HAVE_FTRACE_FREE_FILTER)
#define ftrace_free_filter(ops) ftrace_set_filter(ops, NULL, 0, 1)
#endif

#ifndef HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifndef HAVE_INTERRUPT_CONTEXT_LEVEL
static __always_inline unsigned char interrupt_context_level(void)
{
	return in_nmi() ? 3 : hardirq_count() ? 2 : !!in_serving_softirq();
}
#endif

/* Such a kernel cannot be asked what it chose at boot, so the worse case is assumed. */
#ifndef HAVE_PREEMPT_MODEL
#define preempt_model_none() (!IS_ENABLED(CONFIG_PREEMPTION))
#define preempt_model_voluntary() (!IS_ENABLED(CONFIG_PREEMPTION))
#endif

/* Whether a task can lose its CPU at any instruction, and not only in a call. */
#define preempts_anywhere() (!preempt_model_none() && !preempt_model_voluntary())

#ifndef HAVE_TASK_IS_RUNNABLE
#define task_is_runnable(task) ((task)->on_rq)
#endif

#ifndef HAVE_RB_FIND
static inline struct rb_node *rb_find(const void *key, const struct rb_root *tree,
				      int (*compare)(const void *key, const struct rb_node *))
{
	struct rb_node *at = tree->rb_node;
	int order;

	while (at && (order = compare(key, at)))
		at = order < 0 ? at->rb_left : at->rb_right;
	return at;
}

static inline void rb_add(struct rb_node *node, struct rb_root *tree,
			  bool (*less)(struct rb_node *, const struct rb_node *))
{
	struct rb_node **link, *parent = NULL;

	for (link = &tree->rb_node; *link;
	     link = less(node, parent) ? &parent->rb_left : &parent->rb_right)
		parent = *link;
	rb_link_node(node, parent, link);
	rb_insert_color(node, tree);
}
#endif

#endif
