// SPDX-License-Identifier: GPL-2.0
/*
 * A cache in front of x86-64's ORC unwinder, which searches its tables again for every frame.
 *
 * Modules cannot read those tables. So the rule for a return address is learnt by having the
 * unwinder take one step on a dummy stack, in which each word holds its own position.
 */
#include <asm/unwind.h>

#include "compat/frames.h"

#define RULE_BITS 15

/* How to find a frame's end, which is just above its return address. CPUs share it as one word. */
union rule {
	struct {
		/* The low half of the return address into the frame. All code shares the other. */
		u32 ip;
		/* From the stack pointer or from %rbp. It is 0 if only the kernel can do this step. */
		u16 size : 15;
		u16 from_bp : 1;
		/* How far below the end the caller's %rbp is saved, or 0 if it is not. */
		u16 saved_bp;
	};
	u64 word;
};

static union rule *rules;

/* %rbp starts half a word above the stack pointer, so an address shows which one it came from. */
static u32 dummy[512] __aligned(sizeof(long));

int profbuf_unwind_prepare(void)
{
	if (rules)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(dummy); i++)
		dummy[i] = i * sizeof(*dummy);
	rules = kvcalloc(1 << RULE_BITS, sizeof(*rules), GFP_KERNEL | __GFP_NOWARN);
	return rules ? 0 : -ENOMEM;
}

/* Code that is loaded may have the addresses of other code that has gone. */
void profbuf_unwind_forget(void)
{
	for (size_t i = 0; rules && i < 1 << RULE_BITS; i++)
		WRITE_ONCE(rules[i].word, 0);
}

void profbuf_unwind_free(void)
{
	kvfree(rules);
}

static noinline union rule learn(unsigned long ip)
{
	const unsigned long sp = (unsigned long)dummy, bp = sp + sizeof(*dummy);
	/* After an error, the unwinder does not warn of a step that leads off the dummy. */
	struct unwind_state state = {
		.stack_info = { STACK_TYPE_TASK, (void *)sp, (void *)sp + sizeof(dummy) },
		.task = current,
		.error = true,
		.ip = ip,
		.sp = sp,
		.bp = bp,
	};
	union rule rule = { .ip = ip };

	if (!unwind_next_frame(&state) || state.regs || state.signal)
		return rule;
	if (state.bp != bp) {
		long below = state.sp - sp - (u32)state.bp;

		if (below <= 0 || !IS_ALIGNED(below, sizeof(long)))
			return rule;
		rule.saved_bp = below;
	}
	rule.from_bp = !IS_ALIGNED(state.sp, sizeof(long));
	rule.size = state.sp - (rule.from_bp ? bp : sp);
	return rule;
}

/* Where a walk has got to. The rule that applies is that of the instruction before @ip. */
struct cursor {
	unsigned long ip, sp, bp;
};

/* Moves to the caller, on a stack that ends at @limit. Returns false if only the kernel can. */
static __always_inline bool step(struct cursor *at, unsigned long limit)
{
	union rule *cached = &rules[(at->ip ^ at->ip >> RULE_BITS) % (1 << RULE_BITS)];
	union rule rule = { .word = READ_ONCE(cached->word) };
	unsigned long end;

	if (unlikely(rule.ip != (u32)at->ip)) {
		rule = learn(at->ip);
		WRITE_ONCE(cached->word, rule.word);
	}

	end = (rule.from_bp ? at->bp : at->sp) + rule.size;
	if (!rule.size || end > limit || end < at->sp + (rule.saved_bp ?: sizeof(long)))
		return false;
	if (rule.saved_bp)
		at->bp = stack_word((void *)end - rule.saved_bp);
	at->ip = stack_word((void *)end - sizeof(long));
	at->sp = end;
	return true;
}

/* Does what unwind_next_frame() would, unless it returns false. No return address may be hidden. */
static bool step_state(struct unwind_state *state)
{
	struct cursor at = { state->ip, state->sp, state->bp };

	if (state->regs || state->signal || at.sp < (unsigned long)state->stack_info.begin ||
	    !step(&at, (unsigned long)state->stack_info.end))
		return false;
	state->ip = at.ip;
	state->sp = at.sp;
	state->bp = at.bp;
	return true;
}

