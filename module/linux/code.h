/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads the machine code of the running kernel, one instruction at a time, for where control
 * goes next. code.c fetches the bytes, and code_x86.c or code_arm64.c decodes them.
 */
#ifndef PROFBUF_CODE_H
#define PROFBUF_CODE_H

#include <linux/limits.h>
#include <linux/types.h>

/* The longest instruction, and what a decoder may read past a malformed one. */
#define PROFBUF_MAX_INSN 32

/* For a register that was not loaded from a structure, as far as is known. */
#define PROFBUF_NO_FIELD (-1)

enum profbuf_flow {
	PROFBUF_FLOW_NEXT,
	PROFBUF_FLOW_CALL,
	PROFBUF_FLOW_JUMP,
	PROFBUF_FLOW_POINTER_CALL,
	PROFBUF_FLOW_POINTER_JUMP,
	PROFBUF_FLOW_RETURN,
};

/**
 * struct profbuf_code - a position in a range of code, and the instruction last decoded there
 * @next: the address after the instruction
 * @end: of the range
 * @flow: what the instruction does
 * @conditional: a jump that may also go on to @next
 * @target: of a direct call or jump
 * @constant: a value that the instruction forms and that may be an address, or 0
 * @field: for a call or jump through a pointer, the pointer's offset in the structure that it
 *	was loaded from. It is negative if that is not known.
 * @fields: the same for each register, judging by the instructions just before
 * @pages: on arm64, what adrp last put in each register
 * @window_start: the address of @window
 * @window_end: the address at which it must be filled again
 * @window: a copy of the code, which ftrace and others may be patching
 */
struct profbuf_code {
	unsigned long next;
	unsigned long end;
	enum profbuf_flow flow;
	bool conditional;
	unsigned long target;
	unsigned long constant;
	int field;
	int fields[32];
#ifdef CONFIG_ARM64
	unsigned long pages[32];
#endif
	unsigned long window_start;
	unsigned long window_end;
	u8 window[256 + PROFBUF_MAX_INSN] __aligned(8);
};

void profbuf_code_open(struct profbuf_code *code, unsigned long start, unsigned long end);

/* Returns false at the end, or with @next short of it where the code cannot be read. */
bool profbuf_code_step(struct profbuf_code *code);

/* Each architecture supplies the rest. This decodes @bytes, which are at @next, and advances. */
void profbuf_code_decode(struct profbuf_code *code, const u8 *bytes);

/* If the instruction goes to a thunk or a veneer, describes it by what that does. */
void profbuf_code_skip_stub(struct profbuf_code *code);

/*
 * The address that ftrace reports for a function that is entered at @entry. It is 0 if the code
 * there is plainly no such entry. Other code can look like one, and then yields no real hook.
 */
unsigned long profbuf_code_hook(unsigned long entry);

/* Whether a direct call of the function with @hook returns to @address. It needs no symbols. */
bool profbuf_code_calls(unsigned long address, unsigned long hook);

#endif
