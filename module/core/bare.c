// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The atomic operations of a port that includes bare.h, built on its interrupt mask. They are here,
 * and not inline, to save flash.
 */
#include "port.h"

#if defined(PROFBUF_BARE_H) && !defined(PROFBUF_PORT_ATOMIC_64)

PROFBUF_HOOK uint64_t profbuf_port_read(const uint64_t *count)
{
	uintptr_t before = profbuf_port_mask();
	uint64_t value = *count;

	profbuf_port_unmask(before);
	return value;
}

PROFBUF_HOOK uint64_t profbuf_port_take(uint64_t *count)
{
	uintptr_t before = profbuf_port_mask();
	union {
		uint64_t whole;
		uint32_t halves[2];
	} *word = (void *)count, value;

#ifdef __GCC_HAVE_SYNC_COMPARE_AND_SWAP_4
	/* Another core's profbuf_count_bits() does not wait for the mask. */
	for (int i = 0; i < 2; i++)
		value.halves[i] = __atomic_exchange_n(&word->halves[i], 0, __ATOMIC_RELAXED);
#else
	value.whole = word->whole;
	word->whole = 0;
#endif
	profbuf_port_unmask(before);
	return value.whole;
}

PROFBUF_HOOK void profbuf_port_add(uint64_t *count, uint64_t amount)
{
	uintptr_t before = profbuf_port_mask();

#ifdef PROFBUF_PORT_EXCLUSIVE
	/* The mask does not hold off another core, so each half needs an atomic addition. */
	const bool big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
	uint32_t *halves = (uint32_t *)count;

	amount += __atomic_fetch_add(&halves[big_endian], amount, __ATOMIC_RELAXED);
	__atomic_fetch_add(&halves[!big_endian], amount >> 32, __ATOMIC_RELAXED);
#else
	*count += amount;
#endif
	profbuf_port_unmask(before);
}

PROFBUF_HOOK void profbuf_port_raise(uint64_t *greatest, uint64_t value)
{
	uintptr_t before = profbuf_port_mask();

	if (*greatest < value)
		*greatest = value;
	profbuf_port_unmask(before);
}

PROFBUF_HOOK bool profbuf_port_claim(uintptr_t *word, uintptr_t value)
{
#ifdef PROFBUF_PORT_EXCLUSIVE
	return __sync_bool_compare_and_swap(word, 0, value);
#else
	uintptr_t before = profbuf_port_mask();
	bool vacant = !*word;

	if (vacant)
		*word = value;
	profbuf_port_unmask(before);
	return vacant;
#endif
}

#endif
