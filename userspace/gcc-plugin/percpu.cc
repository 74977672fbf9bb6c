// SPDX-License-Identifier: GPL-2.0
/*
 * Counters of which each CPU has its own copy, for x86-64 and arm64.
 *
 * The object's counters are cut into chunks of the largest size that the kernel's per-CPU
 * allocator gives. The code reaches a chunk through a pointer, which profbuf.ko sets to
 * per-CPU memory when the module loads.
 */
#include "plugin.h"

/* Returns the reason why this target has no per-CPU counters, or NULL if it has them. */
const char *percpu_unsupported(void)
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

/* Linux keeps a CPU's offset in the thread register of the level that it runs at. */
tree percpu_chunk(gimple_seq *code, unsigned int chunk)
{
	tree offset = make_ssa_name(sizetype);
	const char *read_offset = "mrs %0, CurrentEL\n\t"
				  "tbz %0, #3, 1f\n\t"
				  "mrs %0, tpidr_el2\n\t"
				  "b 2f\n"
				  "1:\tmrs %0, tpidr_el1\n"
				  "2:";

	gimple_seq_add_stmt(code, build_asm(read_offset, offset, {}));
	return add_offset(code, load_pointer(code, chunk), offset);
}

/* The task may have migrated since the prologue, so this is atomic. It is rarely contended. */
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
 * No interrupt or migration can split one instruction, so it needs no lock. The asm is
 * volatile, so GCC moves it across no call. On x86, GCC assumes that any asm clobbers the flags.
 */
void percpu_increment(gimple_seq *code, tree chunk, unsigned int index)
{
	tree offset = asm_operand("i", size_int(index % CHUNK_COUNTERS * 8));

	gimple_seq_add_stmt(
		code, build_asm("incq %%gs:%c0(%1)", NULL, { offset, asm_operand("r", chunk) }));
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
