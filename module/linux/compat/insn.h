/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decodes the running kernel's machine code, one instruction at a time, for its control flow.
 * The kernel's own decoders are not exported. insn.c fetches the bytes, and insn_x86.c or
 * insn_arm64.c decodes them.
 */
#ifndef PROFBUF_INSN_H
#define PROFBUF_INSN_H

#include "compat/unexported.h"

/* The longest instruction, and what a decoder may read past a malformed one. */
#define PROFBUF_MAX_INSN 32

/* For a register that was not loaded from a structure, as far as is known. */
#define PROFBUF_NO_FIELD (-1)

enum profbuf_flow {
	PROFBUF_FLOW_NEXT,
	PROFBUF_FLOW_CALL,
	PROFBUF_FLOW_JUMP,
	PROFBUF_FLOW_INDIRECT_CALL,
	PROFBUF_FLOW_INDIRECT_JUMP,
	PROFBUF_FLOW_RETURN,
};

/* A position in a range of code, and the instruction that was last decoded there. */
struct profbuf_decoder {
	/* The address after the instruction, and the end of the range. */
	unsigned long next;
	unsigned long end;
	enum profbuf_flow flow;
	/* The instruction is a jump that may also fall through. */
	bool conditional;
	/* Where a direct call or jump leads. */
	unsigned long target;
	/* A value that the instruction forms and that may be an address, or 0. */
	unsigned long constant;
	/* For an indirect call or jump, the pointer's offset in the structure that it came from. */
	int field;
	/* The same for each register, judging by the instructions just before. */
	int fields[32];
#ifdef CONFIG_ARM64
	/* What adrp last put in each register. */
	unsigned long pages[32];
#endif
	/* A copy of the code, which ftrace may be patching. It is refilled at @window_end. */
	unsigned long window_start;
	unsigned long window_end;
	u8 window[256 + PROFBUF_MAX_INSN] __aligned(8);
};

void profbuf_decoder_init(struct profbuf_decoder *code, unsigned long start, unsigned long end);

/* Returns false at the end, or with @next short of it where the code cannot be read. */
bool profbuf_decode_next(struct profbuf_decoder *code);

/* Each architecture supplies the rest. This decodes @bytes, which are at @next, and advances. */
void profbuf_decode(struct profbuf_decoder *code, const u8 *bytes);

/* If the instruction goes to a thunk or a veneer, describes it by what that does. */
void profbuf_skip_thunk(struct profbuf_decoder *code);

/*
 * The ip that ftrace reports for a function that is entered at @entry. It is 0 if the code there
 * is plainly no function's entry. Other code can look like one, and then yields no real ip.
 */
unsigned long profbuf_ftrace_ip(unsigned long entry);

/* Whether a direct call of the function with @ip returns to @address. It needs no symbols. */
bool profbuf_is_direct_call(unsigned long address, unsigned long ip);

#endif
