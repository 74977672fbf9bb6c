// SPDX-License-Identifier: GPL-2.0
/*
 * Times the calls of one function with a kretprobe. Every kernel that profbuf supports has those,
 * whereas fprobe came in Linux 5.18, and distributions were slow to enable it.
 */
#include <linux/hash.h>
#include <linux/mm.h>

#include "latency/latency.h"

/* The slots of a probe's set of visitors in which any one of them can be. */
#define WINDOW 16

/* Unregistering waits for a grace period, so it is done for this many probes at once. */
#define BATCH 128

static ushort latency_calls = 1024;
module_param(latency_calls, ushort, 0444);
MODULE_PARM_DESC(latency_calls, "Calls of each probed function that can be in progress at once");

/* A call in progress. The kernel aligns this to a word only. */
struct call {
	u64 start;
	/* Where the set of visitors has it, or NULL. */
	unsigned long *visitor;
	bool recursive;
} __packed;

/* Calls in progress fill at most half of the slots. */
static unsigned int visitor_bits(void)
{
	return order_base_2(max_t(unsigned int, latency_calls, WINDOW)) + 1;
}

/* NULL if the probe is being removed. */
static __always_inline struct profbuf_return_probe *probe_of(struct kretprobe_instance *instance)
{
	struct kretprobe *kretprobe = get_kretprobe(instance);

	return kretprobe ? container_of(kretprobe, struct profbuf_return_probe, kretprobe) : NULL;
}

/* A task that dies in the function stays in the set. Its start time tells it from a later one. */
static __always_inline unsigned long current_visitor(void)
{
	return (unsigned long)current + current->start_time * 4 + interrupt_context_level();
}

static __always_inline void join_visitors(struct profbuf_return_probe *probe, struct call *call)
{
	unsigned long visitor = current_visitor();
	unsigned long *window =
		probe->visitors + round_down(hash_long(visitor, visitor_bits()), WINDOW);

	call->visitor = NULL;
	call->recursive = false;
	for (int i = 0; i < WINDOW; i++)
		call->recursive |= READ_ONCE(window[i]) == visitor;
	for (int i = 0; i < WINDOW && !call->recursive && !call->visitor; i++) {
		if (!READ_ONCE(window[i]) && !cmpxchg(&window[i], 0, visitor))
			call->visitor = &window[i];
	}
}

static int on_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct profbuf_return_probe *probe = probe_of(instance);
	struct call *call = (void *)instance->data;

	if (!probe)
		return 1;
	join_visitors(probe, call);
	call->start = ktime_get_mono_fast_ns();
	return 0;
}
NOKPROBE_SYMBOL(on_entry);

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct call *call = (void *)instance->data;
	const struct profbuf_duration duration = {
		.time = profbuf_ticks_since(call->start, ktime_get_mono_fast_ns()),
		.recursive = call->recursive,
	};
	struct profbuf_return_probe *probe = probe_of(instance);

	if (!probe)
		return 0;
	if (call->visitor)
		WRITE_ONCE(*call->visitor, 0);
	profbuf_durations_add(PROFBUF_METHOD_PROBE, probe->function, &duration);
	return 0;
}
NOKPROBE_SYMBOL(on_return);

/* As many as take a quarter of the memory. From Linux 6.7 on, each CPU has a ring of the calls. */
unsigned long profbuf_return_probes_that_fit(void)
{
	size_t call = sizeof(struct kretprobe_instance) + sizeof(struct call) + 2 * sizeof(long);
	size_t ring = PAGE_SIZE + latency_calls * sizeof(void *);

	return totalram_pages() / 4 / PFN_UP(latency_calls * call + num_possible_cpus() * ring);
}

int profbuf_return_probe_arm(struct profbuf_return_probe *probe)
{
	int err;

	if (!latency_calls)
		return -ENOSPC;
	probe->visitors = kvcalloc(BIT(visitor_bits()), sizeof(long), GFP_KERNEL);
	if (!probe->visitors)
		return -ENOMEM;
	probe->kretprobe = (struct kretprobe){
		.kp.addr = (kprobe_opcode_t *)probe->function,
		.entry_handler = on_entry,
		.handler = on_return,
		.data_size = sizeof(struct call),
		.maxactive = latency_calls,
	};
	err = register_kretprobe(&probe->kretprobe);
	if (err) {
		kvfree(probe->visitors);
		probe->visitors = NULL;
	}
	return err;
}

/* The kernel misses a call if too many are in progress, or if it interrupts a probe's handler. */
void profbuf_return_probe_drain(struct profbuf_return_probe *probe)
{
	const struct kretprobe *kretprobe = &probe->kretprobe;
	unsigned int missed = READ_ONCE(kretprobe->nmissed) + READ_ONCE(kretprobe->kp.nmissed);

	/* Two CPUs add to those counts without a lock, so one can step back. */
	if ((int)(missed - probe->missed) <= 0)
		return;
	profbuf.losses[PROFBUF_LOSS_DURATIONS] += missed - probe->missed;
	probe->missed = missed;
}

static void disarm(struct hlist_head *list,
		   bool (*doomed)(const struct profbuf_return_probe *probe))
{
	static struct kretprobe *batch[BATCH]; /* too large for the stack */
	struct profbuf_return_probe *probe;
	int count = 0;

	lockdep_assert_held(&profbuf.lock);
	hlist_for_each_entry(probe, list, node) {
		if (probe->state == PROFBUF_PROBE_ARMED && doomed(probe))
			batch[count++] = &probe->kretprobe;
		if (count == BATCH || !probe->node.next) {
			unregister_kretprobes(batch, count);
			count = 0;
		}
	}
}

/* A call that is in progress returns as usual, and is not counted. Returns how many were freed. */
unsigned int profbuf_return_probes_remove(struct hlist_head *list,
					  bool (*doomed)(const struct profbuf_return_probe *probe))
{
	struct profbuf_return_probe *probe;
	struct hlist_node *next;
	unsigned int count = 0;

	disarm(list, doomed);
	hlist_for_each_entry_safe(probe, next, list, node) {
		if (!doomed(probe))
			continue;
		profbuf_return_probe_drain(probe);
		hlist_del_rcu(&probe->node);
		kvfree(probe->visitors);
		kfree(probe);
		count++;
	}
	return count;
}
