// SPDX-License-Identifier: GPL-2.0
/*
 * Spends time in known ways. Writing "ROUNDS STEP..." to /proc/pbshares takes those steps in turn,
 * and reading it gives each step's name and the nanoseconds that it has taken since the last read.
 */
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/mman.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/uaccess.h>

/* About a tenth of a millisecond, if an instruction takes a nanosecond. */
#define SPINS 40000

static char text[2][4096];

static __always_inline void spin(unsigned long count)
{
	while (count--)
		barrier();
}

static noinline void own_code(void)
{
	spin(9 * SPINS);
}

/* On some machines, this is a leaf in assembly code that makes no frame. */
static noinline void copy(void)
{
	size_t size = sizeof(text[0]), i;

	OPTIMIZER_HIDE_VAR(size);
	for (i = 0; i < 200; i++) {
		memcpy(text[0], text[1], size);
		barrier();
	}
}

static noinline void kernel_callee(void)
{
	int i;

	for (i = 0; i < 150; i++)
		snprintf(text[0], sizeof(text[0]), "%*d", 300, i);
}

static noinline void tiny(void)
{
	barrier();
}

/* The call gives it a frame, without which perf misses its caller on arm64. */
static noinline void shared(unsigned long count)
{
	spin(count);
	tiny();
}

static noinline void long_path(void)
{
	shared(8 * SPINS);
}

static noinline void short_path(void)
{
	shared(3 * SPINS);
}

/* While calls are counted, most of this time goes to ftrace's trampoline and to the hook. */
static noinline void many_calls(void)
{
	int i;

	for (i = 0; i < 2000; i++)
		tiny();
}

static noinline void nap(void)
{
	usleep_range(3000, 3001);
}

static DEFINE_MUTEX(mutex);
static DECLARE_COMPLETION(held);

static void hold_mutex(struct work_struct *work)
{
	mutex_lock(&mutex);
	complete(&held);
	usleep_range(5000, 5001);
	mutex_unlock(&mutex);
}

static DECLARE_WORK(holder, hold_mutex);

static noinline void contend(void)
{
	schedule_work(&holder);
	wait_for_completion(&held);
	mutex_lock(&mutex);
	mutex_unlock(&mutex);
}

/* A real-time thread, which sleeps whenever it has no work. */
static struct task_struct *rival;

static int rival_loop(void *unused)
{
	for (;;) {
		set_current_state(TASK_INTERRUPTIBLE);
		if (kthread_should_stop())
			break;
		schedule();
		spin(30 * SPINS);
	}
	__set_current_state(TASK_RUNNING);
	return 0;
}

static noinline void give_way(void)
{
	wake_up_process(rival);
	schedule();
}

static void in_tasklet(struct tasklet_struct *unused)
{
	spin(5 * SPINS);
}

static DECLARE_TASKLET(tasklet, in_tasklet);

static noinline void raise_tasklet(void)
{
	local_bh_disable();
	tasklet_schedule(&tasklet);
	local_bh_enable();
}

static bool timer_ran;

static void in_timer(struct timer_list *unused)
{
	spin(5 * SPINS);
	WRITE_ONCE(timer_ran, true);
}

static DEFINE_TIMER(timer, in_timer);

static noinline void await_timer(void)
{
	WRITE_ONCE(timer_ran, false);
	mod_timer(&timer, jiffies);
	while (!READ_ONCE(timer_ran))
		spin(100);
}

static int irq;
static bool handled;

static irqreturn_t in_handler(int number, void *unused)
{
	spin(4 * SPINS);
	WRITE_ONCE(handled, true);
	return IRQ_HANDLED;
}

static void deliver(struct irq_work *work)
{
	generic_handle_irq(irq);
}

static struct irq_work delivery;

static noinline void interrupt(void)
{
	WRITE_ONCE(handled, false);
	irq_work_queue(&delivery);
	while (!READ_ONCE(handled))
		spin(100);
}

/* A line that belongs to no device. */
static int make_irq(void)
{
	int err;

	init_irq_work(&delivery, deliver);
	atomic_set(&delivery.node.a_flags, IRQ_WORK_HARD_IRQ);
	/* With no owner, or the request would pin this module. */
	irq = __irq_alloc_descs(-1, 1, 1, NUMA_NO_NODE, NULL, NULL);
	if (irq < 0)
		return irq;
	irq_set_chip_and_handler(irq, &dummy_irq_chip, handle_simple_irq);
	irq_clear_status_flags(irq, IRQ_NOREQUEST);
	err = request_irq(irq, in_handler, IRQF_NO_THREAD, KBUILD_MODNAME, NULL);
	if (err)
		irq_free_desc(irq);
	return err;
}

static void remove_irq(void)
{
	irq_work_sync(&delivery);
	free_irq(irq, NULL);
	irq_free_desc(irq);
}

static noinline void take_faults(void)
{
	const size_t size = 64 * PAGE_SIZE;
	unsigned long area = vm_mmap(NULL, 0, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, 0);
	size_t at;

	if (IS_ERR_VALUE(area))
		return;
	for (at = 0; at < size; at += PAGE_SIZE)
		WARN_ON(copy_to_user((void __user *)area + at, text[0], 100));
	vm_munmap(area, size);
}

