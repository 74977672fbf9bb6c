/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * What Linux and firmware share for timers: arithmetic on times, and the stacks of calls in
 * progress for -finstrument-functions.
 *
 * A context is a task, or an interrupt that can nest in others. It takes a stack
 * from the pool at its outermost call and gives it back at that call's exit. In
 * between nothing else uses the stack, on whichever CPU the context runs.
 */
#ifndef PROFBUF_TIMING_H
#define PROFBUF_TIMING_H

#include "records.h"
#include "table.h"

/* Two CPUs' clocks may disagree by a little. */
PROFBUF_INLINE uint64_t profbuf_ticks_since(uint64_t start, uint64_t now)
{
	return (int64_t)(now - start) > 0 ? now - start : 0;
}

/* Safe against interrupts and other CPUs. A reader may see part of one call. */
PROFBUF_INLINE void profbuf_times_add(struct profbuf_times *times, uint64_t ticks)
{
	unsigned int top_bit = 31 - __builtin_clz(ticks >> 32 ? ~0U : (uint32_t)ticks | 1);

	profbuf_port_add(&times->total, ticks);
	profbuf_port_raise(&times->least_inverted, ~ticks);
	profbuf_port_raise(&times->greatest, ticks);
	profbuf_port_add(&times->buckets[top_bit / 2], 1);
}

/* Ticks for PROFBUF_COST_CALLS calls of @work, from the round that was least disturbed. */
uint32_t profbuf_cost_of(void (*work)(void), uint64_t (*now)(void));

/* The test for a common case, which the code after it handles too. Firmware saves the flash. */
#ifdef __OPTIMIZE_SIZE__
#define PROFBUF_SHORTCUT(condition) (0 && (condition))
#else
#define PROFBUF_SHORTCUT(condition) __builtin_expect(condition, 1)
#endif

/* What a hook knows about the entry or exit of @function. */
struct profbuf_event {
	uintptr_t function;
	/* Its return address; if it was inlined, that of the function around it. */
	uintptr_t site;
	/* The stack pointer where it called the hook, and the hook's own return address. */
	uintptr_t sp;
	uintptr_t pc;
};

#ifdef __CHECKER__
void *__builtin_dwarf_cfa(void); /* which sparse does not know */
#endif

#define PROFBUF_EVENT(function, site)                                      \
	((struct profbuf_event){ (uintptr_t)(function), (uintptr_t)(site), \
				 (uintptr_t)__builtin_dwarf_cfa(),         \
				 (uintptr_t)__builtin_return_address(0) })

/* A call in progress. */
struct profbuf_frame {
	/* When it began, and the ticks spent in timed calls and interrupts since. */
	uint64_t start;
	uint64_t children;
#ifdef __KERNEL__
	/* The stack's @waited when it began, and how much of that its timed calls have added. */
	uint64_t waited_before;
	uint64_t children_waited;
#endif
	struct profbuf_event entry;
	/* An address in its caller. */
	uintptr_t from;
	/* A Bloom filter of the functions in this frame and those before it. */
	uint16_t seen;
	/* It runs inside the function of the frame before. */
	bool inlined;
	/* An earlier frame has the same function, and this time is part of that one's total. */
	bool recursive;
};

/* One context's calls, the outermost first. */
struct profbuf_stack {
	/* The context, or 0 while the stack is free. */
	uintptr_t owner;
	/* The stack pointer of the hook that is changing it, or 0. */
	uintptr_t busy;
	/* The frames in use, and the calls in progress that found none. */
	uint32_t depth;
	uint32_t skipped;
#ifdef PROFBUF_BARE_H
	/*
	 * The ticks for which its task has been switched out. The frames' times are on the task's
	 * own clock, which is behind by that much. While the task is out, this holds the time at
	 * which its clock stopped, inverted, and so is negative.
	 */
	int64_t away;
#endif
#ifdef __KERNEL__
	/* The ticks that its hooks have taken, which the frames' times leave out. */
	uint64_t overhead;
	/* The ticks for which its owners have been switched out, and when the last time began. */
	uint64_t waited;
	uint64_t switched_out;
#else
	/* call_tree.c's: the node that stands for the first @placed frames. */
	struct profbuf_tree_node *node;
	uint32_t placed;
#endif
	struct profbuf_frame frames[];
};

