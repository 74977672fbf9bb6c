// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The hooks that the GCC plugin has firmware call, to count. Where the CPU has atomic
 * instructions, these hold against other CPUs and an NMI too.
 */
#include "export_source.h"

/* _count() adds one, unless past PROFBUF_SATURATED. _count_bits() records conditions or paths. */
#if defined(PROFBUF_BARE_H) && !defined(__GCC_HAVE_SYNC_COMPARE_AND_SWAP_4)

PROFBUF_HOOK void profbuf_count(uint32_t *count)
{
	uintptr_t before = profbuf_port_mask();

	*count += *count <= PROFBUF_SATURATED;
	profbuf_port_unmask(before);
}

PROFBUF_HOOK void profbuf_count_bits(uint64_t *set, uint64_t bits)
{
	profbuf_port_or(set, bits);
}

#else

/*
 * A compare-and-swap loop would not do, because a RISC-V task can resume with another's
 * reservation. There is room above the limit for all who pass it at once.
 */
PROFBUF_HOOK void profbuf_count(uint32_t *count)
{
	if (__atomic_fetch_add(count, 1, __ATOMIC_RELAXED) > PROFBUF_SATURATED)
		__atomic_store_n(count, PROFBUF_SATURATED + 1, __ATOMIC_RELAXED);
}

PROFBUF_HOOK void profbuf_count_bits(uint64_t *set, uint64_t bits)
{
	union {
		uint64_t whole;
		uint32_t halves[2];
	} *words = (void *)set, add = { bits };

	__atomic_fetch_or(&words->halves[0], add.halves[0], __ATOMIC_RELAXED);
	__atomic_fetch_or(&words->halves[1], add.halves[1], __ATOMIC_RELAXED);
}

#endif
