// SPDX-License-Identifier: GPL-2.0
/*
 * What a timed call's clock shows. Each stack of calls sums the cost of its hooks, which is taken
 * out of the times, and the time for which its task was switched out, which is shown apart.
 */
#include "compat/sched.h"
#include "durations/durations.h"
#include "timers/timers.h"

/* Nanoseconds that one call's hooks take in all, and between their two reads of the clock. */
static u32 whole_cost, inner_cost;

/* The task can be switched out between any two reads here. */
static __always_inline u64 read_clock(const struct profbuf_stack *stack, u64 *waited)
{
	u64 now;

	do {
		*waited = PROFBUF_ONCE(stack->waited);
		now = ktime_get_mono_fast_ns();
	} while (*waited != PROFBUF_ONCE(stack->waited));
	return now - stack->overhead;
}

void notrace profbuf_frame_start(struct profbuf_stack *stack, struct profbuf_frame *frame)
{
	if (frame == stack->frames)
		stack->overhead = 0;
	frame->children_waited = 0;
	frame->start = read_clock(stack, &frame->waited_before) + inner_cost;
}

/* An interrupt's calls and its hooks are no part of the self time of the call below it. */
static __always_inline void leave_interrupt(const struct profbuf_stack *stack, u64 time)
{
	struct profbuf_stack *below = profbuf_stack_below(stack);

	if (below && below->depth && !below->busy)
		below->overhead += stack->overhead;
	profbuf_stack_interrupted(below, time);
}

u64 notrace profbuf_frame_stop(struct profbuf_stack *stack, struct profbuf_frame *frame)
{
	struct profbuf_duration call = { .recursive = frame->recursive };
	u64 now = read_clock(stack, &call.waited);

	call.waited -= frame->waited_before;
	call.self_waited = call.waited - frame->children_waited;
	/* The hooks may have been faster than when they were measured. */
	call.time = max(profbuf_ticks_since(frame->start, now), frame->children + call.self_waited);
	call.self = call.time - frame->children;
	profbuf_durations_add(PROFBUF_METHOD_TIMING, frame->entry.function, &call);

	stack->overhead += whole_cost;
	if (frame == stack->frames)
		leave_interrupt(stack, call.time);
	else
		frame[-1].children_waited += call.waited;
	return call.time;
}

/* Both tasks are off their own code, so nothing else uses their stacks. */
static void notrace on_switch(void *unused, bool preempt, SWITCH_TASKS(prev, next))
{
	struct profbuf_stack *out = profbuf_task_stack(prev), *in = profbuf_task_stack(next);
	u64 now = out || in ? ktime_get_mono_fast_ns() : 0;

	if (out)
		out->switched_out = now;
	if (in)
		in->waited += profbuf_ticks_since(in->switched_out, now);
}

static struct profbuf_probe switch_probe = PROFBUF_PROBE(sched_switch, on_switch);

/* The probe costs every task some time, so it is attached only while one of these is loaded. */
static unsigned int timed_modules;

/* A timed module is about to run. A kernel without tracepoints just shows no waiting. */
int profbuf_clock_get(void)
{
	int err = 0;

	if (IS_ENABLED(CONFIG_TRACEPOINTS) && !timed_modules)
		err = profbuf_probe_register(&switch_probe);
	timed_modules += !err;
	return err;
}

void profbuf_clock_put(void)
{
	if (--timed_modules)
		return;
	profbuf_probe_unregister(&switch_probe);
	tracepoint_synchronize_unregister();
}

/* The empty statements keep a call from being dropped, or from becoming a jump. */
static noinline void plain_call(void)
{
	barrier();
}

static noinline void timed_call(void)
{
	__cyg_profile_func_enter((void *)PROFBUF_INNER_CALL, (void *)PROFBUF_INNER_CALL);
	__cyg_profile_func_exit((void *)PROFBUF_INNER_CALL, (void *)PROFBUF_INNER_CALL);
	barrier();
}

/* A clock that runs only for the times that the hooks give to those calls. */
static u64 time_in_calls(void)
{
	const struct profbuf_stack *stack = profbuf_task_stack(current);

	return stack ? stack->frames->children : 0;
}

/*
 * Returns what the hooks of PROFBUF_COST_CALLS calls take. As this is subtracted, the calls must
 * take the usual path through the hooks: each has another function as its timed caller.
 */
u32 profbuf_clock_calibrate(void)
{
	u32 flags = PROFBUF_LATENCY_SUBTRACTED |
		    (IS_ENABLED(CONFIG_TRACEPOINTS) ? PROFBUF_LATENCY_WAITING : 0);
	u32 whole, inner;

	__cyg_profile_func_enter((void *)PROFBUF_OUTER_CALL, (void *)PROFBUF_OUTER_CALL);
	whole = profbuf_cost_of(timed_call, ktime_get_mono_fast_ns);
	inner = profbuf_cost_of(timed_call, time_in_calls);
	__cyg_profile_func_exit((void *)PROFBUF_OUTER_CALL, (void *)PROFBUF_OUTER_CALL);
	whole -= min(whole, profbuf_cost_of(plain_call, ktime_get_mono_fast_ns));

	whole_cost = whole / PROFBUF_COST_CALLS;
	inner_cost = min(inner, whole) / PROFBUF_COST_CALLS;
	profbuf_durations_set_head(PROFBUF_METHOD_TIMING, flags, whole);
	return whole;
}
