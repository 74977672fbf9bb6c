/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The core's port to Linux. module/core/port.h is the contract.
 */
#ifndef PROFBUF_PORT_H
#define PROFBUF_PORT_H

#include <linux/atomic.h>
#include <linux/elf.h>
#include <linux/types.h>
#include <asm/local64.h>

#define PROFBUF_INLINE static __always_inline
#define PROFBUF_PORT_MACHINE ELF_ARCH

PROFBUF_INLINE u64 profbuf_port_read(const u64 *count)
{
	return atomic64_read((const atomic64_t *)count);
}

PROFBUF_INLINE void profbuf_port_add_own(u64 *count, u64 amount)
{
#ifdef CONFIG_GENERIC_ATOMIC64
	/* Those atomics take a spinlock, which ftrace may be tracing. */
	unsigned long flags;

	raw_local_irq_save(flags);
	*count += amount;
	raw_local_irq_restore(flags);
#else
	BUILD_BUG_ON(sizeof(local64_t) != sizeof(*count));
	local64_add(amount, (local64_t *)count);
#endif
}

PROFBUF_INLINE void profbuf_port_increment(u64 *count)
{
	profbuf_port_add_own(count, 1);
}

PROFBUF_INLINE u64 profbuf_port_take(u64 *count)
{
	return atomic64_xchg((atomic64_t *)count, 0);
}

PROFBUF_INLINE void profbuf_port_add(u64 *count, u64 amount)
{
	atomic64_add(amount, (atomic64_t *)count);
}

PROFBUF_INLINE void profbuf_port_raise(u64 *greatest, u64 value)
{
	s64 old = atomic64_read((atomic64_t *)greatest);

	while ((u64)old < value && !atomic64_try_cmpxchg((atomic64_t *)greatest, &old, value))
		;
}

PROFBUF_INLINE bool profbuf_port_claim(uintptr_t *word, uintptr_t value)
{
	return !cmpxchg(word, 0, value);
}

PROFBUF_INLINE void profbuf_port_or(u64 *set, u64 bits)
{
	atomic64_or(bits, (atomic64_t *)set);
}

#define profbuf_port_publish profbuf_port_claim
#define profbuf_port_follow(word) READ_ONCE(*(word))

/* A value profile keeps no higher bit of an address, for that would give it away. */
#define PROFBUF_PORT_MAX_ALIGNMENT 4096

#endif
