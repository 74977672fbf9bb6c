/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds an arc's true caller, which after a tail call is not the function that the return address
 * is in. It is built only where there is an instruction decoder: see PROFBUF_HAVE_DECODER.
 *
 * Throughout, a function is named by its ip, the address that ftrace reports for it.
 */
#ifndef PROFBUF_CALLERS_H
#define PROFBUF_CALLERS_H

#include "compat/insn.h"
#include "kind.h"
#include "table.h"

/* Distinct arcs and sample addresses in all images: 96 MiB at most. */
#define PROFBUF_MAX_ADDRESSES (1 << 20)

/* callers.c */
extern struct profbuf_kind profbuf_callers_kind;

void profbuf_callers_learn(const struct profbuf_slot *slot, bool timed);
unsigned long profbuf_callers_find(const struct profbuf_slot *slot, bool timed);

/* tail_calls.c: what the machine code says of how a call came to a function. */
struct profbuf_call_path {
	/* The address just after the call or jump that entered the function, or 0 if unknown. */
	unsigned long address;
	/* Unless 0, @address holds only if this function was seen with the same return address. */
	unsigned long only_after;
	/* @address holds only if the pointer that was used there led straight to the function. */
	bool by_pointer;
	/* The function was reached through a pointer, and may jump on through another. */
	bool forwards;
};

struct profbuf_call_path profbuf_follow_tail_calls(unsigned long return_address, unsigned long ip);

/* xrefs.c: a way to reach the function @ip, other than a direct call. */
struct profbuf_xref {
	unsigned long ip;
	/* An address in the instruction, or that of the pointer. */
	unsigned long source;
	enum profbuf_xref_type {
		PROFBUF_XREF_JUMP,
		PROFBUF_XREF_IN_CODE, /* an instruction takes the function's address */
		PROFBUF_XREF_IN_DATA, /* a variable holds it */
	} type;
};

void profbuf_xrefs_prepare(const struct profbuf_load *callee);
void profbuf_xrefs_free(struct profbuf_load *load);
bool profbuf_xrefs_visit(const struct profbuf_load *callee, unsigned long ip,
			 void (*visit)(const struct profbuf_load *, const struct profbuf_xref *));
bool profbuf_xrefs_have_jump(const struct profbuf_load *load, unsigned long ip);

#endif
