// SPDX-License-Identifier: GPL-2.0
/*
 * Workloads whose counts are known in advance. Writing "ACTION N" to /proc/pbtest
 * runs one in the writer's own context, so taskset chooses the CPU and several
 * can run at once. Only a fatal signal ends one early.
 *
 *	calls N		call pbtest_target() N times
 *	fan N		call it N times from each of 64 call sites
 *	timer N		call it from a timer interrupt every N microseconds; 0 stops.
 *			The parameter "ticks" counts those calls.
 *	burn N		N rounds, with 75% of the time in burn_most()
 *	churn N		N rounds of code in which a torn snapshot shows
 *	panic N		make N calls, then panic with the console's lock held
 *	trap N		make N calls, and panic half way through profbuf's next mark
 *
 * Tests find a line of this file by the "mark:" comment on it.
 */
#include <linux/console.h>
#include <linux/hrtimer.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>
#include <linux/version.h>

#include "pbtest.h"

static bool fail_init;
module_param(fail_init, bool, 0444);
MODULE_PARM_DESC(fail_init, "Make the init function fail");

static unsigned long ticks;
module_param(ticks, ulong, 0444);
MODULE_PARM_DESC(ticks, "Calls that the timer has made");

static struct hrtimer timer;
static ktime_t period;

/* Both stay zero, which the compiler cannot know. */
static unsigned int never, zero;
static unsigned int result;

noinline void pbtest_target(void)
{
	barrier(); /* mark: target */
}
EXPORT_SYMBOL_GPL(pbtest_target);

/* Any other signal must not cut a workload short: a shell gets SIGCHLD at any time. */
static __always_inline bool another_round(unsigned long *rounds)
{
	if (*rounds % 64 == 0)
		cond_resched();
	return (*rounds)-- && !fatal_signal_pending(current);
}

static void run_calls(unsigned long rounds)
{
	while (another_round(&rounds))
		pbtest_target();
}

#define FOUR_TIMES(call) ((call), (call), (call), (call))

static void run_fan(unsigned long rounds)
{
	while (another_round(&rounds))
		FOUR_TIMES(FOUR_TIMES(FOUR_TIMES(pbtest_target())));
}

static enum hrtimer_restart tick(struct hrtimer *expired)
{
	pbtest_target();
	ticks++;
	hrtimer_forward_now(expired, period);
	return HRTIMER_RESTART;
}

static void run_timer(unsigned long microseconds)
{
	hrtimer_cancel(&timer);
	period = ns_to_ktime(microseconds * NSEC_PER_USEC);
	if (period)
		hrtimer_start(&timer, period, HRTIMER_MODE_REL_HARD);
}

/* No call and no asm: for either, GCC would give the flow graph a way out of the loop. */
static __always_inline void spin(unsigned int steps)
{
	unsigned int value = 1;

	while (steps--)
		value = value * 31 + READ_ONCE(zero);
	WRITE_ONCE(result, value);
}

static noinline void burn_most(unsigned int steps)
{
	spin(3 * steps);
}

static noinline void burn_rest(unsigned int steps)
{
	spin(steps);
}

static void run_burn(unsigned long rounds)
{
	while (another_round(&rounds)) {
		/* Rounds of one length could fall into step with the sampling timer. */
		unsigned int steps = 2000 + rounds * 7919 % 4000;

		burn_most(steps);
		burn_rest(steps);
	}
}

/*
 * GCC counts the arcs that it takes to be rare, and gcov derives the rest by
 * subtraction. So likely() puts one counter on each side of the loop, on the
 * arcs that skip the "never" lines. A task that is stopped in the loop, where
 * it spends nearly all its time, has bumped only the first: gcov then gives one
 * of those lines a false hit or a negative count.
 */
static noinline void churn(void)
{
	if (likely(READ_ONCE(never)))
		WRITE_ONCE(never, 1); /* mark: never */
	spin(500); /* mark: churn */
	if (likely(READ_ONCE(never)))
		WRITE_ONCE(never, 2); /* mark: never */
}

static void run_churn(unsigned long rounds)
{
	while (another_round(&rounds))
		churn(); /* mark: rounds */
}

static void run_panic(unsigned long rounds)
{
	while (rounds--)
		pbtest_target();
	console_lock();
	panic("pbtest: asked to");
}

static int spring_trap(struct kprobe *probe, struct pt_regs *regs)
{
	panic("pbtest: trapped");
}

static void run_trap(unsigned long rounds)
{
	static struct kprobe probe = { .symbol_name = "timers_mark", .pre_handler = spring_trap };

	while (rounds--)
		pbtest_target();
	WARN_ON(register_kprobe(&probe));
}

static void run_hang(unsigned long rounds)
{
	preempt_disable();
	while (rounds--)
		pbtest_target();
	pr_info("pbtest: hanging\n");
	for (;;)
		cpu_relax();
}

static const struct action {
	const char *name;
	void (*run)(unsigned long number);
} actions[] = {
	{ "calls", run_calls }, { "fan", run_fan },	{ "timer", run_timer },
	{ "burn", run_burn },	{ "churn", run_churn }, { "panic", run_panic },
	{ "trap", run_trap },	{ "hang", run_hang },
};

static ssize_t pbtest_write(struct file *file, const char __user *text, size_t size, loff_t *pos)
{
	char line[40] = "", name[8];
	unsigned long number;
	size_t i;

	if (size >= sizeof(line))
		return -EINVAL;
	if (copy_from_user(line, text, size))
		return -EFAULT;
	if (sscanf(line, "%7s %lu", name, &number) != 2)
		return -EINVAL;

	for (i = 0; i < ARRAY_SIZE(actions); i++) {
		if (!strcmp(name, actions[i].name)) {
			actions[i].run(number);
			return size;
		}
	}
	return -EINVAL;
}

static const struct proc_ops pbtest_ops = {
	.proc_write = pbtest_write,
};

static int __init pbtest_init(void)
{
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
	hrtimer_init(&timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
	timer.function = tick;
#else
	hrtimer_setup(&timer, tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
#endif
	if (fail_init) { /* mark: init */
		pr_info("pbtest: failing as asked\n"); /* mark: failed init */
		return -EIO;
	}
	return proc_create("pbtest", 0200, NULL, &pbtest_ops) ? 0 : -ENOMEM;
}

static void __exit pbtest_exit(void)
{
	remove_proc_entry("pbtest", NULL); /* mark: exit */
	hrtimer_cancel(&timer);
}

module_init(pbtest_init);
module_exit(pbtest_exit);
MODULE_DESCRIPTION("Workloads for profbuf's tests");
MODULE_LICENSE("GPL");
