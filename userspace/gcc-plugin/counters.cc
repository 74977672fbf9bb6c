// SPDX-License-Identifier: GPL-2.0
/*
 * Generates the code that increments each kind of counter. table.cc emits the counters themselves.
 */
#include "plugin.h"

enum counting counting;
std::vector<unsigned int> pieces;

/* The pointers to counters that the current function computes once, in its prologue. */
static gimple_seq prologue;
static std::map<unsigned int, tree> chunks;
static tree base;
static long base_offset;

unsigned int counter_width(void)
{
	return counting == COUNT_HITS ? 1 : counting == COUNT_NARROW ? 4 : 8;
}

std::string piece_name(size_t piece)
{
	return "__profbuf_counters." + std::to_string(piece);
}

/* In firmware, @offset counts from the start of the current function's piece. */
static tree address_at(long offset)
{
	std::string name = pieces.empty() ? "__profbuf_counters" : piece_name(pieces.size() - 1);
	tree bytes =
		assembler_variable(name.c_str(), build_array_type(unsigned_char_type_node, NULL));

	SET_DECL_ALIGN(bytes, std::max(counter_width(), 2U) * BITS_PER_UNIT);
	return build_fold_addr_expr(build4(ARRAY_REF, unsigned_char_type_node, bytes,
					   ssize_int(offset), NULL_TREE, NULL_TREE));
}

/*
 * On a microcontroller, an address in each instruction would double the size of a counter's
 * code. So one register points near the function's counters, and an empty asm keeps
 * GCC from folding it away.
 */
static void set_base(long offset)
{
	if (base)
		return;
	base = make_ssa_name(build_pointer_type(unsigned_char_type_node));
	base_offset = offset;
	gimple_seq_add_stmt(&prologue,
			    build_asm("", base, { asm_operand("0", address_at(offset)) }));
}

static void count_in_library(gimple_seq *code, long offset)
{
	tree type = build_function_type_list(void_type_node, ptr_type_node, NULL);

	set_base(offset);
	tree address = add_offset(code, base, size_int(offset - base_offset));

	gimple_seq_add_stmt(code, gimple_build_call(hook_decl("profbuf_count", type), 1, address));
}

/* Any odd byte means a hit. The base is odd, so one instruction can store its low byte. */
static void store_hit(gimple_seq *code, long offset)
{
	tree type = build_qualified_type(unsigned_char_type_node, TYPE_QUAL_VOLATILE);
	tree odd = make_ssa_name(unsigned_char_type_node);

	set_base((offset - 1) | 1);
	tree byte =
		build2(MEM_REF, type, base, build_int_cst(TREE_TYPE(base), offset - base_offset));

	TREE_THIS_VOLATILE(byte) = 1;
	TREE_SIDE_EFFECTS(byte) = 1;
	gimple_seq_add_stmt(code, gimple_build_assign(odd, NOP_EXPR, base));
	gimple_seq_add_stmt(code, gimple_build_assign(byte, odd));
}

gimple *atomic_increment(tree address)
{
	return gimple_build_call(builtin_decl_explicit(BUILT_IN_ATOMIC_FETCH_ADD_8), 3, address,
				 build_one_cst(uint64_type_node),
				 build_int_cst(integer_type_node, MEMMODEL_RELAXED));
}

static tree chunk_of(unsigned int index)
{
	tree &chunk = chunks[index / CHUNK_COUNTERS];

	if (!chunk)
		chunk = percpu_chunk(&prologue, index / CHUNK_COUNTERS);
	return chunk;
}

void counters_begin(void)
{
	prologue = NULL;
	chunks.clear();
	base = NULL_TREE;
}

gimple_seq counters_increment(unsigned int index)
{
	long offset = (index - (pieces.empty() ? 0 : pieces.back())) * counter_width();
	gimple_seq code = NULL;

	if (counting == COUNT_PER_CPU)
		percpu_increment(&code, chunk_of(index), index);
	else if (counting == COUNT_NARROW)
		count_in_library(&code, offset);
	else if (counting == COUNT_HITS)
		store_hit(&code, offset);
	else
		gimple_seq_add_stmt(&code, atomic_increment(address_at(offset)));
	return code;
}

unsigned int counters_end(function *fun)
{
	if (prologue)
		gsi_insert_seq_on_edge_immediate(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(fun)),
						 prologue);
	mark_virtual_operands_for_renaming(fun);
	return TODO_update_ssa_only_virtuals;
}
