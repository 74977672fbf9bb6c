// SPDX-License-Identifier: GPL-2.0
/*
 * Samples, from a timer on each CPU.
 *
 * A plain hrtimer needs neither a PMU nor perf events, and unlike a perf event it
 * is never throttled behind our back, so a sample is worth a known time.
 */
#include <linux/cpuhotplug.h>
#include <linux/hrtimer.h>
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <asm/irq_regs.h>

#include "image.h"
#include "load.h"
#include "sampler.h"
#include "tables.h"

struct sampler {
	struct hrtimer timer;
	atomic64_t outside;
	atomic64_t late;
};

static DEFINE_PER_CPU(struct sampler, samplers);
static ktime_t period;

/* The CPU hotplug state that runs the timers, or 0 while samples are off. */
static int hotplug_state;

static bool wanted(struct pt_regs *regs)
{
	struct profbuf_place place;
	bool result;

	if (!regs || user_mode(regs))
		return false;

	rcu_read_lock();
	result = profbuf_load_locate(&place, instruction_pointer(regs)) &&
		 READ_ONCE(place.load->sampled);
	/* Waiting for work is not work. */
	if (result && !place.load->mod && is_idle_task(current) && !in_serving_softirq())
		result = false;
	rcu_read_unlock();
	return result;
}

static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct sampler *sampler = container_of(timer, struct sampler, timer);
	struct pt_regs *regs = get_irq_regs();
	u64 periods = hrtimer_forward_now(timer, period);

	if (periods > 1)
		atomic64_add(periods - 1, &sampler->late);
	if (wanted(regs))
		profbuf_tables_count(PROFBUF_SOURCE_SAMPLES, PROFBUF_FROM_TIMER,
				     instruction_pointer(regs));
	else
		atomic64_inc(&sampler->outside);
	return HRTIMER_RESTART;
}

static int start_cpu(unsigned int cpu)
{
	struct hrtimer *timer = &per_cpu(samplers, cpu).timer;

	hrtimer_setup(timer, tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	hrtimer_start(timer, period, HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}

static int stop_cpu(unsigned int cpu)
{
	hrtimer_cancel(&per_cpu(samplers, cpu).timer);
	return 0;
}

int profbuf_sampler_start(unsigned int rate)
{
	int result;

	if (hotplug_state)
		return 0;
	result = profbuf_tables_prepare(PROFBUF_SOURCE_SAMPLES);
	if (result)
		return result;

	period = NSEC_PER_SEC / rate;
	result = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "profbuf/sampler:online", start_cpu,
				   stop_cpu);
	if (result < 0)
		return result;
	hotplug_state = result;
	return 0;
}

void profbuf_sampler_stop(void)
{
	if (hotplug_state)
		cpuhp_remove_state(hotplug_state);
	hotplug_state = 0;
}

/* Accounts for the ticks that left no sample. */
void profbuf_sampler_drain(void)
{
	u64 *losses = profbuf_recording.losses;
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct sampler *sampler = per_cpu_ptr(&samplers, cpu);

		losses[PROFBUF_LOSS_SAMPLES_OUTSIDE] += atomic64_xchg(&sampler->outside, 0);
		losses[PROFBUF_LOSS_SAMPLES_LATE] += atomic64_xchg(&sampler->late, 0);
	}
}
