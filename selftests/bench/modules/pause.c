// SPDX-License-Identifier: GPL-2.0
/*
 * Reading /proc/pause gives three times in nanoseconds: of the latest stop_machine(),
 * of one that does nothing, and of a memcpy(). One probe times both calls, so its
 * own cost is in both.
 */
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/stop_machine.h>
#include <linux/vmalloc.h>

static unsigned long bytes;
module_param(bytes, ulong, 0444);
MODULE_PARM_DESC(bytes, "How much memcpy() copies");

static u64 entered, latest;

static int enter(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	entered = ktime_get_ns();
	return 0;
}

static int leave(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	latest = ktime_get_ns() - entered;
	return 0;
}

static struct kretprobe probe = {
	.kp.symbol_name = "stop_machine",
	.entry_handler = enter,
	.handler = leave,
};

static int do_nothing(void *unused)
{
	return 0;
}

static int show(struct seq_file *file, void *unused)
{
	u64 pause = latest, start, copy;
	u8 *memory = vzalloc(2 * bytes);

	if (!memory)
		return -ENOMEM;
	stop_machine(do_nothing, NULL, NULL);

	start = ktime_get_ns();
	memcpy(memory + bytes, memory, bytes);
	barrier_data(memory);
	copy = ktime_get_ns() - start;

	vfree(memory);
	seq_printf(file, "%llu %llu %llu\n", pause, latest, copy);
	return 0;
}

static int __init pause_init(void)
{
	int err = register_kretprobe(&probe);

	if (err || proc_create_single("pause", 0400, NULL, show))
		return err;
	unregister_kretprobe(&probe);
	return -ENOMEM;
}
module_init(pause_init);

static void __exit pause_exit(void)
{
	remove_proc_entry("pause", NULL);
	unregister_kretprobe(&probe);
}
module_exit(pause_exit);

MODULE_DESCRIPTION("Times stop_machine(), for benchmarks");
MODULE_LICENSE("GPL");
