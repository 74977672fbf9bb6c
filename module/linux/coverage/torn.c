// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the functions whose counters may be torn. gcov derives most counts from the compiler's own
 * counters by subtraction, which is false while a task is part of the way through the function. So
 * they are copied with the machine stopped, and the stacks of all tasks show which are affected.
 */
#include <linux/stop_machine.h>

#include "coverage/coverage.h"

#define MAX_LOCATIONS 1024

#define OPCODE_JUMP 0xe9
#define OPCODE_ESCAPE 0x0f
#define OPCODE_BRANCH 0x80 /* after the escape, with the condition in the low four bits */

/* What is found while the machine is stopped. */
struct stop {
	/* The task that stopped it. */
	const struct task_struct *waiter;
	/* A task can be where it tears a function, so the stacks have to be unwound. */
	bool unwind;
	/*
	 * Where tasks are, as far as that can tear a function. If @incomplete, there may be more.
	 */
	bool incomplete;
	size_t nr_locations;
	struct profbuf_location locations[MAX_LOCATIONS];
};

struct function {
	unsigned long start, end;
	bool cold; /* it is the rarely used part of another, which GCC has moved away */
};

static void note_frame(void *context, unsigned long address, bool in_call)
{
	const struct profbuf_coverage *coverage;
	struct profbuf_location where;
	struct stop *stop = context;

	if (!profbuf_locate(&where, address) || !where.load->image)
		return;
	coverage = profbuf_coverage_of(where.load->image);
	/* GCC's flow graph has an edge for a call that has not returned, and Clang's has none. */
	if (!coverage->needs_stop || (in_call && !coverage->by_clang))
		return;
	for (size_t i = 0; i < stop->nr_locations; i++) {
		if (!memcmp(&stop->locations[i], &where, sizeof(where)))
			return;
	}
	if (stop->nr_locations < MAX_LOCATIONS)
		stop->locations[stop->nr_locations++] = where;
	else
		stop->incomplete = true;
}

static int copy_and_unwind(void *context)
{
	struct profbuf_image *image;
	struct stop *stop = context;

	profbuf_unpause(); /* so that a reset gives those hooks and the counters the same zero */
	for_each_image(image) {
		if (profbuf_coverage_of(image)->needs_stop)
			profbuf_map_copy(profbuf_coverage_of(image)->map);
	}
	if (stop->unwind && !profbuf_unwind_all_tasks(stop->waiter, note_frame, stop))
		stop->incomplete = true;
	return 0;
}

static bool find_function(struct function *function, const struct profbuf_load *load,
			  unsigned long address)
{
	struct profbuf_range text, symbol;
	struct profbuf_location where;
	const char *name;

	if (!profbuf_locate(&where, address) || where.load != load)
		return false;
	text = load->text[where.section];
	name = profbuf_nearest_symbol(address, &symbol);
	/* In a stripped module, the nearest symbol can be in another section. */
	if (!name || symbol.base < text.base || !profbuf_in_range(address, symbol))
		return false;
	function->start = symbol.base;
	function->end = min(symbol.base + symbol.size, text.base + text.size);
	function->cold = strstr(name, ".cold");
	return true;
}

static long operand_at(unsigned long address)
{
	s32 operand;

	memcpy(&operand, (const void *)address, sizeof(operand));
	return operand;
}

/* Nothing is decoded: any four bytes are taken for an address, which can only find too many. */
static void scan_operands(struct profbuf_coverage *coverage, const struct function *function)
{
	for (unsigned long at = function->start; at + sizeof(s32) <= function->end; at++) {
		long operand = operand_at(at);

		profbuf_holds_set_torn(coverage, operand);
		/* Up to four bytes of a constant may follow, but a counter has eight. */
		if (IS_ENABLED(CONFIG_64BIT))
			profbuf_holds_set_torn(coverage,
					       ALIGN(at + sizeof(s32) + operand, sizeof(u64)));
	}
}

/* Where the operand at @at leads, if it may be that of a jump. Otherwise 0. */
static unsigned long jump_target(unsigned long at)
{
	const u8 *code = (const u8 *)at;

	if (code[-1] == OPCODE_JUMP ||
	    (code[-2] == OPCODE_ESCAPE && (code[-1] & 0xf0) == OPCODE_BRANCH))
		return at + sizeof(s32) + operand_at(at);
	return 0;
}

/*
 * Marks as torn each counter that the x86 code around @where, hot or cold, may refer to. That takes
 * in the functions that were inlined there. Returns false if those counters cannot be known.
 */
static bool tear_function_at(struct profbuf_coverage *coverage,
			     const struct profbuf_location *where)
{
	const struct profbuf_load *load = where->load;
	struct function function, other;

	/* Code reaches per-CPU counters through a pointer, so it does not show which. */
	if (!IS_ENABLED(CONFIG_X86) || coverage->tears_per_cpu ||
	    !find_function(&function, load, load->text[where->section].base + where->offset))
		return false;
	scan_operands(coverage, &function);
	for (unsigned long at = function.start + 2; at + sizeof(s32) <= function.end; at++) {
		unsigned long target = jump_target(at);
		struct profbuf_location there;

		if ((target >= function.start && target < function.end) ||
		    !profbuf_locate(&there, target) || there.load != load)
			continue;
		if (!find_function(&other, load, target))
			return false;
		/* A jump to the start of any other function is a tail call, which ends this one. */
		if (other.cold || target != other.start)
			scan_operands(coverage, &other);
	}
	return true;
}

static bool tasks_can_tear(const struct profbuf_coverage *coverage)
{
	return coverage->by_clang || preempts_anywhere();
}

static void set_consistency(const struct stop *stop)
{
	struct profbuf_coverage *coverage;
	struct profbuf_image *image;

	for_each_image(image) {
		coverage = profbuf_coverage_of(image);
		if (coverage->needs_stop && !(stop->incomplete && tasks_can_tear(coverage)))
			profbuf_holds_set_consistent(coverage, true);
	}
	for (size_t i = 0; i < stop->nr_locations; i++) {
		coverage = profbuf_coverage_of(stop->locations[i].load->image);
		if (!tear_function_at(coverage, &stop->locations[i]))
			profbuf_holds_set_consistent(coverage, false);
		cond_resched();
	}
}

/*
 * Comes between the copy and the commit. It stops the machine only if counters that can tear have
 * changed, or to reset a training build. If it fails, none is known to be consistent.
 */
void profbuf_find_torn_counters(void)
{
	bool needed = false, unwind = false;
	struct profbuf_image *image;
	struct stop *stop;

	lockdep_assert_held(&profbuf.lock);
	for_each_image(image) {
		struct profbuf_coverage *coverage = profbuf_coverage_of(image);

		coverage->needs_stop = profbuf_holds_changed(coverage) ||
				       (profbuf.paused && coverage->map && coverage->training);
		needed |= coverage->needs_stop;
		unwind |= coverage->needs_stop && tasks_can_tear(coverage);
	}
	stop = needed ? kvzalloc(sizeof(*stop), GFP_KERNEL) : NULL;
	if (!stop)
		return;
	stop->waiter = current;
	stop->unwind = unwind;
	if (!stop_machine(copy_and_unwind, stop, NULL))
		set_consistency(stop);
	kvfree(stop);
}
