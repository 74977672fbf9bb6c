/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Forced into each object that Clang instruments; core/clang.c is the other half.
 *
 * Clang emits no table. It emits a function that pushes the object's data out
 * through calls to a runtime, and a constructor that registers that function. This
 * leaves the function's address where GCC would leave a table, so no constructor
 * has to run. It also renames the runtime's functions, so that the object is
 * nothing to compiler-rt or to a kernel's own gcov, even if the constructor does run.
 */
#if !defined(__GENKSYMS__) && !defined(__ASSEMBLER__)

#ifndef PROFBUF_OBJECTS_SECTION
#ifdef __PIC__
#define PROFBUF_OBJECTS_SECTION "profbuf_objects, \"aw\""
#else
#define PROFBUF_OBJECTS_SECTION "profbuf_objects, \"a\""
#endif
#endif

#ifdef __PIC__
#define PROFBUF_TABLE_SECTION ".data.rel.ro, \"aw\""
#else
#define PROFBUF_TABLE_SECTION ".rodata, \"a\""
#endif

#if __SIZEOF_POINTER__ == 8
#define PROFBUF_POINTER ".balign 8\n.quad "
#else
#define PROFBUF_POINTER ".balign 4\n.long "
#endif

/* clang-format off */
__asm__(
	/* struct profbuf_clang_table, whose first word is PROFBUF_CLANG_TABLE */
	".pushsection " PROFBUF_TABLE_SECTION "\n"
	".balign 8\n"
	".Lprofbuf_clang: .long 0x436c6e67\n"
	PROFBUF_POINTER "__llvm_gcov_writeout\n"
	".popsection\n"

	".pushsection " PROFBUF_OBJECTS_SECTION "\n"
	PROFBUF_POINTER ".Lprofbuf_clang\n"
	".popsection\n"

	".set llvm_gcda_start_file, profbuf_clang_file\n"
	".set llvm_gcda_emit_function, profbuf_clang_function\n"
	".set llvm_gcda_emit_arcs, profbuf_clang_counters\n"
	".set llvm_gcda_summary_info, profbuf_clang_ignore\n"
	".set llvm_gcda_end_file, profbuf_clang_ignore\n"
	".set llvm_gcov_init, profbuf_clang_ignore\n"
);
/* clang-format on */
#endif
