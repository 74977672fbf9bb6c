// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Takes samples from a kernel timer, which works with any timer driver and in a tickless kernel.
 * Time that is spent in another interrupt counts for the code that it interrupted.
 */
#include "glue.h"

#include <zephyr/init.h>

#define TICK_RATE CONFIG_SYS_CLOCK_TICKS_PER_SEC
#define PERIOD MAX(1, DIV_ROUND_CLOSEST(TICK_RATE, CONFIG_PROFBUF_SAMPLE_RATE))

DEFINE_TABLE(samples, CONFIG_PROFBUF_SAMPLE_SLOTS);

#ifdef CONFIG_CPU_CORTEX_M
#include <cmsis_core.h>

/* The core saved the thread's registers on top of the thread's own stack. */
static uintptr_t interrupted_pc(void)
{
	return ((const struct __basic_sf *)__get_PSP())->pc;
}
#else
/* On RISC-V, the entry code keeps a pointer to those registers at the top of the interrupt stack. */
static uintptr_t interrupted_pc(void)
{
	return (*(const struct arch_esf **)(arch_curr_cpu()->irq_stack - 16))->mepc;
}
#endif

/* A slow console would otherwise fill the profile, and the table, with profbuf's own output. */
static void take_sample(struct k_timer *timer)
{
	if (profbuf_zephyr_exporter && profbuf_zephyr_exporter == arch_curr_cpu()->current)
		profbuf_sample_skipped();
	else
		profbuf_sample(interrupted_pc());
}

static K_TIMER_DEFINE(sample_timer, take_sample, NULL);

static int start_samples(void)
{
	profbuf_samples_clock(&profbuf_zephyr_clock); /* unless threads.c has done so already */
	k_timer_start(&sample_timer, K_TICKS(PERIOD), K_TICKS(PERIOD));
	return profbuf_samples_start_packed(samples, sizeof(samples),
					    DIV_ROUND_CLOSEST(TICK_RATE, PERIOD));
}
SYS_INIT(start_samples, POST_KERNEL, 1);
