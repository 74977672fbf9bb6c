// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the addresses that a function's machine code may refer to. Those of counters show
 * which functions were inlined into it. Nothing is decoded: on x86, any four bytes are
 * taken for an address, which can only find too many.
 */
#include "operands.h"
#include "symbols.h"

#define OPCODE_JUMP 0xe9
#define OPCODE_ESCAPE 0x0f
#define OPCODE_BRANCH 0x80 /* after the escape, with the condition in the low four bits */

struct function {
	unsigned long start, end;
	bool cold; /* it is the rarely used part of another, which GCC has moved away */
};

static bool find_function(struct function *function, const struct profbuf_load *load,
			  unsigned long address)
{
	const struct profbuf_range *text;
	struct profbuf_range symbol;
	struct profbuf_place place;
	const char *name;

	if (!profbuf_load_locate(&place, address) || place.load != load)
		return false;
	text = &load->text[place.section];
	name = profbuf_symbols_name(address, &symbol);
	/* In a stripped module, the nearest symbol can be in another section. */
	if (!name || symbol.base < text->base || address - symbol.base >= symbol.size)
		return false;
	function->start = symbol.base;
	function->end = min(symbol.base + symbol.size, text->base + text->size);
	function->cold = strstr(name, ".cold");
	return true;
}

static long operand_at(unsigned long address)
{
	s32 operand;

	memcpy(&operand, (const void *)address, sizeof(operand));
	return operand;
}

static void scan(const struct function *function, profbuf_operand_visitor *visit, void *context)
{
	for (unsigned long at = function->start; at + sizeof(s32) <= function->end; at++) {
		long operand = operand_at(at);

		visit(context, operand);
		/* Up to four bytes of a constant may follow, but a counter has eight. */
		if (IS_ENABLED(CONFIG_64BIT))
			visit(context, ALIGN(at + sizeof(s32) + operand, sizeof(u64)));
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
 * Shows @visit all that the function around @place, hot or cold, may refer to. Returns false if
 * that cannot be known. The caller holds profbuf_lock.
 */
bool profbuf_operands_visit(const struct profbuf_place *place, profbuf_operand_visitor *visit,
			    void *context)
{
	const struct profbuf_load *load = place->load;
	struct function function, other;

	if (!IS_ENABLED(CONFIG_X86) ||
	    !find_function(&function, load, load->text[place->section].base + place->offset))
		return false;
	scan(&function, visit, context);
	for (unsigned long at = function.start + 2; at + sizeof(s32) <= function.end; at++) {
		unsigned long target = jump_target(at);
		struct profbuf_place there;

		if ((target >= function.start && target < function.end) ||
		    !profbuf_load_locate(&there, target) || there.load != load)
			continue;
		if (!find_function(&other, load, target))
			return false;
		/* A jump to the start of any other function is a tail call, which ends this one. */
		if (other.cold || target != other.start)
			scan(&other, visit, context);
	}
	return true;
}