/* The pool: @count stacks of @depth frames, in zeroed @memory. */
struct profbuf_stacks {
	void *memory;
	uint32_t count;
	uint32_t depth;
	/* Calls that were counted, but found no stack, frame or slot for their time. */
	_Alignas(8) uint64_t untimed;
	/* Calls whose exit never came. */
	uint64_t unended;
};

#define PROFBUF_STACK_SIZE(depth) \
	(sizeof(struct profbuf_stack) + (depth) * sizeof(struct profbuf_frame))

PROFBUF_INLINE struct profbuf_stack *profbuf_stack_at(const struct profbuf_stacks *stacks,
						      uint32_t index)
{
	return (void *)((char *)stacks->memory + index * PROFBUF_STACK_SIZE(stacks->depth));
}

/* NULL if @context has no call in progress. Context 0 never gets a stack. */
struct profbuf_stack *profbuf_stack_of(const struct profbuf_stacks *stacks, uintptr_t context);

void profbuf_stacks_enter(struct profbuf_stacks *stacks, uintptr_t context,
			  const struct profbuf_event *event);

/* Returns the call's ticks if it was the context's outermost, and otherwise 0. */
uint64_t profbuf_stacks_exit(struct profbuf_stacks *stacks, uintptr_t context,
			     const struct profbuf_event *event);

/* Takes an interrupt's ticks out of the self time of the call that it interrupted. */
void profbuf_stack_interrupted(struct profbuf_stack *stack, uint64_t ticks);

/* On bare metal: stop and restart a task's clock at a switch. @stack may be NULL. */
void profbuf_stack_pause(struct profbuf_stack *stack);
void profbuf_stack_resume(struct profbuf_stack *stack);

/* task_table.c: ends a deleted task's calls as if they had returned, or returns false if it cannot. */
bool profbuf_task_end_calls(struct profbuf_stacks *stacks, struct profbuf_stack *stack);

/* Frees the stack of a context that will never run again. */
void profbuf_stack_abandon(struct profbuf_stacks *stacks, struct profbuf_stack *stack);

/* Ticks that the hooks of PROFBUF_COST_CALLS calls take. It counts a PROFBUF_CALIBRATION arc. */
uint32_t profbuf_stacks_cost(struct profbuf_stacks *stacks);

/* The ticks of one call. */
struct profbuf_spent {
	uint64_t self;
	uint64_t total;
};

/* call_tree.c: counts the call in the innermost frame of @stack, or with @spent, adds its time. */
void profbuf_tree_add(struct profbuf_stack *stack, const struct profbuf_spent *spent);

/* The pool's owner supplies these. Any other program than Linux has timing_state.h instead. */
#ifdef __KERNEL__
void profbuf_frame_start(struct profbuf_stack *stack, struct profbuf_frame *frame);

/* Returns the call's ticks. */
uint64_t profbuf_frame_stop(struct profbuf_stack *stack, struct profbuf_frame *frame);

/* Adds @spent to an arc, or if that is NULL, counts a call. Returns false if there is no room. */
bool profbuf_timing_add(uintptr_t from, uintptr_t to, const struct profbuf_spent *spent);
#endif

PROFBUF_INLINE struct profbuf_timed_arc *profbuf_timed_find(struct profbuf_table *table,
							    uintptr_t from, uintptr_t to)
{
	struct profbuf_slot *first =
		&table->slots[profbuf_table_hash(table, from, to) & -PROFBUF_TIMED_WIDTH];

	if (PROFBUF_SHORTCUT(first->from == from && first->to == to))
		return (void *)first;
	return (void *)profbuf_table_find(table, from, to, PROFBUF_TIMED_WIDTH);
}

/* profbuf_timing_add(), once this CPU's or this thread's table is known. */
PROFBUF_INLINE bool profbuf_timed_add(struct profbuf_table *table, uintptr_t from, uintptr_t to,
				      const struct profbuf_spent *spent)
{
	struct profbuf_timed_arc *arc = profbuf_timed_find(table, from, to);

	if (!arc) {
		profbuf_port_add(&table->dropped, !spent);
	} else if (!spent) {
		profbuf_port_add_own(&arc->slot.count, 1);
	} else {
		profbuf_port_add_own(&arc->self, spent->self);
		profbuf_port_add_own(&arc->total, spent->total);
	}
	return arc;
}

void __cyg_profile_func_enter(void *function, void *site);
void __cyg_profile_func_exit(void *function, void *site);

#endif
