// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Takes the place of bare.c on a core that has 64-bit atomics. Nothing here takes a lock, so no
 * core waits for another, and a fault handler or an NMI may come at any point.
 *
 * Interrupts are masked all the same. Early in a boot the atomics do not work yet, and on ARMv7 a
 * task that was preempted could resume with another task's exclusive access.
 */
#include "port.h"

#ifdef PROFBUF_PORT_ATOMIC_64

enum change {
	ADD,
	OR,
	RAISE,
	SET
};

PROFBUF_INLINE uint64_t changed(uint64_t old, enum change how, uint64_t operand)
{
	if (how == ADD)
		return old + operand;
	if (how == OR)
		return old | operand;
	return how == RAISE && old > operand ? old : operand;
}

/* Returns the value from before. */
PROFBUF_INLINE uint64_t change(uint64_t *count, enum change how, uint64_t operand)
{
	uintptr_t before = profbuf_port_mask();
	uint64_t old = *count;

	if (profbuf_port_atomics_work()) {
		while (!__atomic_compare_exchange_n(count, &old, changed(old, how, operand), true,
						    __ATOMIC_RELAXED, __ATOMIC_RELAXED))
			;
	} else {
		*count = changed(old, how, operand);
	}
	profbuf_port_unmask(before);
	return old;
}

PROFBUF_HOOK uint64_t profbuf_port_read(const uint64_t *count)
{
	uintptr_t before = profbuf_port_mask();
	uint64_t value =
		profbuf_port_atomics_work() ? __atomic_load_n(count, __ATOMIC_ACQUIRE) : *count;

	profbuf_port_unmask(before);
	return value;
}

PROFBUF_HOOK uint64_t profbuf_port_take(uint64_t *count)
{
	return change(count, SET, 0);
}

PROFBUF_HOOK void profbuf_port_add(uint64_t *count, uint64_t amount)
{
	change(count, ADD, amount);
}

PROFBUF_HOOK void profbuf_port_or(uint64_t *set, uint64_t bits)
{
	change(set, OR, bits);
}

PROFBUF_HOOK void profbuf_port_raise(uint64_t *greatest, uint64_t value)
{
	change(greatest, RAISE, value);
}

PROFBUF_HOOK bool profbuf_port_claim(uintptr_t *word, uintptr_t value)
{
	uintptr_t before = profbuf_port_mask();
	bool vacant = !*word;

	if (profbuf_port_atomics_work())
		vacant = __sync_bool_compare_and_swap(word, 0, value);
	else if (vacant)
		*word = value;
	profbuf_port_unmask(before);
	return vacant;
}

#endif
