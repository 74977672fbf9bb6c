// SPDX-License-Identifier: GPL-2.0
/*
 * Timed functions: the hooks of -finstrument-functions. A task's stack of calls follows it from
 * CPU to CPU, and the times go to the table of the CPU on which a call ends.
 */
#include <linux/pid_namespace.h>
#include <linux/sched/task_stack.h>

#include "compat/kretprobes.h"
#include "durations/durations.h"
#include "timers/timers.h"

#define MAX_POOL SZ_256M

static ushort timing_stacks = 1024;
module_param(timing_stacks, ushort, 0444);
MODULE_PARM_DESC(timing_stacks, "Tasks and interrupts that can be in timed functions at once");

static ushort timing_depth = 64;
module_param(timing_depth, ushort, 0444);
MODULE_PARM_DESC(timing_depth, "Timed calls that each can have in progress");

static struct profbuf_stacks stacks;
static u32 cost;

static void put_clock(struct profbuf_encoder *enc)
{
	profbuf_put_clock(enc, NSEC_PER_SEC, cost);
}

static DEFINE_PER_CPU(struct profbuf_table *, timed_table);

static struct profbuf_tables timed_tables = {
	.local = &timed_table,
	.record = PROFBUF_RECORD_TIMES,
	.loss = PROFBUF_LOSS_CALLS,
	.discard = profbuf_is_calibration,
	.put_head = put_clock,
};

/* As interrupt_context_level() counts them. */
enum level {
	TASK,
	SOFTIRQ,
	HARDIRQ,
	NMI,
	LEVELS
};

/*
 * From its lowest bits up, a context is its level, then a pid or, above those, a CPU.
 * A task adds what fits of its start time, which tells it from a dead one with the same pid.
 */
#define NUMBERS (2UL * PID_MAX_LIMIT)

static __always_inline uintptr_t context_of(const struct task_struct *task, enum level level)
{
	return ((uintptr_t)task->start_time * NUMBERS + task->pid) * LEVELS + level;
}

/* A task that has exited gets 0, because a drain may be freeing its stack. */
static __always_inline uintptr_t context_at(const struct task_struct *task, enum level level)
{
	if (level == TASK && task->pid)
		return task->exit_state ? 0 : context_of(task, level);
	return (PID_MAX_LIMIT + raw_smp_processor_id()) * LEVELS + level;
}

/*
 * At an interrupt's end, preempt_count() already says "task", but the stack is the interrupt's.
 * On PREEMPT_RT a softirq runs on its task's stack and can block, so its calls are the task's.
 */
static __always_inline enum level level_of(const struct profbuf_event *event)
{
	enum level level = interrupt_context_level();

	if (IS_ENABLED(CONFIG_PREEMPT_RT) && level == SOFTIRQ)
		level = TASK;
	return level == TASK && !object_is_on_stack((void *)event->sp) ? HARDIRQ : level;
}

/* @task is on this CPU, or is about to be. */
struct profbuf_stack *notrace profbuf_task_stack(const struct task_struct *task)
{
	/* Pairs with profbuf_functions_prepare(). */
	if (!smp_load_acquire(&stacks.count))
		return NULL;
	return profbuf_stack_of(&stacks, context_at(task, TASK));
}

struct profbuf_stack *notrace profbuf_stack_below(const struct profbuf_stack *stack)
{
	enum level level = stack->owner % LEVELS;
	struct profbuf_stack *below = NULL;

	while (!below && level != TASK)
		below = profbuf_stack_of(&stacks, context_at(current, --level));
	return below;
}

bool notrace profbuf_timing_add(uintptr_t from, uintptr_t to, const struct profbuf_spent *spent)
{
	struct profbuf_table *table;
	bool added;

	preempt_disable_notrace();
	table = raw_cpu_read(timed_table);
	added = profbuf_timed_add(table, from, to, spent);
	if (unlikely(!added) && profbuf_tables_spill(&timed_tables, from, to, spent)) {
		/* The core has counted the call as dropped. */
		profbuf_port_add(&table->dropped, spent ? 0 : -1);
		added = true;
	}
	preempt_enable_notrace();
	return added;
}

/* The function may have a return probe too. If it jumps to the hook, that returns there as well. */
static __always_inline struct profbuf_event without_probe(struct profbuf_event event)
{
	uintptr_t site = profbuf_true_return_address(event.site);

	if (unlikely(site != event.site) && event.pc == event.site)
		event.pc = site;
	event.site = site;
	return event;
}

void notrace __cyg_profile_func_enter(void *function, void *site)
{
	const struct profbuf_event event = without_probe(PROFBUF_EVENT(function, site));

	/* Pairs with profbuf_functions_prepare(), for a module that has no anchor to call that. */
	if (smp_load_acquire(&stacks.count))
		profbuf_stacks_enter(&stacks, context_at(current, level_of(&event)), &event);
}

void notrace __cyg_profile_func_exit(void *function, void *site)
{
	const struct profbuf_event event = without_probe(PROFBUF_EVENT(function, site));

	if (smp_load_acquire(&stacks.count)) /* likewise */
		profbuf_stacks_exit(&stacks, context_at(current, level_of(&event)), &event);
}

/* This comes before a timed module runs. The stacks stay until profbuf is unloaded. */
int profbuf_functions_prepare(void)
{
	u64 size = (u64)timing_stacks * PROFBUF_STACK_SIZE(timing_depth);
	int err;

	if (stacks.count)
		return 0;
	if (!timing_stacks || !timing_depth || size > MAX_POOL) {
		pr_err("timing_stacks and timing_depth must not be 0, nor take over %u MiB\n",
		       MAX_POOL / SZ_1M);
		return -EINVAL;
	}
	err = profbuf_tables_prepare(&timed_tables) ?: profbuf_durations_prepare();
	if (err)
		return err;
	stacks.memory = kvzalloc(size, GFP_KERNEL);
	if (!stacks.memory)
		return -ENOMEM;
	stacks.depth = timing_depth;
	smp_store_release(&stacks.count, timing_stacks); /* for the hooks */

	cost = profbuf_clock_calibrate();
	profbuf_port_take(&stacks.untimed); /* with a depth of 1, those calls were untimed */
	return 0;
}

static bool has_died(uintptr_t context)
{
	pid_t pid = context / LEVELS % NUMBERS;
	struct task_struct *task;
	bool died;

	if (!context || context % LEVELS != TASK || pid >= PID_MAX_LIMIT)
		return false;
	rcu_read_lock();
	task = pid_task(find_pid_ns(pid, &init_pid_ns), PIDTYPE_PID);
	died = !task || READ_ONCE(task->exit_state) || context_of(task, TASK) != context;
	rcu_read_unlock();
	return died;
}

static void abandon_if_dead(struct profbuf_stack *stack)
{
	uintptr_t owner = READ_ONCE(stack->owner);

	if (!has_died(owner))
		return;
	/* It may have given the stack back first: its death is ordered after that. */
	smp_rmb();
	if (READ_ONCE(stack->owner) == owner)
		profbuf_stack_abandon(&stacks, stack);
}

void profbuf_functions_drain(void)
{
	for (u32 i = 0; i < stacks.count && !profbuf.panicking; i++)
		abandon_if_dead(profbuf_stack_at(&stacks, i));
	profbuf.losses[PROFBUF_LOSS_UNTIMED] += profbuf_port_take(&stacks.untimed);
	profbuf.losses[PROFBUF_LOSS_UNENDED] += profbuf_port_take(&stacks.unended);
}

/* Timed modules depend on profbuf, so none is loaded now. */
void profbuf_functions_exit(void)
{
	kvfree(stacks.memory);
}
