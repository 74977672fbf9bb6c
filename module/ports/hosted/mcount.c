// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Arcs on x86-64. Each thread has a table of its own, so a known arc takes one
 * increment with no lock, which a signal cannot come in the middle of.
 */
#include <pthread.h>

#include "thread_tables.h"

#ifdef PROFBUF_PORT_CALLS

#define STRING(text) #text
#define EXPANDED(macro) STRING(macro)

/* A thread's table, laid out for the hook. Until there is one, no arc matches. */
struct view {
	struct profbuf_slot *slots;
	uint64_t count;
	struct profbuf_table_source *arcs;
};

static struct profbuf_slot vacant;
__thread struct view profbuf_view __attribute__((visibility("hidden"))) = { .slots = &vacant };

static struct profbuf_table_source *first;
static pthread_key_t exit_key;

/* The reverse of enter_table(): a signal's handler can take a new table only at the end. */
PROFBUF_HOOK static void leave_table(void *arcs)
{
	profbuf_view.count = 0;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	profbuf_view.slots = &vacant;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	profbuf_view.arcs = NULL;
	profbuf_table_release(arcs);
}

/* If a signal's handler gets here first, the thread keeps a second table in use for good. */
PROFBUF_HOOK static struct profbuf_table_source *enter_table(void)
{
	struct profbuf_table_source *arcs = profbuf_table_acquire(first);

	if (arcs) {
		pthread_setspecific(exit_key, arcs);
		profbuf_view.arcs = arcs;
		profbuf_view.slots = arcs->table.slots;
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		profbuf_view.count = profbuf_table_slots(&arcs->table);
	}
	return arcs;
}

PROFBUF_HOOK void profbuf_call(uintptr_t from, uintptr_t to)
{
	struct profbuf_table_source *arcs = profbuf_view.arcs;

	if (!__atomic_load_n(&first, __ATOMIC_ACQUIRE))
		return;
	if (!arcs)
		arcs = enter_table();
	if (arcs)
		profbuf_table_probe(&arcs->table, from ? from : 1, to);
	else
		profbuf_port_increment(&first->table.dropped);
}

int profbuf_calls_start(uint64_t *table, size_t size)
{
	struct profbuf_table_source *arcs;

	if (first)
		return PROFBUF_ERR_BUSY;
	arcs = profbuf_table_init(table, size, 0);
	if (!arcs || pthread_key_create(&exit_key, leave_table))
		return PROFBUF_ERR_INVALID;
	profbuf_source_add(&arcs->source);
	profbuf_hooks_start(&profbuf_hooks.arcs, &arcs->table); /* for dumps of memory */
	__atomic_store_n(&first, arcs, __ATOMIC_RELEASE);
	return 0;
}

_Static_assert(sizeof(struct profbuf_slot) == 32, "the hook scales by 32");

/* Code without AVX leaves the upper parts of the vector registers alone. */
#if defined(__AVX512F__)
#define MOVE_VECTOR "vmovaps "
#define VECTOR "%zmm\\n"
#elif defined(__AVX__)
#define MOVE_VECTOR "vmovaps "
#define VECTOR "%ymm\\n"
#else
#define MOVE_VECTOR "movaps "
#define VECTOR "%xmm\\n"
#endif

/*
 * profbuf_table_count(), changing only %r11: a function that realigns its stack finds
 * its arguments through %r10. Multiplying by the number of slots does what the shift
 * does there. A miss saves the arguments.
 */
/* clang-format off */
__asm__(".pushsection .text.mcount, \"ax\"\n"
	".macro hook name, caller\n"
	".globl \\name\n"
	".type \\name, @function\n"
	".p2align 6\n"
	"\\name:\n"
	"	mov (%rsp), %r11\n"
	"	mov %rax, -8(%rsp)\n"
	"	lea (, %r11, 8), %eax\n"
	"	add \\caller, %eax\n"
	"	imul $" EXPANDED(PROFBUF_HASH_FACTOR) ", %eax, %eax\n"
	"	imul %fs:profbuf_view@tpoff + 8, %rax\n"
	"	shr $32, %rax\n"
	"	shl $5, %rax\n"
	"	add %fs:profbuf_view@tpoff, %rax\n"
	"	cmp %r11, 8(%rax)\n"
	"	mov \\caller, %r11\n"
	"	jne .Lmiss\n"
	"	cmp %r11, (%rax)\n"
	"	jne .Lmiss\n"
	"	incq 16(%rax)\n"
	"	mov -8(%rsp), %rax\n"
	"	ret\n"
	".size \\name, . - \\name\n"
	".endm\n"

	"hook mcount, 8(%rbp)\n"
	"hook __fentry__, 8(%rsp)\n"
	".purgem hook\n"

	".Lmiss:\n"
	"	mov -8(%rsp), %rax\n"
	"	push %rbp\n"
	"	mov %rsp, %rbp\n"
	"	sub $8 * 64, %rsp\n"
	"	and $-64, %rsp\n"
	".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"
		MOVE_VECTOR VECTOR ", 64 * \\n(%rsp)\n"
	".endr\n"
	".irp reg, rax, rcx, rdx, rsi, rdi, r8, r9, r10\n"
	"	push %\\reg\n"
	".endr\n"
	"	mov %r11, %rdi\n"
	"	mov 8(%rbp), %rsi\n"
	"	call profbuf_call\n"
	".irp reg, r10, r9, r8, rdi, rsi, rdx, rcx, rax\n"
	"	pop %\\reg\n"
	".endr\n"
	".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"
		MOVE_VECTOR "64 * \\n(%rsp), " VECTOR "\n"
	".endr\n"
	"	leave\n"
	"	ret\n"
	".popsection");
/* clang-format on */

#endif
