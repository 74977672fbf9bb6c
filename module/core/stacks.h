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

/* The test for a common case, which the code after it handles too. Firmware saves the flash. */
#ifdef __OPTIMIZE_SIZE__
#define PROFBUF_SHORTCUT(condition) (0 && (condition))
#else
#define PROFBUF_SHORTCUT(condition) __builtin_expect(condition, 1)
#endif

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

#ifdef __CHECKER__
void *__builtin_dwarf_cfa(void); /* which sparse does not know */
#endif

#define PROFBUF_EVENT(function, site)                                      \
	((struct profbuf_event){ (uintptr_t)(function), (uintptr_t)(site), \
				 (uintptr_t)__builtin_dwarf_cfa(),         \
				 (uintptr_t)__builtin_return_address(0) })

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
	uint16_t seen;
	bool inlined;
	bool recursive;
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
	_Alignas(8) uint64_t untimed;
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

/* Frees the stack of a context that will never run again. */
void profbuf_stack_abandon(struct profbuf_stacks *stacks, struct profbuf_stack *stack);

/* Ticks that the hooks of PROFBUF_COST_CALLS calls take. It counts a PROFBUF_TRIAL arc. */
uint32_t profbuf_stacks_cost(struct profbuf_stacks *stacks);

/* The ticks of one call. */
struct profbuf_spent {
	uint64_t self;
	uint64_t total;
};

/* The pool's owner supplies these two. */
uint64_t profbuf_timing_now(void);

/* Adds @spent to an arc, or if that is NULL, counts a call. Returns false if there is no room. */
bool profbuf_timing_add(uintptr_t from, uintptr_t to, const struct profbuf_spent *spent);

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
