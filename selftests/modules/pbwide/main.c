// SPDX-License-Identifier: GPL-2.0
/*
 * What is hard for per-CPU counters: very many of them, NMIs, and code that runs
 * while the module is being freed. Its parameters:
 *
 *	nmis	writing N has each CPU call pbtest_target() from N NMIs. Off x86 they
 *		are ordinary interrupts.
 *	linger	a read lasts until the module has gone but for its sysfs files
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/smp.h>

#include "pbtest.h"
#include "wide.h"

void pbwide_step(void)
{
	barrier(); /* mark: step */
}

static void run_all_stages(void)
{
	for (unsigned int stages = 0; stages <= PBWIDE_STAGES; stages++)
		pbwide_run(stages);
}

#ifdef CONFIG_X86

#include <asm/apic.h>
#include <asm/nmi.h>

static DEFINE_PER_CPU(bool, nmi_awaited);

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	if (!this_cpu_read(nmi_awaited))
		return NMI_DONE;
	pbtest_target();
	this_cpu_write(nmi_awaited, false);
	return NMI_HANDLED;
}

static void raise_nmi(unsigned int cpu)
{
	WRITE_ONCE(per_cpu(nmi_awaited, cpu), true);
	preempt_disable();
	apic->send_IPI_mask(cpumask_of(cpu), NMI_VECTOR);
	preempt_enable();
	while (READ_ONCE(per_cpu(nmi_awaited, cpu)))
		cpu_relax();
}

#else

#define register_nmi_handler(...) 0
#define unregister_nmi_handler(...)

static void on_interrupt(void *unused)
{
	pbtest_target();
}

static void raise_nmi(unsigned int cpu)
{
	smp_call_function_single(cpu, on_interrupt, NULL, true);
}

#endif

static int raise_nmis(const char *value, const struct kernel_param *param)
{
	unsigned int count, cpu;
	int err = kstrtouint(value, 0, &count);

	while (!err && count--) {
		for_each_online_cpu(cpu)
			raise_nmi(cpu);
		cond_resched();
	}
	return err;
}

static const struct kernel_param_ops nmis_ops = { .set = raise_nmis };
module_param_cb(nmis, &nmis_ops, NULL, 0200);

static int linger(char *buffer, const struct kernel_param *param)
{
	pr_info("pbwide: lingering\n");
	while (READ_ONCE(THIS_MODULE->state) != MODULE_STATE_GOING)
		msleep(20);
	msleep(200);
	run_all_stages();
	return 0;
}

static void free_linger(void *unused)
{
	pbwide_run(PBWIDE_STAGES);
}

static const struct kernel_param_ops linger_ops = { .get = linger, .free = free_linger };
module_param_cb(linger, &linger_ops, NULL, 0400);

static int __init pbwide_init(void)
{
	run_all_stages();
	return register_nmi_handler(NMI_LOCAL, on_nmi, 0, "pbwide");
}

static void __exit pbwide_exit(void)
{
	unregister_nmi_handler(NMI_LOCAL, "pbwide");
}

module_init(pbwide_init);
module_exit(pbwide_exit);
MODULE_DESCRIPTION("Workloads for profbuf's tests of per-CPU counters");
MODULE_LICENSE("GPL");
