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

/* kbuild/anchor.h has its own. */
#ifndef PROFBUF_SECTION
#define PROFBUF_SECTION "profbuf_objects"
#endif

#ifdef __PIC__
#define PROFBUF_CLANG_RODATA ".data.rel.ro"
#define PROFBUF_CLANG_FLAGS ", \"aw\"\n"
#else
#define PROFBUF_CLANG_RODATA ".rodata"
#define PROFBUF_CLANG_FLAGS ", \"a\"\n"
#endif

#if __SIZEOF_POINTER__ == 8
#define PROFBUF_CLANG_POINTER ".balign 8\n.quad "
#else
#define PROFBUF_CLANG_POINTER ".balign 4\n.long "
#endif

/* clang-format off */
__asm__(
	/* struct profbuf_clang_table, whose first word is PROFBUF_CLANG_TABLE */
	".pushsection " PROFBUF_CLANG_RODATA PROFBUF_CLANG_FLAGS
	".balign 8\n"
	".Lprofbuf_clang: .long 0x436c6e67\n"
	PROFBUF_CLANG_POINTER "__llvm_gcov_writeout\n"
	".popsection\n"

	".pushsection " PROFBUF_SECTION PROFBUF_CLANG_FLAGS
	PROFBUF_CLANG_POINTER ".Lprofbuf_clang\n"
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
