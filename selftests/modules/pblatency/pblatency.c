// SPDX-License-Identifier: GPL-2.0
/*
 * Calls whose times are known, for return probes and for the timing hooks. Reading
 * /proc/pblatency/NAME runs the function of that name.
 */
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/kprobes.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/sched/task.h>
#include <linux/seq_file.h>

/* The empty statement keeps a call from being dropped, or from becoming a jump. */
#define APART static noinline __used
#define KEEP() asm volatile("")

#define CROWD 300

static __always_inline __attribute__((__no_instrument_function__)) void spin_us(unsigned int us)
{
	u64 end = ktime_get_ns() + us * NSEC_PER_USEC;

	while (ktime_get_ns() < end)
		;
}

/* No other task, and no interrupt, adds its time to @work. */
#define ALONE(work)                  \
	do {                         \
		local_irq_disable(); \
		work;                \
		local_irq_enable();  \
	} while (0)

APART void leaf(void)
{
	KEEP();
}

APART void forbidden(void)
{
	KEEP();
}
NOKPROBE_SYMBOL(forbidden);

APART void varied(unsigned int us)
{
	spin_us(us);
}

/* The median is 200 us, the 99th percentile 396 us, and the sum 20.2 ms. */
static void spread(void)
{
	for (int i = 1; i <= 100; i++)
		ALONE(varied(4 * i));
}

APART void recurse(int calls)
{
	spin_us(1000);
	if (calls > 1)
		recurse(calls - 1);
	KEEP();
}

static void recursion(void)
{
	ALONE(recurse(4));
}

APART void nap(void)
{
	ALONE(spin_us(4000));
	usleep_range(40000, 40100);
}

APART void naps(void)
{
	ALONE(spin_us(2000));
	nap();
	usleep_range(20000, 20100);
}

APART void chatter(void)
{
	spin_us(200);
	for (int i = 0; i < 2000; i++)
		leaf();
}

static void small_calls(void)
{
	ALONE(chatter());
}

APART void landing(void)
{
	KEEP();
}

APART void jumper(void)
{
	landing();
}

APART void tail_call(void)
{
	jumper();
	KEEP();
}

APART void busy(void)
{
	spin_us(50000);
}

APART void above_busy(void)
{
	busy();
	KEEP();
}

static void in_interrupt_handler(void *unused)
{
	leaf();
}

static void in_tasklet(struct tasklet_struct *unused)
{
	leaf();
	leaf();
}

static void in_worker(struct work_struct *unused)
{
	leaf();
}

/* One after another, since a probe misses a call that interrupts its handler. It needs 2 CPUs. */
static void contexts(void)
{
	static DECLARE_TASKLET(tasklet, in_tasklet);
	static DECLARE_WORK(work, in_worker);

	smp_call_function(in_interrupt_handler, NULL, true);
	tasklet_schedule(&tasklet);
	tasklet_kill(&tasklet);
	for (int i = 0; i < 3; i++) {
		schedule_work_on(i % 2, &work);
		flush_work(&work);
	}
	for (int i = 0; i < 4; i++)
		leaf();
}

static DEFINE_SPINLOCK(contended);
static DECLARE_COMPLETION(held);

static void hold_lock(struct work_struct *unused)
{
	spin_lock(&contended);
	complete(&held);
	spin_us(30000);
	spin_unlock(&contended);
}

APART void tasklet_naps(struct tasklet_struct *unused)
{
	spin_lock(&contended);
	spin_unlock(&contended);
}

APART void above_softirq(void)
{
	static DECLARE_TASKLET(tasklet, tasklet_naps);

	local_bh_disable();
	tasklet_schedule(&tasklet);
	local_bh_enable();
	KEEP();
}

/* On PREEMPT_RT, this takes the CPU from the lock's holder, and the tasklet then waits for that. */
static void softirq_naps(void)
{
	static DECLARE_WORK(work, hold_lock);

	sched_set_fifo(current);
	schedule_work(&work);
	wait_for_completion(&held);
	above_softirq();
	flush_work(&work);
}

static void rename_often(void)
{
	for (int i = 0; i < 1500; i++) {
		snprintf(current->comm, sizeof(current->comm), "name%d", i);
		leaf();
	}
}

static DECLARE_WAIT_QUEUE_HEAD(door);
static atomic_t waiting;
static bool open;

APART void wait_inside(void)
{
	atomic_inc(&waiting);
	wait_event(door, READ_ONCE(open));
}

/* The thread is gone once kthread_stop() returns, so it may end in this module's code. */
static int join_crowd(void *unused)
{
	wait_inside();
	return 0;
}

static struct task_struct *threads[CROWD];
static int nr_threads;

/* They stay in wait_inside() until disperse(). */
static void gather(void)
{
	WRITE_ONCE(open, false);
	atomic_set(&waiting, 0);
	while (nr_threads < CROWD) {
		struct task_struct *task = kthread_run(join_crowd, NULL, "crowd/%d", nr_threads);

		if (IS_ERR(task))
			break;
		threads[nr_threads++] = get_task_struct(task);
	}
	while (atomic_read(&waiting) < nr_threads)
		schedule_timeout_uninterruptible(1);
}

static void disperse(void)
{
	WRITE_ONCE(open, true);
	wake_up_all(&door);
	while (nr_threads) {
		kthread_stop(threads[--nr_threads]);
		put_task_struct(threads[nr_threads]);
	}
}

#define ACTION(function) .name = #function, .run = function

static const struct {
	const char *name;
	void (*run)(void);
} actions[] = {
	{ ACTION(spread) },	 { ACTION(recursion) },	   { ACTION(naps) },
	{ ACTION(small_calls) }, { ACTION(tail_call) },	   { ACTION(above_busy) },
	{ ACTION(contexts) },	 { ACTION(rename_often) }, { ACTION(gather) },
	{ ACTION(disperse) },	 { ACTION(forbidden) },	   { ACTION(softirq_naps) },
};

static int run_action(struct seq_file *file, void *unused)
{
	actions[(long)file->private].run();
	return 0;
}

static noinline int __init add_files(void)
{
	struct proc_dir_entry *folder = proc_mkdir("pblatency", NULL);

	for (long i = 0; folder && i < ARRAY_SIZE(actions); i++)
		proc_create_single_data(actions[i].name, 0400, folder, run_action, (void *)i);
	return folder ? 0 : -ENOMEM;
}

static int __init pblatency_init(void)
{
	leaf();
	return add_files();
}

static void __exit pblatency_exit(void)
{
	remove_proc_subtree("pblatency", NULL);
	disperse();
}

module_init(pblatency_init);
module_exit(pblatency_exit);
MODULE_DESCRIPTION("Workloads for the tests of profbuf's latency figures");
MODULE_LICENSE("GPL");
