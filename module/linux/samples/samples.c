// SPDX-License-Identifier: GPL-2.0
/*
 * Samples of the program counter and of the stack, from a timer on each CPU.
 *
 * A plain hrtimer needs neither a PMU nor perf events, and unlike a perf event it
 * is never throttled behind our back, so a sample is worth a known time. The timer cannot
 * interrupt an interrupt handler, so a handler takes the ticks that fell due while it ran.
 */
#include <linux/cpuhotplug.h>
#include <linux/interrupt.h>
#include <linux/ptrace.h>
#include <trace/events/irq.h>
#include <asm/irq_regs.h>

#include "compat/sched.h"
#include "stacks/stacks.h"

/* Interrupts are off while these are counted. Any more, as after a debugger's stop, are late. */
#define MAX_HANDLER_TICKS 1024

/* A CPU's timer, and its ticks that left no sample since the last drain. */
struct sampler {
	struct hrtimer timer;
	atomic64_t outside;
	atomic64_t late;
	/* When the running handler began, and how many of the overdue ticks handlers have taken. */
	ktime_t handler_start;
	u64 taken;
};

static DEFINE_PER_CPU(struct sampler, samplers);
static DEFINE_PER_CPU(struct profbuf_table *, sample_table);
static ktime_t period;

/* The CPU hotplug state that runs the timers, or 0 while samples are off. */
static int hotplug_state;

/* The timers start during a request, which may be slow and may fail. Its ticks are not counted. */
static bool counting;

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

/* @trace is NULL if no chosen image is on the stack. */
static void count_sample(struct sampler *sampler, const struct profbuf_backtrace *trace)
{
	if (!trace) {
		atomic64_inc(&sampler->outside);
		return;
	}
	if (trace->innermost_is_chosen)
		profbuf_tables_count(&sample_tables, &sample_table, PROFBUF_FROM_TIMER,
				     trace->frames.addresses[0]);
	if (profbuf_backtrace_count(trace, PROFBUF_MEASURE_SAMPLED, 1, 0))
		profbuf_tables_request_drain();
}

static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct sampler *sampler = container_of(timer, struct sampler, timer);
	struct profbuf_unwind what = { current, get_irq_regs() };
	s64 ticks = hrtimer_forward_now(timer, period) - sampler->taken;
	bool in_kernel = what.regs && !user_mode(what.regs);

	sampler->taken = 0;
	if (!READ_ONCE(counting))
		return HRTIMER_RESTART;
	if (ticks > 1)
		atomic64_add(ticks - 1, &sampler->late);
	if (ticks > 0)
		count_sample(sampler,
			     in_kernel ? profbuf_backtrace_take(PROFBUF_SAMPLES, &what) : NULL);
	return HRTIMER_RESTART;
}

static u64 ticks_due(const struct sampler *sampler, ktime_t time)
{
	ktime_t overdue = time - hrtimer_get_expires(&sampler->timer);

	return overdue < 0 ? 0 : ktime_divns(overdue, period) + 1;
}

static void on_handler_entry(void *unused, int irq, struct irqaction *action)
{
	if (!in_nmi())
		raw_cpu_write(samplers.handler_start, ktime_get_mono_fast_ns());
}

static void on_handler_exit(void *unused, int irq, struct irqaction *action, int result)
{
	struct sampler *sampler = raw_cpu_ptr(&samplers);
	ktime_t now;
	s64 ticks;

	if (in_nmi() || !irqs_disabled() || !READ_ONCE(counting) ||
	    !hrtimer_is_queued(&sampler->timer))
		return;
	now = ktime_get_mono_fast_ns();
	ticks = ticks_due(sampler, now) - ticks_due(sampler, sampler->handler_start);
	sampler->handler_start = now; /* for a handler that called this one */
	for (ticks = min_t(s64, ticks, MAX_HANDLER_TICKS); ticks > 0; ticks--, sampler->taken++)
		count_sample(sampler, profbuf_backtrace_of_handler((unsigned long)action->handler));
}

static struct profbuf_probe entry_probe = PROFBUF_PROBE(irq_handler_entry, on_handler_entry);
static struct profbuf_probe exit_probe = PROFBUF_PROBE(irq_handler_exit, on_handler_exit);

/* Without tracepoints, a handler's ticks go to the code that it interrupted. */
static int watch_handlers(void)
{
	return IS_ENABLED(CONFIG_TRACEPOINTS) ? profbuf_probes_register(&entry_probe, &exit_probe) :
						0;
}

static void unwatch_handlers(void)
{
	profbuf_probes_unregister(&entry_probe, &exit_probe);
}

static int start_cpu(unsigned int cpu)
{
	struct hrtimer *timer = &per_cpu(samplers, cpu).timer;

	per_cpu(samplers, cpu).taken = 0;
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
	bool rate_is_fixed = is_selected() || profbuf_store_has_samples();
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
	result = profbuf_tables_prepare(&sample_tables) ?: profbuf_backtrace_prepare();
	if (result)
		return result;

	period = NSEC_PER_SEC / (request->rate ?: profbuf.rate);
	result = watch_handlers();
	if (result)
		return result;
	result = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "profbuf/sampler:online", start_cpu,
				   stop_cpu);
	if (result < 0) {
		unwatch_handlers();
		return result;
	}
	hotplug_state = result;
	return 0;
}

static void samples_disable(void)
{
	if (!hotplug_state || is_selected())
		return;
	cpuhp_remove_state(hotplug_state);
	unwatch_handlers();
	hotplug_state = 0;
	counting = false;
}

static void samples_update(void)
{
	WRITE_ONCE(counting, hotplug_state != 0);
}

static int samples_start(struct profbuf_load *load)
{
	profbuf_backtrace_choose(load, PROFBUF_SAMPLES, true);
	return 0;
}

static void samples_stop(struct profbuf_load *load)
{
	profbuf_backtrace_choose(load, PROFBUF_SAMPLES, false);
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
	.flag = PROFBUF_SAMPLES,
	.update = samples_update,
	.check = samples_check,
	.enable = samples_enable,
	.disable = samples_disable,
	.start = samples_start,
	.stop = samples_stop,
	.drain = samples_drain,
};