/* For a frame of the current task that has no rule. Returns false unless a call made the frame. */
static noinline bool step_slowly(struct cursor *at)
{
	void *stack = task_stack_page(current);
	struct unwind_state state = {
		.stack_info = { STACK_TYPE_TASK, stack, stack + THREAD_SIZE },
		.task = current,
		.ip = at->ip,
		.sp = at->sp,
		.bp = at->bp,
	};

	if (!unwind_next_frame(&state) || state.error || state.regs || state.signal ||
	    state.stack_info.begin != stack)
		return false;
	*at = (struct cursor){ state.ip, state.sp, state.bp };
	return true;
}

static bool follows_call(unsigned long address)
{
	u8 code[8], *end = code + sizeof(code);

	/* All code lies there, and no device's registers do. */
	if (address < __START_KERNEL_map || address > MODULES_END ||
	    copy_from_kernel_nofault(code, (void *)address - sizeof(code), sizeof(code)))
		return false;
	if (end[-5] == CALL_OPCODE)
		return true;
	/* A call through a pointer is 0xff, then a byte with 2 in its middle bits, then an operand. */
	for (u8 *at = code + 1; at < end - 1; at++) {
		if (at[0] == 0xff && (at[1] >> 3 & 7) == 2)
			return true;
	}
	return false;
}

/*
 * A retpoline jumps to a function by returning to it, and ORC takes that for its caller. @ip and
 * @sp come from the first step after @regs.
 */
static __always_inline bool is_jump_target(unsigned long ip, unsigned long sp,
					   const struct pt_regs *regs)
{
	return regs && sp == regs->sp + sizeof(long) && !follows_call(ip);
}

/* Goes on to the true caller, if @state is one step after @regs and has found a jump's target. */
void profbuf_orc_skip_jump(struct unwind_state *state, const struct pt_regs *regs)
{
	if (unwind_done(state) || state->regs || !is_jump_target(state->ip, state->sp, regs))
		return;
	state->signal = true; /* which says that the address is the next instruction's */
	unwind_next_frame(state);
}

void profbuf_orc_next(struct unwind_state *state)
{
	if (hides_callers(state->task) || !step_state(state))
		unwind_next_frame(state);
}

/*
 * The common case, for which even starting the kernel's unwinder costs too much: the current task,
 * with only calls between it and the end of its stack. Returns false, to start again, for any other.
 */
bool profbuf_orc_unwind(struct profbuf_frames *frames, const struct profbuf_unwind *what)
{
	unsigned long *next = frames->addresses, *limit = next + PROFBUF_MAX_FRAMES - 1;
	const unsigned long end = (unsigned long)task_pt_regs(current);
	const struct pt_regs *regs = what->regs;
	struct cursor at;

	if (what->task != current || what->outermost || hides_callers(current))
		return false;
	if (regs) {
		at = (struct cursor){ regs->ip + 1, regs->sp, regs->bp };
		*next++ = regs->ip;
	} else {
		asm volatile("mov %%rbp, %2; mov %%rsp, %1; lea 0(%%rip), %0"
			     : "=a"(at.ip), "=c"(at.sp), "=d"(at.bp));
	}
	if (at.sp < (unsigned long)task_stack_page(current) || at.ip <= PROFBUF_NO_CODE + 1)
		return false;
	do {
		if (!step(&at, end) || is_jump_target(at.ip, at.sp, regs))
			return false;
	} while (!regs && at.ip != what->caller);

	while (next < limit && at.ip > PROFBUF_NO_CODE + 1) {
		*next++ = at.ip - 1;
		if (at.sp == end) {
			frames->depth = next - frames->addresses;
			return true;
		}
		if (unlikely(!step(&at, end))) {
			struct cursor copy = at; /* so that @at can stay in registers */

			if (!step_slowly(&copy))
				break;
			at = copy;
		}
	}
	return false;
}
