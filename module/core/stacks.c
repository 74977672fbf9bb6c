// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Keeps each context's stack of timed calls, and works out self and total times.
 *
 * Exits go missing with longjmp(), with Clang's exceptions and when a task dies. The
 * machine's own stack, which grows down, shows that: no call can be in progress
 * below the stack pointer. Inlined calls share one stack pointer and one return
 * address, and only the place of their hook tells them apart.
 */
#ifdef __KERNEL__
#include "timing.h"
#else
#include "timing_state.h"
#endif

/* Only a program that starts the tree of calls links it. */
#ifdef __KERNEL__
#define add_to_tree(stack, spent) ((void)(stack), (void)(spent))
#else
#pragma weak profbuf_tree_add
#define add_to_tree(stack, spent) (profbuf_tree_add ? profbuf_tree_add(stack, spent) : (void)0)
#endif

/* Bounds the search for a context's stack, and so the time of an outermost call. */
#define MAX_PROBES 16

/* Only an interrupt on this CPU can see a stack change, so a compiler barrier is enough. */
#define compiler_barrier() __atomic_signal_fence(__ATOMIC_SEQ_CST)

/* Returns a number below @range, which is at most 65,536. */
PROFBUF_INLINE uint32_t hash(uintptr_t word, uint32_t range)
{
	return ((uint32_t)word * PROFBUF_HASH_FACTOR >> 16) * range >> 16;
}

/* Probes for the stack that @context owns, or with @claim, takes the first one that is free. */
static PROFBUF_HOOK __attribute__((__noinline__)) struct profbuf_stack *
search(const struct profbuf_stacks *stacks, uintptr_t context, bool claim)
{
	uint32_t index = hash(context, stacks->count);

	for (uint32_t probes = 0; context && probes < stacks->count && probes < MAX_PROBES;
	     probes++) {
		struct profbuf_stack *stack = profbuf_stack_at(stacks, index);
		uintptr_t owner = PROFBUF_ONCE(stack->owner);

		if (claim ? !owner && profbuf_port_claim(&stack->owner, context) : owner == context)
			return stack;
		if (++index == stacks->count)
			index = 0;
	}
	return NULL;
}

PROFBUF_INLINE struct profbuf_stack *own_stack(const struct profbuf_stacks *stacks,
					       uintptr_t context)
{
	struct profbuf_stack *first = profbuf_stack_at(stacks, hash(context, stacks->count));

	if (PROFBUF_SHORTCUT(context && PROFBUF_ONCE(first->owner) == context))
		return first;
	return search(stacks, context, false);
}

PROFBUF_HOOK struct profbuf_stack *profbuf_stack_of(const struct profbuf_stacks *stacks,
						    uintptr_t context)
{
	return search(stacks, context, false);
}

#ifdef PROFBUF_BARE_H

/* The time on the context's own clock. A task can be switched out between any two reads here. */
static PROFBUF_HOOK __attribute__((__noinline__)) uint64_t own_time(struct profbuf_stack *stack)
{
	uint64_t now;
	int64_t away;

	do {
		away = PROFBUF_ONCE(stack->away);
		now = profbuf_timing_now();
	} while (away != PROFBUF_ONCE(stack->away));
	return away < 0 ? (uint64_t)~away : now - away;
}

#define reset_own_time(stack) (PROFBUF_ONCE((stack)->away) = 0)

PROFBUF_HOOK void profbuf_stack_pause(struct profbuf_stack *stack)
{
	if (stack)
		stack->away = ~own_time(stack);
}

PROFBUF_HOOK void profbuf_stack_resume(struct profbuf_stack *stack)
{
	if (stack && stack->away < 0)
		stack->away = profbuf_ticks_since(~stack->away, profbuf_timing_now());
}

#else
#define own_time(stack) ((void)(stack), profbuf_timing_now())
#define reset_own_time(stack) ((void)(stack))
#endif

#ifndef __KERNEL__
#define profbuf_frame_start(stack, frame) ((frame)->start = own_time(stack))
#define profbuf_frame_stop(stack, frame) profbuf_ticks_since((frame)->start, own_time(stack))
#endif

PROFBUF_INLINE void begin_change(struct profbuf_stack *stack, const struct profbuf_event *event)
{
	stack->busy = event->sp;
	compiler_barrier();
}

/*
 * Whether @event has interrupted a hook of the same context. Only such a hook can own an empty
 * stack. A signal handler may leave by longjmp(), and then the stack pointer shows that the hook
 * is over. An interrupt handler does not, and may run on a stack that lies higher.
 */
