// SPDX-License-Identifier: GPL-2.0
/*
 * Waits: how long tasks are off the CPU with a chosen image on their stack, from the scheduler's
 * tracepoints. A task is blocked until it is woken, and then runnable until it gets a CPU.
 *
 * A task that leaves its CPU puts its stack in a table of waiters, and the wait is counted when it
 * comes back. A drain counts what has passed of each wait, so that one that never ends shows too.
 */
#include <linux/hash.h>

#include "compat/sched.h"
#include "stacks/stacks.h"

/* A task's entry is one of so many, from the one that its address hashes to. */
#define WINDOW 16

/* A bit of @since: a drain has counted part of this wait. */
#define CONTINUED 1

/* In place of @woken: the task was preempted, and never blocked. */
#define PREEMPTED 1

static unsigned int waiters;
module_param(waiters, uint, 0644);
MODULE_PARM_DESC(waiters, "Room for tasks that wait at once; 0 is four times the tasks at a start");

/*
 * The scheduler's locks order a task's switches and wake-ups, so its hooks have the entry to
 * themselves. Only a drain races with them, and whoever replaces @since counts the time from it.
 */
struct waiter {
	/* The start of the time that has not been counted, or 0 while the rest is not valid. */
	atomic64_t since;
	/* 0 while the task is blocked. */
	atomic64_t woken;
	/* It sleeps for want of work, so only its time runnable counts. */
	bool idle;
	struct profbuf_backtrace trace;
};

struct waiter_table {
	unsigned int bits;
	struct waiter *entries;
	/* Whose each entry is, or NULL. Every switch searches these, so they are kept together. */
	struct task_struct *tasks[];
};

/* It is there while waits are on. */
static struct waiter_table *table;

/* Waits that found no entry, since the last drain. */
static atomic64_t dropped;

/* An image has been chosen in which tasks may be asleep already. */
static bool newly_chosen;

static size_t nr_entries(unsigned int bits)
{
	return (1UL << bits) + WINDOW;
}

/* Even, so that it leaves room for CONTINUED, and greater than PREEMPTED. */
static u64 clock_now(void)
{
	return (ktime_get_mono_fast_ns() | CONTINUED) + 1;
}

static struct waiter *find_waiter(const struct task_struct *task)
{
	size_t first = hash_ptr(task, table->bits);

	for (size_t i = first; i < first + WINDOW; i++) {
		if (READ_ONCE(table->tasks[i]) == task)
			return &table->entries[i];
	}
	return NULL;
}

static struct waiter *claim_waiter(struct task_struct *task)
{
	size_t first = hash_ptr(task, table->bits);

	for (size_t i = first; i < first + WINDOW; i++) {
		if (!READ_ONCE(table->tasks[i]) && !cmpxchg(&table->tasks[i], NULL, task))
			return &table->entries[i];
	}
	return NULL;
}

/*
 * A kernel thread takes no signals, so it sleeps interruptibly only to stay out of the load average
 * while it has nothing to do. But a workqueue's worker is doing a job whenever it is in a driver.
 */
static bool is_idle(const struct task_struct *task, unsigned int state)
{
	if (!(task->flags & PF_KTHREAD))
		return false;
	return state & (TASK_NOLOAD | TASK_PARKED) ||
	       (state & TASK_INTERRUPTIBLE && !(task->flags & PF_WQ_WORKER));
}

static void copy_trace(struct profbuf_backtrace *to, const struct profbuf_backtrace *from)
{
	unsigned int depth = min_t(unsigned int, READ_ONCE(from->frames.depth), PROFBUF_MAX_FRAMES);

	to->context = from->context;
	memcpy(to->task, from->task, sizeof(to->task));
	to->frames.depth = depth;
	memcpy(to->frames.addresses, from->frames.addresses, depth * sizeof(long));
}

static void begin_wait(struct profbuf_unwind *what, unsigned int state)
{
	const struct profbuf_backtrace *trace = profbuf_backtrace_take(PROFBUF_WAITS, what);
	struct waiter *waiter;

	if (!trace)
		return;
	waiter = claim_waiter(what->task);
	if (!waiter) {
		atomic64_inc(&dropped);
		return;
	}
	copy_trace(&waiter->trace, trace);
	waiter->idle = is_idle(what->task, state);
	atomic64_set(&waiter->woken, state == TASK_RUNNING ? PREEMPTED : 0);
	atomic64_set_release(&waiter->since, clock_now()); /* pairs with count_so_far() */
}

/* Counts the time from @since to @now. Returns true if the tables should be drained. */
static bool count_wait(const struct waiter *waiter, u64 since, u64 now)
{
	u64 woken = atomic64_read(&waiter->woken), start = since & ~(u64)CONTINUED, split;
	bool first = !(since & CONTINUED), runnable = woken && woken <= now, full = false;

	now = max(now, start);
	split = runnable ? max(woken, start) : now;
	if (split > start && !waiter->idle)
		full |= profbuf_backtrace_count(&waiter->trace, PROFBUF_MEASURE_BLOCKED, first,
						split - start);
	if (now > split)
		full |= profbuf_backtrace_count(&waiter->trace, PROFBUF_MEASURE_RUNNABLE,
						first || woken >= start, now - split);
	return full;
}

static void end_wait(struct waiter *waiter)
{
	u64 since = atomic64_xchg(&waiter->since, 0);

	if (count_wait(waiter, since, clock_now()))
		profbuf_tables_request_drain();
	/* Pairs with claim_waiter(), whose caller overwrites the entry. */
	smp_store_release(&table->tasks[waiter - table->entries], NULL);
}

