// SPDX-License-Identifier: GPL-2.0
/*
 * Unwinds one stack: on x86 with the kernel's unwinder, on arm64 by its frame records, and
 * elsewhere with stack_trace_save().
 */
#include <linux/kprobes.h>
#include <linux/stacktrace.h>
#ifdef CONFIG_X86
#include <asm/unwind.h>
#endif

#include "compat/frames.h"

struct walk {
	unsigned long *next, *limit;
	/* Until this return address has been seen, the frames are the hook's own. */
	unsigned long caller;
	struct profbuf_range outermost;
};

/* Returns false if the walk ends here. */
static __always_inline bool add(struct walk *walk, unsigned long address)
{
	if (unlikely(walk->next == walk->limit || address <= PROFBUF_NO_CODE))
		return false;
	*walk->next++ = address;
	return !profbuf_in_range(address, walk->outermost);
}

static __always_inline bool add_return(struct walk *walk, unsigned long address)
{
	if (unlikely(walk->caller) && address != walk->caller)
		return true;
	walk->caller = 0;
	return address && add(walk, address - 1);
}

/* @end is only a word that may be a return address. It may as well point to a device's register. */
static __maybe_unused bool read_code_before(void *code, unsigned long end, size_t size)
{
	return profbuf_is_known_text(end - size) &&
	       !copy_from_kernel_nofault(code, (void *)end - size, size);
}

/* Like each unwind() below, this returns whether it came to the end of the stack. */
static __maybe_unused bool unwind_generic(struct walk *walk, const struct profbuf_unwind *what)
{
	unsigned long *saved = walk->next, *end = saved, *at = saved;
	unsigned long first = what->regs ? instruction_pointer(what->regs) : what->caller;

	/* x86's last resort of an unwinder also reports return addresses that are stale. */
#if defined(CONFIG_STACKTRACE) && !defined(CONFIG_UNWINDER_GUESS)
	if (what->task == current)
		end += stack_trace_save(saved, walk->limit - saved, 0);
#endif
	while (at < end && *at != first)
		at++;
	if (!(what->regs ? add(walk, first) : add_return(walk, first)) || at == end)
		return false;
	while (++at < end) {
		if (!add_return(walk, *at))
			return false;
	}
	return end < walk->limit;
}

#if defined(CONFIG_UNWINDER_ORC) || defined(CONFIG_UNWINDER_FRAME_POINTER)

/* A prologue, or a routine in assembly code such as memcpy(), is taken to be no longer. */
#define FRAMELESS_BYTES 512

/*
 * Frame pointers skip the caller of a function that has made no frame. Its return address is then
 * on top of the stack, or just under the saved frame pointer, and follows a call of this code.
 */
static bool add_frameless_caller(struct walk *walk, struct pt_regs *regs)
{
	unsigned long top[2], address;
	struct {
		u8 opcode;
		s32 distance;
	} __packed call;

	if (copy_from_kernel_nofault(top, (void *)kernel_stack_pointer(regs), sizeof(top)))
		return true;
	address = top[top[0] == regs->bp];
	if (!read_code_before(&call, address, sizeof(call)) || call.opcode != CALL_OPCODE ||
	    regs->ip - (address + call.distance) >= FRAMELESS_BYTES)
		return true;
	return add_return(walk, address);
}

static __always_inline bool add_interrupted(struct walk *walk, struct pt_regs *regs)
{
	return add(walk, regs->ip) &&
	       (IS_ENABLED(CONFIG_UNWINDER_ORC) || add_frameless_caller(walk, regs));
}

/* The registers from user space lie at the end of a stack, so ORC need not look that up. */
static __always_inline bool is_last_frame(struct unwind_state *state, struct pt_regs *user_regs)
{
#ifdef CONFIG_UNWINDER_ORC
	return state->sp == (unsigned long)user_regs;
#else
	return false;
#endif
}

static __always_inline bool unwind(struct walk *walk, const struct profbuf_unwind *what)
{
	struct pt_regs *user_regs = task_pt_regs(what->task);
	struct pt_regs *regs = what->regs;
	struct unwind_state state;

	if (what->regs && !add_interrupted(walk, what->regs))
		return false;
	unwind_start(&state, what->task, what->regs, NULL);
	for (;;) {
		if (IS_ENABLED(CONFIG_UNWINDER_ORC) && regs)
			profbuf_orc_skip_jump(&state, regs);
		if (unwind_done(&state))
			return !unwind_error(&state);
		if (state.regs && user_mode(state.regs))
			return true;
		if (!(state.regs ? add_interrupted(walk, state.regs) : add_return(walk, state.ip)))
			return false;
		if (is_last_frame(&state, user_regs))
			return true;
		regs = state.regs;
		if (IS_ENABLED(CONFIG_UNWINDER_ORC))
			profbuf_orc_next(&state);
		else
			unwind_next_frame(&state);
	}
}

#elif defined(CONFIG_ARM64)

