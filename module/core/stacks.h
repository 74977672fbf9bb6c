/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The calls in progress, for -finstrument-functions.
 *
 * A context is a task, or an interrupt that can nest in others. It takes a stack
 * from the pool at its outermost call and gives it back at that call's exit. In
 * between nothing else uses the stack, on whichever CPU the context runs.
 */
#ifndef PROFBUF_STACKS_H
#define PROFBUF_STACKS_H

#include "table.h"

/**
 * struct profbuf_event - what a hook knows
 * @function: that was entered or is being left
 * @site: its return address; if it was inlined, that of the function around it
 * @sp: the stack pointer where it called the hook
 * @pc: the hook's own return address
 */
struct profbuf_event {
	uintptr_t function;
	uintptr_t site;
	uintptr_t sp;
	uintptr_t pc;
};

#define PROFBUF_EVENT(function, site)                                                       \
	{                                                                                   \
		(uintptr_t)(function), (uintptr_t)(site), (uintptr_t)__builtin_dwarf_cfa(), \
			(uintptr_t)__builtin_return_address(0)                              \
	}

/**
 * struct profbuf_frame - a call in progress
 * @start: on the clock
 * @children: ticks spent in timed calls and interrupts since
 * @entry: how it began
 * @from: an address in its caller
 * @seen: a bit for the hash of each function from here down
 * @inlined: it runs inside the function of the frame before
 * @recursive: the same function is further down, and this time is part of that total
 */
struct profbuf_frame {
	uint64_t start;
	uint64_t children;
	struct profbuf_event entry;
	uintptr_t from;
	uint32_t seen : 30;
	uint32_t inlined : 1;
	uint32_t recursive : 1;
};

/**
 * struct profbuf_stack - one context's calls
 * @owner: the context, or 0 while the stack is free
 * @busy: the stack pointer of the hook that is changing it, or 0
 * @depth: frames in use
 * @skipped: calls in progress that found no frame
 * @frames: the outermost first
 */
struct profbuf_stack {
	uintptr_t owner;
	uintptr_t busy;
	uint32_t depth;
	uint32_t skipped;
	struct profbuf_frame frames[];
};

/**
 * struct profbuf_stacks - the pool
 * @memory: @count times PROFBUF_STACK_SIZE(@depth) bytes, zeroed
 * @count: stacks
 * @depth: frames in each
 * @untimed: calls that were counted, but found no stack, frame or slot for their time
 * @unended: calls whose exit never came
 */
struct profbuf_stacks {
	void *memory;
	uint32_t count;
	uint32_t depth;
	uint64_t untimed;
	uint64_t unended;
};

#define PROFBUF_STACK_SIZE(depth) \
	(sizeof(struct profbuf_stack) + (depth) * sizeof(struct profbuf_frame))

PROFBUF_INLINE struct profbuf_stack *profbuf_stack_at(const struct profbuf_stacks *stacks,
						      uint32_t index)
{
	return (void *)((char *)stacks->memory + index * PROFBUF_STACK_SIZE(stacks->depth));
}

/* NULL if @context, which is never 0, has no call in progress. */
struct profbuf_stack *profbuf_stack_of(const struct profbuf_stacks *stacks, uintptr_t context);

void profbuf_stacks_enter(struct profbuf_stacks *stacks, uintptr_t context,
			  const struct profbuf_event *event);

/* Returns the call's ticks if it was the context's outermost, and otherwise 0. */
uint64_t profbuf_stacks_exit(struct profbuf_stacks *stacks, uintptr_t context,
			     const struct profbuf_event *event);

/* Takes an interrupt's ticks out of the self time of the call that it interrupted. */
void profbuf_stack_interrupted(struct profbuf_stack *stack, uint64_t ticks);

/* Frees the stack of a context that will never run again. */
void profbuf_stack_abandon(struct profbuf_stacks *stacks, struct profbuf_stack *stack);

/* Ticks that the hooks of PROFBUF_COST_CALLS calls take. It counts an arc into itself. */
uint64_t profbuf_stacks_cost(void);

/* What the pool's owner supplies. The last returns false if the table is full. */
uint64_t profbuf_timing_now(void);
void profbuf_timing_count(uintptr_t from, uintptr_t to);
bool profbuf_timing_add(uintptr_t from, uintptr_t to, uint64_t self, uint64_t total);

/* Those two, once the table is known. */
PROFBUF_INLINE void profbuf_timed_count(struct profbuf_table *table, uintptr_t from, uintptr_t to)
{
	struct profbuf_slot *slot = profbuf_table_find(table, from, to, PROFBUF_TIMED_WIDTH);

	profbuf_port_increment(slot ? &slot->count : &table->dropped);
}

PROFBUF_INLINE bool profbuf_timed_add(struct profbuf_table *table, uintptr_t from, uintptr_t to,
				      uint64_t self, uint64_t total)
{
	struct profbuf_timed_arc *arc =
		(void *)profbuf_table_find(table, from, to, PROFBUF_TIMED_WIDTH);

	if (!arc)
		return false;
	profbuf_port_add(&arc->self, self);
	profbuf_port_add(&arc->total, total);
	return true;
}

void __cyg_profile_func_enter(void *function, void *site);
void __cyg_profile_func_exit(void *function, void *site);

#endif
