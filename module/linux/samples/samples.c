// SPDX-License-Identifier: GPL-2.0
/*
 * Samples of the program counter, from a timer on each CPU.
 *
 * A plain hrtimer needs neither a PMU nor perf events, and unlike a perf event it
 * is never throttled behind our back, so a sample is worth a known time.
 */
#include <linux/cpuhotplug.h>
#include <linux/ptrace.h>
#include <asm/irq_regs.h>

#include "tables/tables.h"

/* A CPU's timer, and its ticks that left no sample since the last drain. */
struct sampler {
	struct hrtimer timer;
	atomic64_t outside;
	atomic64_t late;
};

extern struct profbuf_kind profbuf_samples_kind;

static DEFINE_PER_CPU(struct sampler, samplers);
static DEFINE_PER_CPU(struct profbuf_table *, sample_table);
static ktime_t period;

/* The CPU hotplug state that runs the timers, or 0 while samples are off. */
static int hotplug_state;

static void put_rate(struct profbuf_encoder *enc)
{
	profbuf_put_uint(enc, profbuf.rate);
}

static struct profbuf_tables sample_tables = {
	.local = &sample_table,
	.record = PROFBUF_RECORD_SAMPLES,
	.loss = PROFBUF_LOSS_SAMPLES,
	.put_head = put_rate,
};

/* The data in each load: whether it is being sampled. The timers read it under RCU. */
static bool *sampled(const struct profbuf_load *load)
{
	return profbuf_load_data(load, &profbuf_samples_kind);
}

static bool is_wanted(struct pt_regs *regs)
{
	struct profbuf_location where;
	bool wanted;

	if (!regs || user_mode(regs))
		return false;

	rcu_read_lock();
	wanted = profbuf_locate(&where, instruction_pointer(regs)) &&
		 READ_ONCE(*sampled(where.load));
	/* Time in the idle loop is left out. */
	if (wanted && !where.load->mod && is_idle_task(current) && !in_serving_softirq())
		wanted = false;
	rcu_read_unlock();
	return wanted;
}

static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct sampler *sampler = container_of(timer, struct sampler, timer);
	struct pt_regs *regs = get_irq_regs();
	u64 periods = hrtimer_forward_now(timer, period);

	if (periods > 1)
		atomic64_add(periods - 1, &sampler->late);
	if (is_wanted(regs))
		profbuf_tables_count(&sample_tables, &sample_table, PROFBUF_FROM_TIMER,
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

static bool is_selected(void)
{
	return profbuf_selected(&profbuf.selection, NULL) & PROFBUF_SAMPLES;
}

static int samples_check(struct profbuf_request *request)
{
	bool rate_is_fixed = is_selected();
	struct profbuf_image *image;

	if (request->rate > PROFBUF_MAX_RATE)
		return profbuf_refuse(request, -EINVAL,
				      "the rate is at most " __stringify(PROFBUF_MAX_RATE), NULL);
	/* A timer that is asked for more only fires at this rate, and does not say so. */
	if (request->rate > NSEC_PER_SEC / hrtimer_resolution)
		return profbuf_refuse(
			request, -EINVAL,
			"without high-resolution timers the rate is at most CONFIG_HZ", NULL);

	for_each_image(image)
		rate_is_fixed |= profbuf_histogram_of(image)->nr_samples != 0;
	if (rate_is_fixed && request->rate && request->rate != profbuf.rate)
		return profbuf_refuse(
			request, -EBUSY,
			"this recording has another rate; stop and reset to change it", NULL);
	return 0;
}

static int samples_enable(struct profbuf_request *request)
{
	int result;

	if (hotplug_state || !is_selected())
		return 0;
	result = profbuf_tables_prepare(&sample_tables);
	if (result)
		return result;

	period = NSEC_PER_SEC / (request->rate ?: profbuf.rate);
	result = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "profbuf/sampler:online", start_cpu,
				   stop_cpu);
	if (result < 0)
		return result;
	hotplug_state = result;
	return 0;
}

static void samples_disable(void)
{
	if (!hotplug_state || is_selected())
		return;
	cpuhp_remove_state(hotplug_state);
	hotplug_state = 0;
}

static int samples_start(struct profbuf_load *load)
{
	WRITE_ONCE(*sampled(load), true);
	return 0;
}

static void samples_stop(struct profbuf_load *load)
{
	WRITE_ONCE(*sampled(load), false);
}

static void samples_drain(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct sampler *sampler = per_cpu_ptr(&samplers, cpu);

		profbuf.losses[PROFBUF_LOSS_SAMPLES_OUTSIDE] += atomic64_xchg(&sampler->outside, 0);
		profbuf.losses[PROFBUF_LOSS_SAMPLES_LATE] += atomic64_xchg(&sampler->late, 0);
	}
}

PROFBUF_KIND(samples) = {
	.load_size = sizeof(bool),
	.flag = PROFBUF_SAMPLES,
	.check = samples_check,
	.enable = samples_enable,
	.disable = samples_disable,
	.start = samples_start,
	.stop = samples_stop,
	.drain = samples_drain,
};