#define MOV_X9_LR 0xaa1e03e9 /* which ftrace puts before its call */

struct record {
	unsigned long next;
	unsigned long address;
};

/* The true address for the return into @frame, which a probe may have replaced. */
static unsigned long return_address_of(struct task_struct *task, unsigned long frame,
				       unsigned long address)
{
#ifdef HAVE_TASK_KRETPROBES
	struct kretprobe_instance *probe;

	/* Of several on one call, the last in the list came first, and so saw the true one. */
	llist_for_each_entry(probe, task->kretprobe_instances.first, llist) {
		if ((unsigned long)probe->fp == frame)
			address = (unsigned long)probe->ret_addr;
	}
#endif
	return without_signature(address);
}

static bool is_on_task_stack(struct task_struct *task, unsigned long address, size_t size)
{
	return address - (unsigned long)task_stack_page(task) <= THREAD_SIZE - size;
}

/* A softirq's frames can be on the stack for interrupts, and are then above the hook's own. */
static bool read_record(struct record *record, struct task_struct *task, unsigned long frame)
{
	if (!IS_ALIGNED(frame, sizeof(long)))
		return false;
	if (!is_on_task_stack(task, frame, sizeof(*record)))
		return task == current && frame - current_stack_pointer < IRQ_STACK_SIZE &&
		       !copy_from_kernel_nofault(record, (void *)frame, sizeof(*record));
	record->next = stack_word((void *)frame);
	record->address = stack_word((void *)frame + sizeof(long));
	return true;
}

/* Returns the instruction before the call, or 0 if @address follows no call. */
static u32 before_call(unsigned long address)
{
	__le32 insns[2];

	if (!IS_ALIGNED(address, sizeof(*insns)) ||
	    !read_code_before(insns, address, sizeof(insns)))
		return 0;
	if (!aarch64_insn_is_bl(le32_to_cpu(insns[1])) &&
	    !aarch64_insn_is_blr(le32_to_cpu(insns[1])))
		return 0;
	return le32_to_cpu(insns[0]);
}

/* Until a function has made its record, its caller is in x30; and in ftrace's entry, also in x9. */
static bool add_interrupted(struct walk *walk, struct task_struct *task, const struct pt_regs *regs)
{
	unsigned long frame = regs->regs[29], recorded = 0;
	unsigned long link = return_address_of(task, frame, regs->regs[30]);
	struct record record;
	u32 insn;

	if (!add(walk, regs->pc))
		return false;
	if (read_record(&record, task, frame))
		recorded = return_address_of(task, record.next, record.address);
	insn = link == recorded ? 0 : before_call(link);
	if (insn && !add(walk, profbuf_guessed_frame(link)))
		return false;
	link = return_address_of(task, frame, regs->regs[9]);
	return insn != MOV_X9_LR || link == recorded || add_return(walk, link);
}

static __always_inline bool unwind(struct walk *walk, const struct profbuf_unwind *what)
{
	struct task_struct *task = what->task;
	unsigned long frame, last = (unsigned long)&task_pt_regs(task)->stackframe;
	const struct pt_regs *regs = what->regs;
	struct record record;

	/* Only the kernel can find the addresses that the graph tracer has taken. */
	if (task == current && has_graph_tracer(task))
		return unwind_generic(walk, what);

	frame = task == current ? (unsigned long)__builtin_frame_address(0) : thread_saved_fp(task);
	for (;;) {
		if (regs) {
			if (!add_interrupted(walk, task, regs))
				return false;
			frame = regs->regs[29];
		}
		if (!frame || frame == last)
			return true;
		if (!read_record(&record, task, frame))
			return false;

		regs = (void *)frame - offsetof(struct pt_regs, stackframe);
		if (is_on_task_stack(task, (unsigned long)regs, sizeof(*regs)) &&
		    is_exception(regs, record.next, record.address))
			continue;
		regs = NULL;
		frame = record.next;
		if (!add_return(walk, return_address_of(task, frame, record.address)))
			return false;
	}
}

#else

#define unwind unwind_generic

#endif

bool profbuf_unwind(struct profbuf_frames *frames, const struct profbuf_unwind *what)
{
	unsigned long *first = frames->addresses;
	struct walk walk = { first, first + PROFBUF_MAX_FRAMES - 1, what->caller };
	bool whole;

	if (IS_ENABLED(CONFIG_UNWINDER_ORC) && profbuf_orc_unwind(frames, what))
		return true;
	if (what->outermost)
		walk.outermost = *what->outermost;
	whole = unwind(&walk, what) && walk.next > first;

	/* If that function was missed, there is no telling which frames lie beyond it. */
	if (what->outermost && walk.next > first) {
		whole = profbuf_in_range(walk.next[-1], walk.outermost);
		if (!whole)
			walk.next = first + 1;
	}
	if (!whole)
		*walk.next++ = PROFBUF_NO_CODE;
	frames->depth = walk.next - first;
	return whole;
}
