/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Unwinds one kernel stack from a hook. stack_trace_save() cannot start at an interrupt's
 * registers, stop early, or say that it failed, and it misses the caller of a leaf function.
 */
#ifndef PROFBUF_FRAMES_H
#define PROFBUF_FRAMES_H

#include <linux/sched/task_stack.h>

#include "compat/compat.h"

#define PROFBUF_MAX_FRAMES 128

/* No code lies below this. As a frame, it stands for the callers that could not be found. */
#define PROFBUF_NO_CODE PAGE_SIZE

/* Innermost first. Each address is inside its function, so a return address is less one. */
struct profbuf_frames {
	unsigned int depth;
	unsigned long addresses[PROFBUF_MAX_FRAMES];
};

/* What to unwind. With neither @regs nor @caller, @task is asleep and cannot be woken meanwhile. */
struct profbuf_unwind {
	struct task_struct *task;
	/* Where an interrupt found the current task. */
	struct pt_regs *regs;
	/* The hook's own return address. The frames inside that one are left out. */
	unsigned long caller;
	/* Unless NULL, the stack ends with its innermost frame in this function. */
	const struct profbuf_range *outermost;
};

/*
 * frames.c. Interrupts are off. Returns false if the stack was too deep or could not be followed
 * to its end, and its outermost frame is then PROFBUF_NO_CODE.
 */
bool profbuf_unwind(struct profbuf_frames *frames, const struct profbuf_unwind *what);

/* Its user supplies this, which is asked only where there is no ORC. */
bool profbuf_is_known_text(unsigned long address);

/*
 * On arm64, the link register holds the caller of a function that has no frame. In one that has, it
 * may instead be left over from a call that the function made itself. So it is marked as a guess,
 * by a bit that other frames have set, and is wrong if it is in the same function as its callee.
 */
static inline unsigned long profbuf_guessed_frame(unsigned long return_address)
{
	return return_address - 2;
}

static inline bool profbuf_frame_is_guess(unsigned long address)
{
	return IS_ENABLED(CONFIG_ARM64) && address % 4 == 2;
}

/* orc.c. The first must succeed before any unwinding. The second is for when a module is loaded. */
#ifdef CONFIG_UNWINDER_ORC
int profbuf_unwind_prepare(void);
void profbuf_unwind_forget(void);
void profbuf_unwind_free(void);
#else
static inline int profbuf_unwind_prepare(void)
{
	return 0;
}

static inline void profbuf_unwind_forget(void)
{
}

static inline void profbuf_unwind_free(void)
{
}
#endif

/* The rest is private to this folder. */

#define CALL_OPCODE 0xe8 /* on x86 */

struct unwind_state;

bool profbuf_orc_unwind(struct profbuf_frames *frames, const struct profbuf_unwind *what);
void profbuf_orc_skip_jump(struct unwind_state *state, const struct pt_regs *regs);
void profbuf_orc_next(struct unwind_state *state);

static inline unsigned long stack_word(const void *at)
{
	return READ_ONCE_NOCHECK(*(const unsigned long *)at);
}

static inline bool has_graph_tracer(const struct task_struct *task)
{
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	return task->ret_stack && task->curr_ret_depth >= 0;
#else
	return false;
#endif
}

/* The graph tracer and return probes take return addresses off the stack. */
static inline bool hides_callers(const struct task_struct *task)
{
	return has_return_probe(task) || has_graph_tracer(task);
}

#ifdef CONFIG_ARM64

/* The high bits of a return address may hold its signature. */
static inline unsigned long without_signature(unsigned long address)
{
	return address | GENMASK(63, VA_BITS_MIN);
}

/*
 * Whether a frame record that holds @next and @address is the one in an exception's @regs. That
 * repeats x29 and pc, or from Linux 6.13 on is empty.
 */
static inline bool is_exception(const struct pt_regs *regs, unsigned long next,
				unsigned long address)
{
	return (!next && !address) ||
	       (next == stack_word(&regs->regs[29]) && address == stack_word(&regs->pc));
}

#endif

#endif
