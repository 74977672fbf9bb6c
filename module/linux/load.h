/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_LOAD_H
#define PROFBUF_LOAD_H

#include <linux/rculist.h>

#include <profbuf/format.h>

#include "compat/compat.h"

#define PROFBUF_KERNEL_NAME "vmlinux"

/**
 * struct profbuf_load - a module while it is in memory, or vmlinux
 * @node: in profbuf_loads
 * @departure: in the list of modules that are gone but for their last steps
 * @rcu: delays freeing for the sampler
 * @mod: NULL for vmlinux. It needs no reference: the module cannot go before its
 *	notifier has taken profbuf_lock and removed this.
 * @params: its parameters, among which are the anchors
 * @nr_params: in @params
 * @text: indexed by enum profbuf_section; init text has size 0 once it is done with
 * @time: when it was loaded, or first seen
 * @image: what is recorded of it, or NULL while there is nothing
 * @percpu: the memory of its per-CPU counters, or NULL
 * @references: its index of jumps and pointers to functions, for kvfree(), or NULL
 * @ops: the ftrace hook for each of @text, while calls are on and it has functions
 * @counted: @ops have seen every call into it that the tables of globs hold
 * @sampled: samples are on
 * @unstarted: calls or samples awaited it, and could not be started
 * @untimed: its timers could not be started
 * @uncovered: instrumented objects for which there was no room
 *
 * The sampler reads the list, @mod, @text and @sampled under RCU.
 */
struct profbuf_load {
	struct list_head node;
	struct list_head departure;
	struct rcu_head rcu;
	struct module *mod;
	const struct kernel_param *params;
	size_t nr_params;
	struct profbuf_range text[2];
	u64 time;
	struct profbuf_image *image;
	struct profbuf_percpu *percpu;
	struct profbuf_references *references;
	struct ftrace_ops *ops[2];
	bool counted;
	bool sampled;
	bool unstarted;
	bool untimed;
	u32 uncovered;
};

/* An address as the stream gives it. */
struct profbuf_place {
	struct profbuf_load *load;
	u32 section;
	u32 offset;
};

extern struct list_head profbuf_loads;

#define for_each_load(load) list_for_each_entry(load, &profbuf_loads, node)

static inline const char *profbuf_load_name(const struct profbuf_load *load)
{
	return load->mod ? load->mod->name : PROFBUF_KERNEL_NAME;
}

static inline bool profbuf_load_hooked(const struct profbuf_load *load)
{
	return load->ops[PROFBUF_SECTION_TEXT] || load->ops[PROFBUF_SECTION_INIT];
}

bool profbuf_load_timed(const struct profbuf_load *load);
bool profbuf_load_locate(struct profbuf_place *place, unsigned long address);

int profbuf_loads_init(void);
void profbuf_loads_uninit(void);
void profbuf_loads_refuse(void);

#endif
