// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The hooks that the GCC plugin has firmware call, to count. Where the CPU has atomic
 * instructions, these hold against other CPUs and an NMI too.
 */
#include "export_source.h"

/* _count() adds one, unless past PROFBUF_SATURATED. _count_bits() records conditions or paths. */

#if !defined(PROFBUF_BARE_H) || defined(__GCC_HAVE_SYNC_COMPARE_AND_SWAP_4)
#define HAS_ATOMICS

/*
 * A compare-and-swap loop would not do, because a RISC-V task can resume with another's
 * reservation. There is room above the limit for all who pass it at once.
 */
PROFBUF_INLINE void count_atomically(uint32_t *count)
{
	if (__atomic_fetch_add(count, 1, __ATOMIC_RELAXED) > PROFBUF_SATURATED)
		__atomic_store_n(count, PROFBUF_SATURATED + 1, __ATOMIC_RELAXED);
}
#endif

#if defined(PROFBUF_PORT_ATOMIC_64) || !defined(HAS_ATOMICS)

PROFBUF_INLINE void count_plainly(uint32_t *count)
{
	*count += *count <= PROFBUF_SATURATED;
}

PROFBUF_HOOK void profbuf_count(uint32_t *count)
{
	uintptr_t before = profbuf_port_mask();

#ifdef PROFBUF_PORT_ATOMIC_64 /* bare_atomic.c says why this needs the mask too */
	if (profbuf_port_atomics_work())
		count_atomically(count);
	else
		count_plainly(count);
#else
	count_plainly(count);
#endif
	profbuf_port_unmask(before);
}

PROFBUF_HOOK void profbuf_count_bits(uint64_t *set, uint64_t bits)
{
	profbuf_port_or(set, bits);
}

#else

PROFBUF_HOOK void profbuf_count(uint32_t *count)
{
	count_atomically(count);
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
