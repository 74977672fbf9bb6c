/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The hosted port: a Linux process. module/core/port.h is the contract.
 */
#ifndef PROFBUF_PORT_H
#define PROFBUF_PORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PROFBUF_INLINE static inline __attribute__((always_inline, no_instrument_function))

#define PROFBUF_PORT_MACHINE profbuf_port_machine()
#define PROFBUF_PORT_BUFFER 4096
#define PROFBUF_PORT_THREADS
#ifdef __x86_64__
#define PROFBUF_PORT_CALLS /* mcount.c has a table for each thread */
#endif

struct profbuf_table_source;

unsigned int profbuf_port_machine(void);
size_t profbuf_port_build_id(const void **id);
uintptr_t profbuf_port_address(uintptr_t address);
uint64_t profbuf_port_thread_counts(const uint64_t *counter);
uint64_t profbuf_port_nanoseconds(void);
void profbuf_port_clock_start(uint64_t *rate);
uintptr_t profbuf_port_new_task(void);
struct profbuf_table_source *profbuf_port_new_table(struct profbuf_table_source *first);

extern __thread uintptr_t profbuf_port_own_task;
extern __thread struct profbuf_table_source *profbuf_port_own_table;

PROFBUF_INLINE bool profbuf_port_is_interrupt(uintptr_t return_address)
{
	(void)return_address;
	return false;
}

PROFBUF_INLINE uint64_t profbuf_port_read(const uint64_t *count)
{
	return __atomic_load_n(count, __ATOMIC_ACQUIRE) + profbuf_port_thread_counts(count);
}

/* Only bit sets and a scope's extremes are taken, and threads have no copies of those. */
PROFBUF_INLINE uint64_t profbuf_port_take(uint64_t *count)
{
	return __atomic_exchange_n(count, 0, __ATOMIC_RELAXED);
}

PROFBUF_INLINE void profbuf_port_increment(uint64_t *count)
{
	__atomic_fetch_add(count, 1, __ATOMIC_RELEASE);
}

PROFBUF_INLINE void profbuf_port_add(uint64_t *count, uint64_t amount)
{
	__atomic_fetch_add(count, amount, __ATOMIC_RELEASE);
}

/* A signal cannot come in the middle of one instruction, which so needs no lock. */
PROFBUF_INLINE void profbuf_port_add_own(uint64_t *count, uint64_t amount)
{
#ifdef __x86_64__
	__asm__ __volatile__("addq %1, %0" : "+m"(*count) : "er"(amount) : "cc");
#else
	profbuf_port_add(count, amount);
#endif
}

PROFBUF_INLINE void profbuf_port_raise(uint64_t *greatest, uint64_t value)
{
	uint64_t old = __atomic_load_n(greatest, __ATOMIC_RELAXED);

	while (old < value && !__atomic_compare_exchange_n(greatest, &old, value, true,
							   __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		;
}

PROFBUF_INLINE uint64_t profbuf_port_clock(uint64_t *last)
{
	(void)last;
#ifdef __x86_64__
	return __builtin_ia32_rdtsc();
#else
	return profbuf_port_nanoseconds();
#endif
}

/* A signal's handler is timed as a call from whatever it interrupted. */
PROFBUF_INLINE uintptr_t profbuf_port_interrupt(void)
{
	return 0;
}

PROFBUF_INLINE uintptr_t profbuf_port_task(void)
{
	return profbuf_port_own_task ? profbuf_port_own_task : profbuf_port_new_task();
}

PROFBUF_INLINE struct profbuf_table_source *profbuf_port_tally(struct profbuf_table_source *first)
{
	return profbuf_port_own_table ? profbuf_port_own_table : profbuf_port_new_table(first);
}

PROFBUF_INLINE bool profbuf_port_claim(uintptr_t *word, uintptr_t value)
{
	return __sync_bool_compare_and_swap(word, 0, value);
}

PROFBUF_INLINE void profbuf_port_or(uint64_t *set, uint64_t bits)
{
	__atomic_fetch_or(set, bits, __ATOMIC_RELAXED);
}

#define profbuf_port_publish profbuf_port_claim
#define profbuf_port_follow(word) __atomic_load_n(word, __ATOMIC_ACQUIRE)

#endif