/* The task's own state is used, because the scheduler's copy misses a wake-up that came since. */
static void on_switch(void *unused, bool preempt, SWITCH_TASKS(prev, next))
{
	unsigned int state = preempt ? TASK_RUNNING : task_state_of(prev);
	struct waiter *waiter = find_waiter(next);

	if (waiter)
		end_wait(waiter);
	/* Any other task comes back, if only to exit, so no entry outlives its task. */
	if (!is_idle_task(prev) && !(state & TASK_DEAD))
		begin_wait(&(struct profbuf_unwind){ prev, .caller = _RET_IP_ }, state);
}

/* sched_waking would be too early: it can come before the task has left its CPU. */
static void on_wakeup(void *unused, struct task_struct *task)
{
	struct waiter *waiter = find_waiter(task);

	if (waiter && !atomic64_read(&waiter->woken))
		atomic64_set(&waiter->woken, clock_now());
}

static struct profbuf_probe switch_probe = PROFBUF_PROBE(sched_switch, on_switch);
static struct profbuf_probe wakeup_probe = PROFBUF_PROBE(sched_wakeup, on_wakeup);

/* If the wait ends during the copy, @since changes, and the hook counts all of it. */
static void count_so_far(struct waiter *waiter)
{
	u64 since = atomic64_read_acquire(&waiter->since), now = clock_now();
	static struct waiter copy; /* too large for the stack */

	if (!since || now <= since)
		return;
	copy.idle = waiter->idle;
	atomic64_set(&copy.woken, atomic64_read(&waiter->woken));
	copy_trace(&copy.trace, &waiter->trace);
	if (atomic64_cmpxchg(&waiter->since, since, now | CONTINUED) == since)
		count_wait(&copy, since, now);
}

/* The tables are drained after this, so they pass on what it counts. */
static void waits_drain(void)
{
	unsigned long flags;

	for (size_t i = 0; table && i < nr_entries(table->bits); i++) {
		if (!READ_ONCE(table->tasks[i]))
			continue;
		local_irq_save(flags);
		count_so_far(&table->entries[i]);
		local_irq_restore(flags);
		profbuf_cond_resched();
	}
	profbuf.losses[PROFBUF_LOSS_STACKS] += atomic64_xchg(&dropped, 0);
}

/* As in get_wchan(), the lock keeps a sleeping task from being woken, and so keeps its stack. */
static void adopt_if_asleep(struct task_struct *task)
{
	unsigned long flags;
	unsigned int state;

	raw_spin_lock_irqsave(&task->pi_lock, flags);
	state = task_state_of(task);
	smp_rmb(); /* pairs with the scheduler's, as in try_to_wake_up() */
	if (state != TASK_RUNNING && !(state & (TASK_WAKING | TASK_NEW | TASK_DEAD)) &&
	    !task_is_runnable(task) && !task_has_cpu(task) && !find_waiter(task))
		begin_wait(&(struct profbuf_unwind){ task }, state);
	raw_spin_unlock_irqrestore(&task->pi_lock, flags);
}

/* People often start to look only once a task has hung. Its wait counts from now. */
static void waits_update(void)
{
	struct task_struct *process, *task;

	if (!newly_chosen || !table)
		return;
	newly_chosen = false;
	rcu_read_lock();
	for_each_process_thread(process, task)
		adopt_if_asleep(task);
	rcu_read_unlock();
}

static unsigned int wanted_entries(void)
{
	struct task_struct *process, *task;
	unsigned int count = READ_ONCE(waiters);

	if (count)
		return clamp(count, 2U, 1U << 20);
	rcu_read_lock();
	for_each_process_thread(process, task)
		count += 4;
	rcu_read_unlock();
	return clamp(count, 4096U, 1U << 20);
}

static int alloc_table(void)
{
	unsigned int bits = order_base_2(wanted_entries());
	struct waiter_table *new =
		kvzalloc(struct_size(new, tasks, nr_entries(bits)), GFP_KERNEL | __GFP_NOWARN);

	if (!new)
		return -ENOMEM;
	new->bits = bits;
	new->entries = kvcalloc(nr_entries(bits), sizeof(*new->entries), GFP_KERNEL | __GFP_NOWARN);
	if (!new->entries) {
		kvfree(new);
		return -ENOMEM;
	}
	smp_store_release(&table, new); /* a panic must find it complete */
	return 0;
}

/* The probes have been unregistered. */
static void free_table(void)
{
	struct waiter_table *old = table;

	smp_store_mb(table, NULL); /* before it is freed, for a panic */
	kvfree(old->entries);
	kvfree(old);
}

static bool is_selected(void)
{
	return profbuf_selected(&profbuf.selection, NULL) & PROFBUF_WAITS;
}

static int waits_enable(struct profbuf_request *request)
{
	int err;

	if (table || !is_selected())
		return 0;
	err = profbuf_backtrace_prepare() ?: alloc_table();
	if (err)
		return err;
	err = profbuf_probes_register(&wakeup_probe, &switch_probe);
	if (err)
		free_table();
	return err;
}

static void waits_disable(void)
{
	if (!table || is_selected())
		return;
	/* Without the probes, a wait that ended would seem to go on. So this is the last count. */
	waits_drain();
	profbuf_probes_unregister(&wakeup_probe, &switch_probe);
	free_table();
}

static int waits_start(struct profbuf_load *load)
{
	newly_chosen |= !(profbuf_chosen_for(load) & PROFBUF_WAITS);
	profbuf_backtrace_choose(load, PROFBUF_WAITS, true);
	return 0;
}

static void waits_stop(struct profbuf_load *load)
{
	profbuf_backtrace_choose(load, PROFBUF_WAITS, false);
}

PROFBUF_KIND(waits) = {
	.flag = PROFBUF_WAITS,
	.update = waits_update,
	.enable = waits_enable,
	.disable = waits_disable,
	.start = waits_start,
	.stop = waits_stop,
	.drain = waits_drain,
};
