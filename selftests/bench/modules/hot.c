// SPDX-License-Identifier: GPL-2.0
/*
 * Reading /proc/hot has every CPU call small functions, and gives the nanoseconds it took.
 */
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/workqueue.h>

static unsigned long rounds;
module_param(rounds, ulong, 0444);
MODULE_PARM_DESC(rounds, "Rounds on each CPU, of four calls each");

static DEFINE_PER_CPU(struct work_struct, works);

static noinline __noclone unsigned long hot_step(unsigned long value)
{
	if (value & 1) /* mark: step */
		return 3 * value + 1;
	return value / 2;
}

static noinline __noclone unsigned long hot_mix(unsigned long value)
{
	return value ^ value >> 7;
}

static void spin(struct work_struct *work)
{
	unsigned long value = 27;

	for (unsigned long left = rounds; left; left--) {
		value = hot_step(hot_step(hot_mix(hot_step(value + left))));
		barrier_data(value);
	}
}

static int show(struct seq_file *file, void *unused)
{
	u64 start = ktime_get_ns();
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		INIT_WORK(per_cpu_ptr(&works, cpu), spin);
		schedule_work_on(cpu, per_cpu_ptr(&works, cpu));
	}
	for_each_online_cpu(cpu)
		flush_work(per_cpu_ptr(&works, cpu));
	seq_printf(file, "%llu\n", ktime_get_ns() - start);
	return 0;
}

static int __init hot_init(void)
{
	return proc_create_single("hot", 0400, NULL, show) ? 0 : -ENOMEM;
}
module_init(hot_init);

static void __exit hot_exit(void)
{
	remove_proc_entry("hot", NULL);
}
module_exit(hot_exit);

MODULE_DESCRIPTION("Hot functions, for benchmarks");
MODULE_LICENSE("GPL");
