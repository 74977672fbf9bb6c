// SPDX-License-Identifier: GPL-2.0
/*
 * Generates the code that increments each kind of counter. At the end of the object, it
 * emits the counters, and the table through which the runtime finds them.
 */
#include "plugin.h"

#include "../../include/profbuf/format.h"

enum counting counting;

/* The pointers to counters that the current function computes once, in its prologue. */
static gimple_seq prologue;
static std::map<unsigned int, tree> chunks;
static tree base;
static long base_offset;

static unsigned int counter_width(void)
{
	return counting == COUNT_HITS ? 1 : counting == COUNT_NARROW ? 4 : 8;
}

static tree address_at(long offset)
{
	tree bytes = assembler_variable("__profbuf_counters",
					build_array_type(unsigned_char_type_node, NULL));

	SET_DECL_ALIGN(bytes, 64);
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
	long offset = index * counter_width();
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

static void emit_zeros(const char *name, unsigned long size)
{
	fprintf(asm_out_file,
		"\t.pushsection .bss\n"
		"\t.balign 8\n"
		"%s: .skip %lu\n"
		"\t.type %s, STT_OBJECT\n"
		"\t.size %s, %lu\n"
		"\t.popsection\n",
		name, size, name, name, size);
}

static void emit_pointer(const char *symbol)
{
	fprintf(asm_out_file, "\t.balign %d\n\t.dc.a %s\n", POINTER_SIZE / BITS_PER_UNIT, symbol);
}

/*
 * To the runtime, the object is one struct profbuf_function with all the counters. It goes
 * in .data, so that the host can check its stamp to tell which build a RAM dump is from.
 */
static void emit_function(unsigned int stamp)
{
	fputs("\t.pushsection .data\n\t.balign 8\n.Lprofbuf_function:\n", asm_out_file);
	emit_pointer(".Lprofbuf_direct");
	fprintf(asm_out_file, "\t.long %zu, %#x, 0\n\t.balign %d\n\t.long %zu\n",
		gcno.functions.size(), stamp, POINTER_SIZE / BITS_PER_UNIT, gcno.counters.size());
	emit_pointer("__profbuf_counters");
	fprintf(asm_out_file, "\t.long %u\n", gcno.bit_words);
	emit_pointer(gcno.bit_words ? "__profbuf_bits" : "0");
	fputs("\t.popsection\n", asm_out_file);
}

/* See struct direct_table in module/core/object.c. */
static void emit_table(unsigned int stamp)
{
	std::string path = gcno.path.substr(0, gcno.path.rfind('.')) + ".gcda";

	open_section(flag_pic ? ".data.rel.ro" : ".rodata");
	fprintf(asm_out_file, "\t.balign 8\n.Lprofbuf_direct: .long %#x, %#x, %#x, %u\n",
		PROFBUF_DIRECT_TABLE, gcno_version(), stamp, counter_width());
	emit_pointer(".Lprofbuf_function");
	assemble_string(path.c_str(), path.size() + 1);
	fputs("\t.popsection\n", asm_out_file);

	open_section(profile_info_section);
	emit_pointer(".Lprofbuf_direct");
	fputs("\t.popsection\n", asm_out_file);
}

/* In firmware, each word has a second one, in which a mark saves the bits of earlier intervals. */
static unsigned long bytes_of_bit_word(void)
{
	return strcmp(profile_info_section, "profbuf_objects") ? 8 : 16;
}

void counters_emit(unsigned int stamp)
{
	unsigned int count = gcno.counters.size();

	if (counting == COUNT_PER_CPU)
		percpu_emit(count);
	if (!count)
		return;
	if (counting != COUNT_PER_CPU)
		emit_zeros("__profbuf_counters", count * counter_width());
	if (gcno.bit_words)
		emit_zeros("__profbuf_bits", gcno.bit_words * bytes_of_bit_word());
	emit_function(stamp);
	emit_table(stamp);
}
