/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Forced into each instrumented object by profbuf.mk, so that profbuf.ko finds
 * its counters; module/linux/anchor.h is the other half. It is nearly all assembler and
 * includes nothing, so the object's own source sees no difference.
 */
#ifndef __GENKSYMS__
#if __SIZEOF_POINTER__ == 8
#define PROFBUF_ALIGN ".balign 8\n"
#else
#define PROFBUF_ALIGN ".balign 4\n"
#endif

#ifndef PROFBUF_SECTION
#define PROFBUF_SECTION ".profbuf_objects"
#endif

/* These must match the section flags that the compiler gives a constant pointer. */
#ifdef __PIC__
#define PROFBUF_SECTION_FLAGS "aw"
#else
#define PROFBUF_SECTION_FLAGS "a"
#endif

/* Likewise for module_param(), whose section is writable on these machines. */
#if defined(__powerpc64__) || defined(__alpha__)
#define PROFBUF_PARAM_FLAGS "aw"
#else
#define PROFBUF_PARAM_FLAGS PROFBUF_SECTION_FLAGS
#endif

/* The plugin defines this label, at the object's struct profbuf_percpu_table. */
#ifdef PROFBUF_PER_CPU
#define PROFBUF_PER_CPU_TABLE ".Lprofbuf_table"
#else
#define PROFBUF_PER_CPU_TABLE "0"
#endif

/* For functions that only assembler names. The underscores keep the object's macros off. */
#define PROFBUF_ASM_ONLY \
	__attribute__((__used__, __no_instrument_function__, __no_profile_instrument_function__))

/*
 * GCC 11 optimises away the pointer of -fprofile-info-section, and the table with it.
 * So there a constructor keeps the table, and calls nothing if the kernel runs it. The
 * pointer is made from the table's label, and is NULL if the object has no code.
 */
#if __GNUC__ == 11
static PROFBUF_ASM_ONLY void __profbuf_nothing(void)
{
}

#define PROFBUF_POINTER                         \
	".set __gcov_init, __profbuf_nothing\n" \
	".set __gcov_exit, __profbuf_nothing\n" \
	".weakref .Lprofbuf_info, .LPBX0\n"     \
	".dc.a .Lprofbuf_info\n"
#else
#define PROFBUF_POINTER ""
#endif

/*
 * On 32-bit x86 with no FPU or SSE, as in the kernel, GCC cannot load 64 bits at once. It
 * then leaves every __atomic operation of that size to libatomic, but not the __sync ones.
 */
#if defined(__i386__) && defined(__GCC_HAVE_SYNC_COMPARE_AND_SWAP_8) && !defined(__clang__) && \
	!defined(PROFBUF_NO_COUNTERS)
#define PROFBUF_ATOMIC(op)                                                               \
	static PROFBUF_ASM_ONLY long long __profbuf_##op(long long *to, long long value, \
							 int order)                      \
	{                                                                                \
		return __sync_fetch_and_##op(to, value);                                 \
	}                                                                                \
	asm(".set __atomic_fetch_" #op "_8, __profbuf_" #op)

PROFBUF_ATOMIC(add);
#if __GNUC__ >= 14
PROFBUF_ATOMIC(or);
#endif
#endif

/* A 32-bit machine with no such instruction adds to each half of a counter in turn. */
#if __SIZEOF_POINTER__ == 4 && !defined(__GCC_HAVE_SYNC_COMPARE_AND_SWAP_8) && \
	!defined(__clang__) && !defined(PROFBUF_NO_COUNTERS)
static PROFBUF_ASM_ONLY void __profbuf_increment(unsigned int *halves)
{
	const int low = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

	if (!__sync_add_and_fetch(&halves[low], 1))
		__sync_add_and_fetch(&halves[!low], 1);
}
asm(".set __atomic_fetch_add_8, __profbuf_increment");
#endif

#ifdef PROFBUF_TIMING
#define PROFBUF_TIMED "1"
#else
#define PROFBUF_TIMED "0"
#endif

/* A list of targets, even an empty one, marks the training build of a profile-guided one. */
#ifdef PROFBUF_VALUES
#define PROFBUF_TARGETS ".Lprofbuf_targets, .Lprofbuf_targets_end"
#elif defined(PROFBUF_TRAINING)
#define PROFBUF_TARGETS ".Lprofbuf_begin, .Lprofbuf_begin"
#else
#define PROFBUF_TARGETS "0, 0"
#endif

/* clang-format off */
asm(
	/* The compiler adds a pointer to its table between these, if there is any code. */
	".pushsection " PROFBUF_SECTION ", \"" PROFBUF_SECTION_FLAGS "\"\n"
	PROFBUF_ALIGN
	".Lprofbuf_begin:\n"
	".subsection 1\n"
	PROFBUF_POINTER
	".Lprofbuf_end:\n"
	".popsection\n"

	/* Likewise each PROFBUF_SCOPE()'s site. */
#ifdef PROFBUF_SCOPES
	".pushsection .profbuf_sites, \"" PROFBUF_SECTION_FLAGS "\"\n"
	PROFBUF_ALIGN
	".Lprofbuf_sites:\n"
	".subsection 1\n"
	".Lprofbuf_sites_end:\n"
	".popsection\n"
#else
	".set .Lprofbuf_sites, 0\n"
	".set .Lprofbuf_sites_end, 0\n"
#endif

	/* struct profbuf_anchor, and a name that no "name=value" can match */
	".pushsection .rodata\n"
	PROFBUF_ALIGN
	".Lprofbuf_anchor: .dc.a .Lprofbuf_begin, .Lprofbuf_end, " PROFBUF_PER_CPU_TABLE "\n"
	".dc.a .Lprofbuf_sites, .Lprofbuf_sites_end, " PROFBUF_TIMED "\n"
	".dc.a " PROFBUF_TARGETS "\n"
	".Lprofbuf_name: .asciz \"profbuf=object\"\n"
	".popsection\n"

	/* struct kernel_param: name, module, ops, no permissions, argument */
	".pushsection __param, \"" PROFBUF_PARAM_FLAGS "\"\n"
	PROFBUF_ALIGN
	".dc.a .Lprofbuf_name, 0, profbuf_anchor_v1, 0, .Lprofbuf_anchor\n"
	".popsection\n"

	/* The table names merge functions, which are only ever compared with NULL. */
	".set __gcov_merge_add, 1\n"
	".set __gcov_merge_ior, 1\n"
	".set __gcov_merge_topn, 1\n"
	".set __gcov_merge_time_profile, 1\n"
);
/* clang-format on */

#if defined(__clang__) && !defined(PROFBUF_NO_COUNTERS)
#include "../clang.h"
#endif
#endif
