// SPDX-License-Identifier: GPL-2.0
/*
 * Reading /proc/pause takes a snapshot, while a real-time task asks to run every few
 * microseconds. It gives the longest that the task was kept waiting, in nanoseconds.
 */
#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/sched.h>

#define PERIOD_NS 3000

static s64 longest;

static int watch(void *unused)
{
	while (!kthread_should_stop()) {
		ktime_t due = ktime_add_ns(ktime_get(), PERIOD_NS);

		set_current_state(TASK_INTERRUPTIBLE);
		schedule_hrtimeout(&due, HRTIMER_MODE_ABS);
		longest = max(longest, ktime_get() - due);
	}
	return 0;
}

static ssize_t measure(struct file *device, char __user *data)
{
	struct task_struct *watcher = kthread_run(watch, NULL, "pause");
	loff_t position = 0;
	ssize_t result;

	if (IS_ERR(watcher))
		return PTR_ERR(watcher);
	sched_set_fifo(watcher);
	schedule_timeout_uninterruptible(1);
	longest = 0;
	result = device->f_op->read(device, data, 1, &position);
	cond_resched();
	if (result > 0)
		result = longest;
	kthread_stop(watcher);
	return result;
}

static ssize_t pause_read(struct file *file, char __user *data, size_t size, loff_t *position)
{
	struct file *device;
	ssize_t result;
	char text[24];

	if (*position)
		return 0;
	device = filp_open("/dev/profbuf", O_RDONLY, 0);
	if (IS_ERR(device))
		return PTR_ERR(device);
	result = measure(device, data);
	filp_close(device, NULL);
	if (result < 0)
		return result;
	return simple_read_from_buffer(data, size, position, text, sprintf(text, "%zd\n", result));
}

static const struct proc_ops pause_ops = { .proc_read = pause_read };

static int __init pause_init(void)
{
	return proc_create("pause", 0400, NULL, &pause_ops) ? 0 : -ENOMEM;
}
module_init(pause_init);

static void __exit pause_exit(void)
{
	remove_proc_entry("pause", NULL);
}
module_exit(pause_exit);

MODULE_DESCRIPTION("Measures how long a snapshot holds off other tasks, for benchmarks");
MODULE_LICENSE("GPL");
