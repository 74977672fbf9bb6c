// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The hooks of -finstrument-functions in a statically linked program. Until
 * profbuf_timing_start() they only count arcs, which they can on any machine.
 */
#include "timing_state.h"

#pragma weak profbuf_task_running
#pragma weak profbuf_task_end_calls

_Static_assert(sizeof(struct profbuf_timing_state) <=
			       sizeof(uint64_t) * PROFBUF_STACKS_WORDS(0, 0) &&
		       PROFBUF_STACK_SIZE(9) <= sizeof(uint64_t) * (PROFBUF_STACKS_WORDS(1, 9) -
								    PROFBUF_STACKS_WORDS(0, 0)),
	       "PROFBUF_STACKS_WORDS() is too small");

/* NULL until timing has started. */
PROFBUF_HOOK static inline struct profbuf_timing_state *started(void)
{
	return profbuf_hooks_valid() ? profbuf_hooks.timing : NULL;
}

PROFBUF_HOOK static inline uintptr_t task_context(void)
{
	const struct profbuf_timing_state *timing = profbuf_hooks.timing;

#ifdef PROFBUF_BARE_H
	if (!timing->task && profbuf_task_running)
		return PROFBUF_FIRST_TASK + profbuf_task_running();
#endif
	return PROFBUF_FIRST_TASK + (timing->task ? timing->task() : profbuf_port_task());
}

PROFBUF_HOOK static inline uintptr_t context(void)
{
	uintptr_t interrupt = profbuf_port_interrupt();

	return interrupt ? interrupt : task_context();
}

/* Of the interrupts that have calls in progress, the one that came last; or else the task. */
PROFBUF_HOOK static struct profbuf_stack *interrupted(struct profbuf_timing_state *timing)
{
	struct profbuf_stack *latest = NULL;

	for (uint32_t i = 0; i < timing->stacks.count; i++) {
		struct profbuf_stack *stack = profbuf_stack_at(&timing->stacks, i);

		if (stack->owner - 1 < PROFBUF_FIRST_TASK - 1 &&
		    profbuf_port_interrupts_here(stack->owner) &&
		    (!latest || stack->frames->start > latest->frames->start))
			latest = stack;
	}
	return latest ? latest : profbuf_stack_of(&timing->stacks, task_context());
}

PROFBUF_HOOK void __cyg_profile_func_enter(void *function, void *site)
{
	const struct profbuf_event event = PROFBUF_EVENT(function, site);
	struct profbuf_timing_state *timing = started();

	if (timing)
		profbuf_stacks_enter(&timing->stacks, context(), &event);
	else
		profbuf_call(event.site, event.function);
}

PROFBUF_HOOK void __cyg_profile_func_exit(void *function, void *site)
{
	const struct profbuf_event event = PROFBUF_EVENT(function, site);
	struct profbuf_timing_state *timing = started();
	uint64_t ticks = timing ? profbuf_stacks_exit(&timing->stacks, context(), &event) : 0;

	if (ticks && profbuf_port_interrupt())
		profbuf_stack_interrupted(interrupted(timing), ticks);
}

#ifdef PROFBUF_BARE_H
PROFBUF_HOOK void profbuf_timing_switch(uintptr_t from, uintptr_t to)
{
	struct profbuf_timing_state *timing = profbuf_hooks.timing;

	if (!timing)
		return;
	profbuf_stack_pause(profbuf_stack_of(&timing->stacks, PROFBUF_FIRST_TASK + from));
	profbuf_stack_resume(profbuf_stack_of(&timing->stacks, PROFBUF_FIRST_TASK + to));
}
#endif

void profbuf_task_ended(uintptr_t task)
{
	struct profbuf_timing_state *timing = profbuf_hooks.timing;
	struct profbuf_stack *stack;

	stack = timing ? profbuf_stack_of(&timing->stacks, PROFBUF_FIRST_TASK + task) : NULL;
	if (!stack)
		return;
#ifdef PROFBUF_BARE_H
	if (profbuf_task_end_calls && profbuf_task_end_calls(&timing->stacks, stack))
		return;
#endif
	profbuf_stack_abandon(&timing->stacks, stack);
}

static bool step_loss(struct profbuf_source *source, struct profbuf_export *ex)
{
	struct profbuf_timing_state *timing = profbuf_hooks.timing;

	if (source == &timing->untimed)
		return profbuf_source_loss(ex, PROFBUF_LOSS_UNTIMED, &timing->stacks.untimed);
	return profbuf_source_loss(ex, PROFBUF_LOSS_UNENDED, &timing->stacks.unended);
}

/* For the host, which can read the timed arcs straight from RAM. */
PROFBUF_INLINE void state_timing_layout(void)
{
	PROFBUF_STATE_OFFSET(timing_arcs, profbuf_timing_state, arcs);
	PROFBUF_STATE_OFFSET(untimed, profbuf_timing_state, stacks.untimed);
	PROFBUF_STATE_OFFSET(unended, profbuf_timing_state, stacks.unended);
	PROFBUF_STATE_OFFSET(timed_rate, profbuf_timed_head, rate);
	PROFBUF_STATE_OFFSET(timed_cost, profbuf_timed_head, cost);
	PROFBUF_STATE_OFFSET(self, profbuf_timed_arc, self);
	PROFBUF_STATE_OFFSET(total, profbuf_timed_arc, total);
	PROFBUF_STATE_LAYOUT(timed_size, PROFBUF_TIMED_WIDTH * sizeof(struct profbuf_slot));
	PROFBUF_STATE_LAYOUT(calibration, PROFBUF_CALIBRATION);
}

int profbuf_timing_start(const struct profbuf_timing *setup)
{
	size_t words = setup->stacks_size / sizeof(uint64_t),
	       head_words = PROFBUF_STACKS_WORDS(0, 0);
	struct profbuf_timing_state *state = (struct profbuf_timing_state *)setup->stacks;
	struct profbuf_table_source *arcs;

	if (profbuf_hooks.timing)
		return PROFBUF_ERR_BUSY;
	if (!setup->depth || words < PROFBUF_STACKS_WORDS(1, (size_t)setup->depth) ||
	    !profbuf_clock_start(setup->clock))
		return PROFBUF_ERR_INVALID;
	arcs = profbuf_table_init(setup->table, setup->table_size, 0);
	if (!arcs)
		return PROFBUF_ERR_INVALID;

	state_timing_layout();
	profbuf_zero((uint64_t *)state, words);
	state->untimed.step = step_loss;
	state->unended.step = step_loss;
	state->clock = setup->clock;
	state->task = setup->task;
	state->arcs = arcs;
	state->stacks.memory = (uint64_t *)state + head_words;
	state->stacks.depth = setup->depth;
	state->stacks.count =
		(words - head_words) * sizeof(uint64_t) / PROFBUF_STACK_SIZE(setup->depth);
	state->head.rate = setup->clock->rate;
	arcs->timed = &state->head;
	profbuf_source_add(&arcs->source);
	profbuf_hooks_start(&profbuf_hooks.timing, state);
	profbuf_source_add(&state->untimed);
	profbuf_source_add(&state->unended);
	state->head.cost = profbuf_stacks_cost(&state->stacks);
	return 0;
}
