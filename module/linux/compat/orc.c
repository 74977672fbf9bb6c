// SPDX-License-Identifier: GPL-2.0
/*
 * A cache in front of x86-64's ORC unwinder, which searches its tables again for every frame.
 *
 * Modules cannot read those tables. So the rule for a return address is learnt by having the
 * unwinder take one step on a dummy stack, in which each word holds its own position.
 */
#include <linux/hash.h>
#include <asm/unwind.h>

#include "compat/frames.h"

#define RULE_BITS 12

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

static union rule rules[1 << RULE_BITS];

/* %rbp starts half a word above the stack pointer, so an address shows which one it came from. */
static u32 dummy[512] __aligned(sizeof(long));

/* Code that is loaded may have the addresses of other code that has gone. */
void profbuf_unwind_forget(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(dummy); i++)
		WRITE_ONCE(dummy[i], i * sizeof(*dummy));
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		WRITE_ONCE(rules[i].word, 0);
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

/* Does what unwind_next_frame() would, unless it returns false. No return address may be hidden. */
bool profbuf_orc_step(struct unwind_state *state)
{
	union rule *cached = &rules[hash_32(state->ip, RULE_BITS)];
	union rule rule = { .word = READ_ONCE(cached->word) };
	unsigned long end;

	if (state->regs || state->signal)
		return false;
	if (unlikely(rule.ip != (u32)state->ip)) {
		rule = learn(state->ip);
		WRITE_ONCE(cached->word, rule.word);
	}

	end = (rule.from_bp ? state->bp : state->sp) + rule.size;
	if (!rule.size || state->sp < (unsigned long)state->stack_info.begin ||
	    end < state->sp + max_t(unsigned long, rule.saved_bp, sizeof(long)) ||
	    end > (unsigned long)state->stack_info.end)
		return false;
	if (rule.saved_bp)
		state->bp = stack_word((void *)end - rule.saved_bp);
	state->ip = stack_word((void *)end - sizeof(long));
	state->sp = end;
	return true;
}
