/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * What ports with no operating system have in common. A port supplies profbuf_port_mask(),
 * _unmask() and _cycles(), and then includes this. It may first define _clock(), _task() or
 * _tally() as a macro, to replace the one here.
 */
#ifndef PROFBUF_BARE_H
#define PROFBUF_BARE_H

/* The GNU build id's ELF note, from module/firmware/profbuf.ld. */
extern const uint32_t profbuf_build_id_start[] __attribute__((weak));
extern const uint32_t profbuf_build_id_end[] __attribute__((weak));

PROFBUF_INLINE size_t profbuf_port_build_id(const void **id)
{
	const uint32_t *note = profbuf_build_id_start;

	/* The sizes of its name and its id, its type, and the name "GNU". */
	*id = note + 4;
	return (uintptr_t)profbuf_build_id_end > (uintptr_t)note ? note[1] : 0;
}

/* No instruction is at an odd address; on Arm, that bit means Thumb. */
PROFBUF_INLINE uintptr_t profbuf_port_address(uintptr_t address)
{
	return address & ~(uintptr_t)1;
}

/* Many places call these, so core/bare.c or core/bare_atomic.c has the one copy of each. */
uint64_t profbuf_port_read(const uint64_t *count);
uint64_t profbuf_port_take(uint64_t *count);
void profbuf_port_add(uint64_t *count, uint64_t amount);
void profbuf_port_raise(uint64_t *greatest, uint64_t value);
bool profbuf_port_claim(uintptr_t *word, uintptr_t value);

#define profbuf_port_add_own profbuf_port_add

/* Widens the port's 32 bits, which must be read at least once each time round. */
PROFBUF_INLINE uint64_t profbuf_widened_cycles(uint64_t *last)
{
	uintptr_t before = profbuf_port_mask();
	uint32_t elapsed = profbuf_port_cycles() - (uint32_t)*last;
	uint64_t now = *last + elapsed;

	*last = now;
	profbuf_port_unmask(before);
	return now;
}

#ifndef profbuf_port_clock
#define profbuf_port_clock profbuf_widened_cycles
#endif

/* Only the application knows its tasks. */
#ifndef profbuf_port_task
#define profbuf_port_task() ((uintptr_t)0)
#endif

/* With no heap, threads share the table that the application gave. Adding to it is atomic. */
#if defined(PROFBUF_PORT_THREADS) && !defined(profbuf_port_tally)
struct profbuf_table_source;
#define profbuf_port_tally(first) ((struct profbuf_table_source *)(first))
#endif

PROFBUF_INLINE bool profbuf_never_interrupt(uintptr_t return_address)
{
	(void)return_address;
	return false;
}

#ifdef PROFBUF_PORT_ATOMIC_64

void profbuf_port_or(uint64_t *set, uint64_t bits);

#define profbuf_port_increment(count) profbuf_port_add(count, 1)

#else

PROFBUF_INLINE void profbuf_masked_increment(uint64_t *count)
{
	uintptr_t before = profbuf_port_mask();

	++*count;
	profbuf_port_unmask(before);
}

PROFBUF_INLINE void profbuf_port_or(uint64_t *set, uint64_t bits)
{
	uintptr_t before = profbuf_port_mask();

	*set |= bits;
	profbuf_port_unmask(before);
}

#endif

#define profbuf_port_publish profbuf_port_claim
#define profbuf_port_follow(word) PROFBUF_ONCE(*(word))

#endif
