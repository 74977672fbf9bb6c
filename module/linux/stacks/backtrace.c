// SPDX-License-Identifier: GPL-2.0
/*
 * Takes a backtrace for a hook, and says whether it passes through a chosen image. This file also
 * has the folder's table of operations.
 */
#include <linux/interrupt.h>

#include "stacks/stacks.h"

/* Hooks run with interrupts off, so each CPU needs one. It is NULL until stacks are first wanted. */
static struct profbuf_backtrace __percpu *traces;

/* Stacks whose end was not found, since the last drain. */
static DEFINE_PER_CPU(atomic64_t, unfinished);

/* No address outside these has been chosen, so most frames need no search for their image. */
static unsigned long lowest = ULONG_MAX, highest;

/* The function that runs softirqs. What lies beyond it is only the code that they interrupted. */
static struct profbuf_range softirq_loop;

static struct profbuf_range vmlinux_text;

static struct {
	struct tasklet_struct tasklet;
	struct profbuf_frames frames;
} specimen;

static void unwind_softirq(struct tasklet_struct *tasklet)
{
	unsigned long flags;

	local_irq_save(flags);
	profbuf_unwind(&specimen.frames, &(struct profbuf_unwind){ current, .caller = _RET_IP_ });
	local_irq_restore(flags);
}

/* Modules cannot look up a name, but can find it on the stack of a softirq of their own. */
static void find_softirq_loop(void)
{
	tasklet_setup(&specimen.tasklet, unwind_softirq);
	local_bh_disable();
	tasklet_schedule(&specimen.tasklet);
	local_bh_enable();
	tasklet_kill(&specimen.tasklet); /* which waits until it has run */

	for (unsigned int i = 0; i < specimen.frames.depth && !softirq_loop.size; i++) {
		struct profbuf_range range;
		const char *name = profbuf_nearest_symbol(specimen.frames.addresses[i], &range);

		if (name && (strstarts(name, "handle_softirqs") || strstarts(name, "__do_softirq")))
			softirq_loop = range;
	}
}

/* What profbuf_locate() takes for vmlinux is too wide for this. */
bool profbuf_is_known_text(unsigned long address)
{
	struct profbuf_location where;

	return profbuf_in_range(address, vmlinux_text) ||
	       (profbuf_locate(&where, address) && where.load->mod);
}

/* Until this is called, stacks cost no memory. */
int profbuf_backtrace_prepare(void)
{
	int err = profbuf_store_prepare() ?: profbuf_places_prepare();

	err = err ?: profbuf_tree_prepare();
	err = err ?: profbuf_unwind_prepare();
	if (err || traces)
		return err;
	traces = alloc_percpu(struct profbuf_backtrace);
	if (!traces)
		return -ENOMEM;
	if (!IS_ENABLED(CONFIG_UNWINDER_ORC))
		vmlinux_text = profbuf_vmlinux_text();
	find_softirq_loop();
	return 0;
}

void profbuf_backtrace_choose(struct profbuf_load *load, u32 flag, bool chosen)
{
	u32 *flags = profbuf_load_data(load, &profbuf_stacks_kind);

	for (int section = 0; chosen && section < PROFBUF_NR_SECTIONS; section++) {
		struct profbuf_range text = load->text[section];

		if (!text.size)
			continue;
		WRITE_ONCE(lowest, min(lowest, text.base));
		WRITE_ONCE(highest, max(highest, text.base + text.size));
	}
	WRITE_ONCE(*flags, chosen ? *flags | flag : *flags & ~flag);
	profbuf_places_forget();
}

/* Having interrupts off stands in for the RCU read lock. */
static bool passes_through_chosen(struct profbuf_backtrace *trace, u32 flag, bool idle)
{
	const struct profbuf_frames *frames = &trace->frames;
	unsigned long low = READ_ONCE(lowest), high = READ_ONCE(highest);
	struct profbuf_location where;

	for (unsigned int i = 0; i < frames->depth; i++) {
		unsigned long address = frames->addresses[i];

		if (address >= low && address < high && profbuf_locate(&where, address) &&
		    profbuf_chosen_for(where.load) & flag && (where.load->mod || !idle)) {
			trace->innermost_is_chosen = !i;
			return true;
		}
	}
	return false;
}

/*
 * Returns NULL unless the stack has a frame in an image that is chosen for @flag. The idle loop does
 * not count as part of vmlinux. The result lasts until interrupts are on again.
 */
const struct profbuf_backtrace *profbuf_backtrace_take(u32 flag, struct profbuf_unwind *what)
{
	struct profbuf_backtrace *trace = this_cpu_ptr(traces);
	bool softirq = what->task == current && in_serving_softirq();

	what->outermost = softirq ? &softirq_loop : NULL;
	if (!profbuf_unwind(&trace->frames, what))
		atomic64_inc(this_cpu_ptr(&unfinished));
	if (!passes_through_chosen(trace, flag, !softirq && is_idle_task(what->task)))
		return NULL;

	trace->context = softirq ? PROFBUF_CONTEXT_SOFTIRQ : PROFBUF_CONTEXT_TASK;
	if (softirq)
		memset(trace->task, 0, sizeof(trace->task));
	else
		profbuf_task_name(trace->task, what->task);
	return trace;
}

/* The same for a sample of an interrupt handler that has returned, and so is the only frame. */
const struct profbuf_backtrace *profbuf_backtrace_of_handler(unsigned long handler)
{
	struct profbuf_backtrace *trace = this_cpu_ptr(traces);

	trace->context = PROFBUF_CONTEXT_INTERRUPT;
	memset(trace->task, 0, sizeof(trace->task));
	trace->frames.depth = 1;
	trace->frames.addresses[0] = handler;
	return passes_through_chosen(trace, PROFBUF_SAMPLES, false) ? trace : NULL;
}

static int stacks_load(struct profbuf_load *load)
{
	profbuf_unwind_forget();
	profbuf_places_forget();
	return 0;
}

static void stacks_disable(void)
{
	if (profbuf.selection.count)
		return;
	WRITE_ONCE(lowest, ULONG_MAX);
	WRITE_ONCE(highest, 0);
}

static void stacks_drain(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		profbuf.losses[PROFBUF_LOSS_STACKS_CUT] +=
			atomic64_xchg(per_cpu_ptr(&unfinished, cpu), 0);
}

/* Images are only reset or freed all at once, so what they share goes with each of them. */
static void stacks_clear(struct profbuf_image *image)
{
	profbuf_store_clear(image);
	profbuf_places_forget();
}

static void stacks_exit(void)
{
	free_percpu(traces);
	profbuf_unwind_free();
	profbuf_places_free();
	profbuf_store_free();
}

PROFBUF_KIND(stacks) = {
	.image_size = sizeof(struct profbuf_image_stacks),
	.load_size = sizeof(u32),
	.exit = stacks_exit,
	.load = stacks_load,
	.update = profbuf_places_forget,
	.disable = stacks_disable,
	.drain = stacks_drain,
	.encode = profbuf_store_encode,
	.mark = profbuf_store_mark,
	.reset = stacks_clear,
	.free = stacks_clear,
};