PROFBUF_INLINE bool is_busy(const struct profbuf_stack *stack, const struct profbuf_event *event)
{
#if defined(PROFBUF_PORT_THREADS) && !defined(PROFBUF_BARE_H)
	return stack->busy ? event->sp < stack->busy : !stack->depth;
#else
	(void)event;
	return stack->busy || !stack->depth;
#endif
}

PROFBUF_INLINE void end_change(struct profbuf_stack *stack)
{
	compiler_barrier();
	stack->busy = 0;
	if (!stack->depth) {
		__atomic_thread_fence(__ATOMIC_RELEASE); /* for the next owner's claim */
		PROFBUF_ONCE(stack->owner) = 0;
	}
}

/*
 * Drops the frames from @depth on. Their exits were missed, so their caller gets their self time.
 */
static PROFBUF_HOOK __attribute__((__noinline__)) void
unwind(struct profbuf_stacks *stacks, struct profbuf_stack *stack, uint32_t depth)
{
	profbuf_port_add(&stacks->unended, stack->depth - depth);
	for (uint32_t i = depth; depth && i < stack->depth; i++)
		stack->frames[depth - 1].children += stack->frames[i].children;
	stack->depth = depth;
	stack->skipped = 0;
}

/* How many of the frames can still be in progress at an entry. */
PROFBUF_INLINE uint32_t depth_at(const struct profbuf_stack *stack,
				 const struct profbuf_event *event)
{
	uint32_t depth = stack->depth;

	if (PROFBUF_SHORTCUT(depth && stack->frames[depth - 1].entry.sp > event->sp))
		return depth;
	for (uint32_t i = depth; i--;) {
		const struct profbuf_event *entry = &stack->frames[i].entry;

		if (entry->sp > event->sp)
			break;
		if (entry->site != event->site || entry->pc == event->pc)
			depth = i;
	}
	return depth;
}

PROFBUF_INLINE bool is_inlined(const struct profbuf_frame *parent,
			       const struct profbuf_event *event)
{
	return parent->entry.site == event->site && parent->entry.pc != event->pc &&
	       (parent->entry.function != event->function || parent->entry.sp == event->sp);
}

/* Fills in the next frame, but for its start. */
PROFBUF_INLINE struct profbuf_frame *
push(struct profbuf_stack *stack, const struct profbuf_event *event, uintptr_t from, bool inlined)
{
	struct profbuf_frame *frame = &stack->frames[stack->depth];
	uint32_t seen = stack->depth ? frame[-1].seen : 0,
		 bit = 1U << hash(event->function, 8 * sizeof(frame->seen));
	bool recursive = false;

	for (uint32_t i = stack->depth; seen & bit && !recursive && i--;)
		recursive = stack->frames[i].entry.function == event->function;
	/* One at a time, since there may be no memcpy(). */
	frame->entry.function = event->function;
	frame->entry.site = event->site;
	frame->entry.sp = event->sp;
	frame->entry.pc = event->pc;
	frame->inlined = inlined;
	frame->from = from;
	frame->seen = seen | bit;
	frame->recursive = recursive;
	frame->children = 0;
	stack->depth++;
	return frame;
}

/* The context's stack, marked busy, and without the calls that must have ended; or NULL. */
PROFBUF_INLINE struct profbuf_stack *open_stack(struct profbuf_stacks *stacks, uintptr_t context,
						const struct profbuf_event *event)
{
	struct profbuf_stack *stack = own_stack(stacks, context);
	uint32_t depth;

	if (stack && is_busy(stack, event))
		return NULL;
	if (!stack) {
		stack = search(stacks, context, true);
		if (!stack)
			return NULL;
		reset_own_time(stack);
	}
	begin_change(stack, event);
	depth = depth_at(stack, event);
	if (depth != stack->depth)
		unwind(stacks, stack, depth);
	return stack;
}

PROFBUF_HOOK void profbuf_stacks_enter(struct profbuf_stacks *stacks, uintptr_t context,
				       const struct profbuf_event *event)
{
	struct profbuf_stack *stack = open_stack(stacks, context, event);
	uintptr_t from = event->site ? event->site : 1;
	bool inlined = false;

	/*
	 * Return addresses know nothing of inlined functions, so calls to and from one get its
	 * parent.
	 */
	if (stack && stack->depth && !stack->skipped) {
		const struct profbuf_frame *parent = &stack->frames[stack->depth - 1];

		inlined = is_inlined(parent, event);
		if (inlined || parent->inlined)
			from = parent->entry.function + 2; /* inside it, as a return address is */
	}
	profbuf_timing_add(from, event->function, NULL);
	if (stack && stack->depth < stacks->depth) {
		struct profbuf_frame *frame = push(stack, event, from, inlined);

		add_to_tree(stack, NULL);
		profbuf_frame_start(stack, frame);
	} else {
		profbuf_port_add(&stacks->untimed, 1);
		if (!stack)
			return;
		stack->skipped++;
	}
	end_change(stack);
}

