// SPDX-License-Identifier: GPL-2.0
/*
 * Counters of which each CPU has its own copy, for x86-64 and arm64.
 *
 * The object's counters are cut into chunks of the most that the kernel's per-CPU
 * allocator gives. The code reaches a chunk through a pointer, which the runtime aims
 * at per-CPU memory: see module/linux/percpu.c.
 */
#include "plugin.h"

const char *percpu_obstacle(void)
{
#if defined(TARGET_SSE2)
	if (TARGET_LP64)
		return NULL;
#elif defined(GCC_AARCH64_H)
	return NULL;
#endif
	return "per-CPU counters are for x86-64 and arm64 only";
}

static tree load_pointer(gimple_seq *code, unsigned int chunk)
{
	std::string name = "__profbuf_chunk" + std::to_string(chunk);
	tree type = build_qualified_type(ptr_type_node, TYPE_QUAL_CONST);
	tree pointer = make_ssa_name(ptr_type_node);

	gimple_seq_add_stmt(code,
			    gimple_build_assign(pointer, assembler_variable(name.c_str(), type)));
	return pointer;
}

#ifdef GCC_AARCH64_H

static tree add_offset(gimple_seq *code, tree pointer, tree offset)
{
	tree sum = make_ssa_name(ptr_type_node);

	gimple_seq_add_stmt(code, gimple_build_assign(sum, POINTER_PLUS_EXPR, pointer, offset));
	return sum;
}

/* Linux keeps a CPU's offset in the thread register of the level that it runs at. */
tree percpu_chunk(gimple_seq *code, unsigned int chunk)
{
	tree offset = make_ssa_name(sizetype);
	vec<tree, va_gc> *outputs = NULL;

	vec_safe_push(outputs, asm_operand("=r", offset));
	SSA_NAME_DEF_STMT(offset) = gimple_build_asm_vec("mrs %0, CurrentEL\n\t"
							 "tbz %0, #3, 1f\n\t"
							 "mrs %0, tpidr_el2\n\t"
							 "b 2f\n"
							 "1:\tmrs %0, tpidr_el1\n"
							 "2:",
							 NULL, outputs, NULL, NULL);
	gimple_seq_add_stmt(code, SSA_NAME_DEF_STMT(offset));
	return add_offset(code, load_pointer(code, chunk), offset);
}

/* The task may have moved to another CPU since, so this is atomic. It is rarely contended. */
void percpu_increment(gimple_seq *code, tree chunk, unsigned int index)
{
	tree address = add_offset(code, chunk, size_int(index % CHUNK_COUNTERS * 8));

	gimple_seq_add_stmt(code, atomic_increment(address));
}

#else

tree percpu_chunk(gimple_seq *code, unsigned int chunk)
{
	return load_pointer(code, chunk);
}

/*
 * No interrupt or migration can split one instruction, so it needs no lock. Volatile
 * keeps it on its side of each call. On x86, GCC takes every asm to change the flags.
 */
void percpu_increment(gimple_seq *code, tree chunk, unsigned int index)
{
	vec<tree, va_gc> *inputs = NULL;

	vec_safe_push(inputs, asm_operand("i", size_int(index % CHUNK_COUNTERS * 8)));
	vec_safe_push(inputs, asm_operand("r", chunk));
	gasm *increment = gimple_build_asm_vec("incq %%gs:%c0(%1)", inputs, NULL, NULL, NULL);

	gimple_asm_set_volatile(increment, true);
	gimple_seq_add_stmt(code, increment);
}

#endif

/* The table is a struct profbuf_block, and module/kbuild/anchor.h points to it. */
void percpu_emit(unsigned int count)
{
	fprintf(asm_out_file,
		"\t.pushsection profbuf_counters, \"aw\", @nobits\n"
		"\t.balign 8\n"
		"__profbuf_counters: .org . + %lu\n"
		"\t.popsection\n"
		"\t.pushsection .data..read_mostly, \"aw\"\n"
		"\t.balign 8\n"
		".Lprofbuf_table: .quad __profbuf_counters, %u, .Lprofbuf_pointers\n"
		".Lprofbuf_pointers:\n",
		8UL * count, count);
	for (unsigned int chunk = 0; chunk * CHUNK_COUNTERS < count; chunk++)
		fprintf(asm_out_file, "__profbuf_chunk%u: .quad __profbuf_counters + %lu\n", chunk,
			8UL * chunk * CHUNK_COUNTERS);
	fputs("\t.popsection\n", asm_out_file);
}
