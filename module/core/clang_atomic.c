// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Where a core has no 64-bit atomics, Clang updates a counter through one of these
 * calls, and no library for bare metal has them. The firmware's own take precedence.
 */
#include "port.h"

#if defined(__clang__) && defined(PROFBUF_BARE_H) && __SIZEOF_POINTER__ < 8

/* C cannot define a builtin under its own name. The first has an order, which is ignored. */
uint64_t profbuf_atomic_add(uint64_t *count, uint64_t amount) __asm__("__atomic_fetch_add_8");
uint64_t profbuf_sync_add(uint64_t *count, uint64_t amount) __asm__("__sync_fetch_and_add_8");

PROFBUF_INLINE uint64_t masked_add(uint64_t *count, uint64_t amount)
{
	uintptr_t before = profbuf_port_mask();
	uint64_t value = *count;

	*count = value + amount;
	profbuf_port_unmask(before);
	return value;
}

__attribute__((weak, no_instrument_function)) uint64_t profbuf_atomic_add(uint64_t *count,
									  uint64_t amount)
{
	return masked_add(count, amount);
}

__attribute__((weak, no_instrument_function)) uint64_t profbuf_sync_add(uint64_t *count,
									uint64_t amount)
{
	return masked_add(count, amount);
}

#endif
