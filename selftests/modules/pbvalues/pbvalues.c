// SPDX-License-Identifier: GPL-2.0
/*
 * Writing N to /proc/pbvalues runs at least N rounds, and until a timer has
 * interrupted them TICKS times. Both call shared(), each from a site of its own.
 * A fatal signal ends the rounds early.
 */
#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/sched/signal.h>
#include <linux/version.h>

#define TICKS 500
#define PERIOD_NS 200000

struct ticker {
	struct hrtimer timer;
	int ticks;
};

static int shared(void)
{
	return 1;
}

static int task_only(void)
{
	return 2;
}

static int timer_only(void)
{
	return 3;
}

/* These are not static, so that the compiler cannot know what they hold. */
int (*pbvalues_task_steps[])(void) = { shared, shared, shared, task_only };
int (*pbvalues_timer_steps[])(void) = { shared, shared, shared, timer_only };
unsigned long pbvalues_divisor = 8;
unsigned long pbvalues_result;
char pbvalues_memory[64] __aligned(64);

static noinline void task_site(unsigned long round)
{
	pbvalues_task_steps[round & 3]();
}

static noinline void timer_site(unsigned long round)
{
	pbvalues_timer_steps[round & 3]();
}

static noinline void compute(unsigned long round)
{
	pbvalues_result = round % pbvalues_divisor;
	__builtin_memset(pbvalues_memory + 16, 0, pbvalues_divisor);
}

static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct ticker *ticker = container_of(timer, struct ticker, timer);

	timer_site(ticker->ticks);
	compute(ticker->ticks);
	WRITE_ONCE(ticker->ticks, ticker->ticks + 1);
	hrtimer_forward_now(timer, PERIOD_NS);
	return ticker->ticks < TICKS ? HRTIMER_RESTART : HRTIMER_NORESTART;
}

static ssize_t run(struct file *file, const char __user *text, size_t size, loff_t *position)
{
	struct ticker ticker = {};
	unsigned long rounds;
	int err = kstrtoul_from_user(text, size, 0, &rounds);

	if (err)
		return err;
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
	hrtimer_init_on_stack(&ticker.timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED);
	ticker.timer.function = tick;
#else
	hrtimer_setup_on_stack(&ticker.timer, tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED);
#endif
	hrtimer_start(&ticker.timer, PERIOD_NS, HRTIMER_MODE_REL_PINNED);
	for (unsigned long i = 0; i < rounds || i & 3 || READ_ONCE(ticker.ticks) < TICKS; i++) {
		task_site(i);
		compute(i);
		cond_resched();
		if (fatal_signal_pending(current))
			break;
	}
	hrtimer_cancel(&ticker.timer);
	destroy_hrtimer_on_stack(&ticker.timer);
	return size;
}

static const struct proc_ops operations = { .proc_write = run };

static int __init pbvalues_init(void)
{
	return proc_create("pbvalues", 0200, NULL, &operations) ? 0 : -ENOMEM;
}

static void __exit pbvalues_exit(void)
{
	remove_proc_entry("pbvalues", NULL);
}

module_init(pbvalues_init);
module_exit(pbvalues_exit);
MODULE_DESCRIPTION("A workload for profbuf's value profiles");
MODULE_LICENSE("GPL");