static noinline void recurse(unsigned int depth)
{
	if (depth)
		recurse(depth - 1);
	else
		shared(5 * SPINS);
}

static noinline void too_deep(void)
{
	recurse(135);
}

static noinline void wander(unsigned int path, unsigned int depth);

static noinline void left(unsigned int path, unsigned int depth)
{
	wander(path, depth);
}

static noinline void right(unsigned int path, unsigned int depth)
{
	wander(path, depth);
}

static noinline void wander(unsigned int path, unsigned int depth)
{
	if (!depth)
		shared(SPINS / 4);
	else if (path & 1)
		left(path / 2, depth - 1);
	else
		right(path / 2, depth - 1);
}

/* Hardly any two of its samples have the same stack. */
static noinline void new_stacks(void)
{
	static unsigned int path;

	wander(path++, 20);
	cond_resched(); /* the drains that it causes are part of its time */
}

static DECLARE_COMPLETION(never);

static noinline void hang(void)
{
	wait_for_completion_killable(&never);
}

/* The word on top of the stack points just past some data that looks like a call of this code. */
static noinline void decoy(void)
{
#ifdef CONFIG_X86
	static struct {
		u8 opcode;
		s32 distance;
	} __packed call = { 0xe8 };
	unsigned long count = 9 * SPINS;

	call.distance = (unsigned long)decoy - (unsigned long)(&call + 1);
	asm volatile("push %1; 1: dec %0; jnz 1b; pop %0"
		     : "+r"(count)
		     : "r"(&call + 1)
		     : "memory");
#else
	own_code();
	barrier();
#endif
}

static struct step {
	void (*take)(void);
	const char *name;
	atomic64_t time;
} steps[] = {
#define STEP(function) .take = function, .name = #function
	{ STEP(own_code) },	 { STEP(copy) },	{ STEP(kernel_callee) },
	{ STEP(long_path) },	 { STEP(short_path) },	{ STEP(many_calls) },
	{ STEP(nap) },		 { STEP(contend) },	{ STEP(give_way) },
	{ STEP(raise_tasklet) }, { STEP(await_timer) }, { STEP(take_faults) },
	{ STEP(too_deep) },	 { STEP(new_stacks) },	{ STEP(hang) },
	{ STEP(interrupt) },	 { STEP(decoy) },
};

#define for_each_step(step) for (step = steps; step < steps + ARRAY_SIZE(steps); step++)

static noinline void take_steps(struct step **chosen, size_t count, unsigned int rounds)
{
	size_t i;

	while (rounds--) {
		for (i = 0; i < count; i++) {
			u64 start = ktime_get_ns();

			chosen[i]->take();
			atomic64_add(ktime_get_ns() - start, &chosen[i]->time);
			cond_resched();
		}
	}
}

static ssize_t run(struct file *file, const char __user *data, size_t size, loff_t *position)
{
	struct step *chosen[ARRAY_SIZE(steps)], *step;
	char line[200] = "";
	unsigned int rounds;
	size_t count = 0;

	if (size >= sizeof(line) || copy_from_user(line, data, size) ||
	    sscanf(line, "%u ", &rounds) != 1)
		return -EINVAL;
	for_each_step(step) {
		if (strstr(line, step->name))
			chosen[count++] = step;
	}
	take_steps(chosen, count, rounds);
	return count ? size : -EINVAL;
}

static int show(struct seq_file *file, void *unused)
{
	struct step *step;

	for_each_step(step) {
		u64 time = atomic64_xchg(&step->time, 0);

		if (time)
			seq_printf(file, "%s %llu\n", step->name, time);
	}
	return 0;
}

static int open(struct inode *inode, struct file *file)
{
	return single_open(file, show, NULL);
}

static const struct proc_ops operations = {
	.proc_open = open,
	.proc_read = seq_read,
	.proc_write = run,
	.proc_release = single_release,
};

static int __init pbshares_init(void)
{
	int err = make_irq();

	if (err)
		return err;
	rival = kthread_run(rival_loop, NULL, "rival/7");
	err = PTR_ERR_OR_ZERO(rival);
	if (err)
		goto err_irq;
	sched_set_fifo(rival);
	nap();
	if (proc_create("pbshares", 0600, NULL, &operations))
		return 0;
	err = -ENOMEM;
	kthread_stop(rival);
err_irq:
	remove_irq();
	return err;
}

static void __exit pbshares_exit(void)
{
	complete_all(&never);
	remove_proc_entry("pbshares", NULL);
	flush_work(&holder);
	tasklet_kill(&tasklet);
	kthread_stop(rival);
	remove_irq();
	synchronize_rcu(); /* for the timer's function to return */
}

module_init(pbshares_init);
module_exit(pbshares_exit);
MODULE_DESCRIPTION("A workload whose shares of time are known");
MODULE_LICENSE("GPL");
