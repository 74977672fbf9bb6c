// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The clock for timers, threads and the rate of the samples. It is the kernel's cycle counter,
 * because every board has one, and it keeps running while the core sleeps.
 */
#include "glue.h"

#include <zephyr/init.h>

#ifdef CONFIG_TIMER_HAS_64BIT_CYCLE_COUNTER
static uint64_t read_clock(void)
{
	return k_cycle_get_64();
}

static void watch_for_wraps(void)
{
}
#else
static uint64_t read_clock(void)
{
	static struct k_spinlock lock;
	static uint64_t cycles;
	k_spinlock_key_t key = k_spin_lock(&lock);
	uint64_t now = cycles + (uint32_t)(k_cycle_get_32() - (uint32_t)cycles);

	cycles = now;
	k_spin_unlock(&lock, key);
	return now;
}

static void read_in_time(struct k_timer *timer)
{
	read_clock();
}

/* An idle system could leave the counter unread for longer than it takes to go round. */
static void watch_for_wraps(void)
{
	static struct k_timer timer;

	k_timer_init(&timer, read_in_time, NULL);
	k_timer_start(&timer, K_CYC(INT32_MAX), K_CYC(INT32_MAX));
}
#endif

struct profbuf_clock profbuf_zephyr_clock = { .read = read_clock };

static int start_clock(void)
{
	profbuf_zephyr_clock.rate = sys_clock_hw_cycles_per_sec();
	watch_for_wraps();
	return 0;
}
SYS_INIT(start_clock, POST_KERNEL, 0);
