/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A task's state, and the scheduler's tracepoints. Those are not exported, so they are looked up
 * by name, and the compiler is asked to check each probe's type.
 */
#ifndef PROFBUF_COMPAT_SCHED_H
#define PROFBUF_COMPAT_SCHED_H

#include <linux/sched/signal.h>
#include <trace/events/sched.h>

#include "compat/compat.h"

#ifdef HAVE_TASK_STATE
#define task_state_of(task) READ_ONCE((task)->__state)
#else
#define task_state_of(task) READ_ONCE((task)->state)
#endif

#ifdef CONFIG_SMP
/* Pairs with finish_task(), after which the task's stack is at rest. */
#define task_has_cpu(task) smp_load_acquire(&(task)->on_cpu)
#else
#define task_has_cpu(task) ((task) == current)
#endif

/* The last parameters of a probe of sched_switch. */
#ifdef HAVE_SWITCH_PREV_STATE
#define SWITCH_TASKS(prev, next) \
	struct task_struct *prev, struct task_struct *next, unsigned int prev##_state
#else
#define SWITCH_TASKS(prev, next) struct task_struct *prev, struct task_struct *next
#endif

struct profbuf_probe {
	const char *name;
	void *function;
	struct tracepoint *tracepoint;
};

#define PROFBUF_PROBE(event, probe)                                                         \
	{                                                                                   \
		.name = #event,                                                             \
		.function = (void *)(probe) +                                               \
			    0 * sizeof(typeof(check_trace_callback_type_##event(probe)) *), \
	}

static inline void profbuf_probe_match(struct tracepoint *tracepoint, void *context)
{
	struct profbuf_probe *probe = context;

	if (!strcmp(tracepoint->name, probe->name))
		probe->tracepoint = tracepoint;
}

static inline int profbuf_probe_register(struct profbuf_probe *probe)
{
	if (!IS_ENABLED(CONFIG_TRACEPOINTS))
		return -EOPNOTSUPP;
	for_each_kernel_tracepoint(profbuf_probe_match, probe);
	if (!probe->tracepoint)
		return -EOPNOTSUPP;
	return tracepoint_probe_register(probe->tracepoint, probe->function, NULL);
}

/* The probe can run until tracepoint_synchronize_unregister() has returned. */
static inline void profbuf_probe_unregister(struct profbuf_probe *probe)
{
	if (IS_ENABLED(CONFIG_TRACEPOINTS))
		tracepoint_probe_unregister(probe->tracepoint, probe->function, NULL);
}

/* Registers both or neither. @second never runs without @first. */
static inline int profbuf_probes_register(struct profbuf_probe *first, struct profbuf_probe *second)
{
	int err = profbuf_probe_register(first);

	if (err)
		return err;
	err = profbuf_probe_register(second);
	if (err) {
		profbuf_probe_unregister(first);
		tracepoint_synchronize_unregister();
	}
	return err;
}

/* Neither runs once this has returned. */
static inline void profbuf_probes_unregister(struct profbuf_probe *first,
					     struct profbuf_probe *second)
{
	profbuf_probe_unregister(second);
	profbuf_probe_unregister(first);
	tracepoint_synchronize_unregister();
}

#endif
