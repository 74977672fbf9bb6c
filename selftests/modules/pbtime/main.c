// SPDX-License-Identifier: GPL-2.0
/*
 * Work for the timers. Reading /proc/pbtime/NAME runs the function of that name.
 */
#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/sched/task.h>
#include <linux/seq_file.h>
#include <linux/version.h>

#include "pbtime.h"

static __always_inline __attribute__((__no_instrument_function__)) void spin_ms(unsigned int ms)
{
	u64 end = ktime_get_ns() + ms * NSEC_PER_MSEC;

	while (ktime_get_ns() < end)
		;
}

#include "spins.h"

#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 17, 0)
#define kthread_complete_and_exit complete_and_exit
#endif

#define TICKS 200

static struct hrtimer timer;
static unsigned int ticks_left, tick_ms;
static int answer;

static noinline void leaf(void)
{
	PROFBUF_FUNCTION();
}

static enum hrtimer_restart tick(struct hrtimer *unused)
{
	leaf();
	spin_ms(tick_ms);
	WRITE_ONCE(ticks_left, ticks_left - 1);
	hrtimer_forward_now(&timer, 700 * NSEC_PER_USEC);
	return ticks_left ? HRTIMER_RESTART : HRTIMER_NORESTART;
}

static void start_ticks(unsigned int count, unsigned int ms)
{
	ticks_left = count;
	tick_ms = ms;
	hrtimer_start(&timer, 700 * NSEC_PER_USEC, HRTIMER_MODE_REL_HARD);
}

static noinline void interrupted(void)
{
	start_ticks(5, 1);
	while (READ_ONCE(ticks_left))
		;
}

/* Another task, or a softirq, would add its time to theirs. */
static void spins_alone(void)
{
	local_irq_disable();
	spins();
	local_irq_enable();
}

static void ticking(void)
{
	start_ticks(TICKS, 0);
}

/* Goes on for as long as the ticks do, so it answers with its count. */
static noinline void hammer(void)
{
	static DEFINE_SPINLOCK(lock);
	int calls = 0;

	for (; calls < 20000 || READ_ONCE(ticks_left); calls++) {
		leaf();
		cond_resched();
	}
	spin_lock(&lock);
	answer += calls;
	spin_unlock(&lock);
}

static noinline void sleeper(void)
{
	usleep_range(20 * USEC_PER_MSEC, 20 * USEC_PER_MSEC);
}

static noinline void move_to(int cpu)
{
	set_cpus_allowed_ptr(current, cpumask_of(cpu));
	answer += raw_smp_processor_id() == cpu;
	spin_ms(1);
}

static noinline void migrate(void)
{
	for (int i = 0; i < 10; i++)
		move_to(i % 2);
}

static noinline void descend(int calls)
{
	if (calls > 1)
		descend(calls - 1);
}

static noinline void overflow(void)
{
	descend(100);
}

static noinline void last_words(void)
{
	kthread_complete_and_exit(NULL, 0);
}

static int doomed(void *unused)
{
	last_words();
	return 0;
}

static void death(void)
{
	struct task_struct *task = kthread_create(doomed, NULL, "doomed");

	if (IS_ERR(task))
		return;
	get_task_struct(task);
	wake_up_process(task);
	while (!READ_ONCE(task->exit_state))
		schedule_timeout_uninterruptible(1);
	put_task_struct(task);
}

static void scopes(void)
{
	pbtime_scopes();
	in_both_files();
}

/* A site's pointer counts its entries. */
static void on_enter(const char *name, void **data)
{
	++*data;
}

static void on_exit(const char *name, void **data, u64 ticks)
{
	if (!strcmp(name, "block"))
		answer = (long)*data;
}

/* They are left for profbuf to end. */
static void callbacks(void)
{
	static const struct profbuf_callbacks own = { on_enter, on_exit };

	profbuf_scope_callbacks(&own);
}

static void forget(void)
{
	answer = 0;
}

#define ACTION(function) .name = #function, .run = function

static const struct {
	const char *name;
	void (*run)(void);
} actions[] = {
	{ ACTION(spins_alone) }, { ACTION(interrupted) }, { ACTION(ticking) },	{ ACTION(hammer) },
	{ ACTION(sleeper) },	 { ACTION(migrate) },	  { ACTION(overflow) }, { ACTION(death) },
	{ ACTION(scopes) },	 { ACTION(callbacks) },	  { ACTION(forget) },
};

static int show(struct seq_file *file, void *unused)
{
	actions[(long)file->private].run();
	seq_printf(file, "%d\n", READ_ONCE(answer));
	return 0;
}

static int __init pbtime_init(void)
{
	struct proc_dir_entry *folder = proc_mkdir("pbtime", NULL);

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
	hrtimer_init(&timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
	timer.function = tick;
#else
	hrtimer_setup(&timer, tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
#endif
	for (long i = 0; folder && i < ARRAY_SIZE(actions); i++)
		proc_create_single_data(actions[i].name, 0400, folder, show, (void *)i);
	return folder ? 0 : -ENOMEM;
}

static void __exit pbtime_exit(void)
{
	PROFBUF_FUNCTION();

	remove_proc_subtree("pbtime", NULL);
	hrtimer_cancel(&timer);
}

module_init(pbtime_init);
module_exit(pbtime_exit);
MODULE_DESCRIPTION("Workloads for the tests of profbuf's timers");
MODULE_LICENSE("GPL");