PROFBUF_INLINE bool began_with(const struct profbuf_frame *frame, const struct profbuf_event *event)
{
	return frame->entry.function == event->function && frame->entry.site == event->site;
}

/* The frame that an exit ends, or NULL if its entry got none. */
PROFBUF_INLINE struct profbuf_frame *frame_of(struct profbuf_stack *stack,
					      const struct profbuf_event *event)
{
	/* A function that jumps to the hook has already moved up to its caller's stack pointer. */
	uintptr_t sp = event->sp - (event->pc == event->site);
	struct profbuf_frame *frame = &stack->frames[stack->depth - 1], *found = NULL;

	if (PROFBUF_SHORTCUT(!stack->skipped && began_with(frame, event) && stack->depth > 1 &&
			     frame[-1].entry.sp > sp))
		return frame;
	if (stack->skipped &&
	    (sp < frame->entry.sp || (sp == frame->entry.sp && !began_with(frame, event)))) {
		stack->skipped--;
		return NULL;
	}
	stack->skipped = 0;

	/* In a recursion, several may fit. alloca() can put the right one above @sp. */
	for (uint32_t i = stack->depth; i--;) {
		frame = &stack->frames[i];
		if (began_with(frame, event) &&
		    (!found || (frame->entry.sp > found->entry.sp && frame->entry.sp <= sp)))
			found = frame;
		if (frame->entry.sp > sp)
			break;
	}
	return found;
}

PROFBUF_HOOK uint64_t profbuf_stacks_exit(struct profbuf_stacks *stacks, uintptr_t context,
					  const struct profbuf_event *event)
{
	struct profbuf_stack *stack = own_stack(stacks, context);
	struct profbuf_frame *frame;
	uint64_t ticks = 0;

	if (!stack || !stack->depth || is_busy(stack, event))
		return 0;
	begin_change(stack, event);
	frame = frame_of(stack, event);
	if (frame) {
		uint32_t depth = frame - stack->frames;
		struct profbuf_spent spent;

		ticks = profbuf_frame_stop(stack, frame);
		if (depth + 1 != stack->depth)
			unwind(stacks, stack, depth + 1);
		spent.self = profbuf_ticks_since(frame->children, ticks);
		spent.total = frame->recursive ? 0 : ticks;
		if (!profbuf_timing_add(frame->from, event->function, &spent))
			profbuf_port_add(&stacks->untimed, 1);
		add_to_tree(stack, &spent);
		stack->depth = depth;
		if (depth) {
			frame[-1].children += ticks;
			ticks = 0;
		}
	}
	end_change(stack);
	return ticks;
}

PROFBUF_HOOK void profbuf_stack_interrupted(struct profbuf_stack *stack, uint64_t ticks)
{
	if (stack && stack->depth && !stack->busy)
		stack->frames[stack->depth - 1].children += ticks;
}

PROFBUF_HOOK void profbuf_stack_abandon(struct profbuf_stacks *stacks, struct profbuf_stack *stack)
{
	unwind(stacks, stack, 0);
	end_change(stack);
}

#ifndef __KERNEL__

#define CALIBRATION ((void *)PROFBUF_CALIBRATION)

/* The empty statement keeps the last call from becoming a jump, as its site is made up. */
static PROFBUF_HOOK __attribute__((__noinline__)) void call_hooks(void)
{
	__cyg_profile_func_enter(CALIBRATION, CALIBRATION);
	__cyg_profile_func_exit(CALIBRATION, CALIBRATION);
	__asm__ __volatile__("");
}

PROFBUF_HOOK uint32_t profbuf_stacks_cost(struct profbuf_stacks *stacks)
{
	uint32_t cost;

	/* Most calls are made with another in progress, and so find their stack at once. */
	__cyg_profile_func_enter(CALIBRATION, CALIBRATION);
	cost = profbuf_cost_of(call_hooks, profbuf_timing_now);
	__cyg_profile_func_exit(CALIBRATION, CALIBRATION);
	profbuf_port_take(&stacks->untimed); /* with a depth of 1, these calls were untimed */
	return cost;
}

#endif
