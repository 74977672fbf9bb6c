/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * All that the core asks of a machine. A port is a folder with a profbuf_port.h that defines what
 * is listed here, as functions or as macros, and any .c files. For bare metal, ../ports/bare.h
 * builds most of it from an interrupt mask and a cycle counter.
 */
#ifndef PROFBUF_CORE_PORT_H
#define PROFBUF_CORE_PORT_H

#include "profbuf_port.h"

#ifndef PROFBUF_INLINE
#error "the port must define PROFBUF_INLINE: static, always inlined and never instrumented"
#endif

#ifndef PROFBUF_PORT_MACHINE
#error "the port must define PROFBUF_PORT_MACHINE: the ELF machine number"
#endif

/*
 * A port may also define these:
 *
 * PROFBUF_PORT_BUFFER		bytes of the export's buffer, to make it larger
 * PROFBUF_PORT_THREADS		threads run in parallel, each with its own table of timed arcs
 * PROFBUF_PORT_CALLS		it has its own profbuf_calls_start() and profbuf_call()
 * PROFBUF_PORT_EXCLUSIVE	with bare.h: the CPU has compare-and-swap, so a claim masks nothing
 * PROFBUF_PORT_ATOMIC_64	with bare.h: it has 64-bit atomics, so the mask need not be a lock
 * PROFBUF_PORT_SEMIHOSTING	it can call a debugger, for profbuf_semihosting_sink()
 * PROFBUF_PORT_MAX_ALIGNMENT	a value profile must keep no higher bit of an address than this
 */

#define PROFBUF_MAX_INTERRUPTS 1024

/* A port that gives each core its own numbers of interrupts says which are this core's. */
#ifndef profbuf_port_interrupts_here
#define profbuf_port_interrupts_here(number) ((void)(number), true)
#endif

/* Marks a function that a hook runs, in case all of a program is instrumented. */
#define PROFBUF_HOOK __attribute__((no_instrument_function, no_profile_instrument_function))

/* One access to a shared word. For a relaxed atomic on a Cortex-M0, Clang would call a library. */
#define PROFBUF_ONCE(word) (*(volatile __typeof__(word) *)&(word))

#define PROFBUF_REQUIRE(type, call)                                          \
	_Static_assert(__builtin_types_compatible_p(__typeof__(call), type), \
		       "the port must define " #type " " #call)

/* Nothing calls this. All but _clock_start() and _build_id() must be safe in any context. */
PROFBUF_INLINE void profbuf_port_contract(uint64_t *count, uint64_t amount, uintptr_t *word,
					  uintptr_t value, const void **id)
{
	/* Reads a count whole. */
	PROFBUF_REQUIRE(uint64_t, profbuf_port_read(count));
	/* Reads a count and clears it, as one step. */
	PROFBUF_REQUIRE(uint64_t, profbuf_port_take(count));

	/* These change a count safely against interrupts on this CPU, in a table of its own. */
	PROFBUF_REQUIRE(void, profbuf_port_increment(count));
	PROFBUF_REQUIRE(void, profbuf_port_add_own(count, amount));
	/* Likewise: stores @value if the word is 0, and says whether it did. */
	PROFBUF_REQUIRE(bool, profbuf_port_claim(word, value));

	/* These are safe against other CPUs too. _raise() keeps the greater value. */
	PROFBUF_REQUIRE(void, profbuf_port_add(count, amount));
	PROFBUF_REQUIRE(void, profbuf_port_or(count, amount));
	PROFBUF_REQUIRE(void, profbuf_port_raise(count, amount));
	/* A claim that holds across CPUs, and a read that then sees what was written before it. */
	PROFBUF_REQUIRE(bool, profbuf_port_publish(word, value));
	PROFBUF_REQUIRE(uintptr_t, profbuf_port_follow(word));

#ifndef __KERNEL__ /* which has its own clock, tasks and export */
	/*
	 * Starts the timers' clock. It may set the rate at @count, and sets 0 if there is no clock.
	 */
	PROFBUF_REQUIRE(void, profbuf_port_clock_start(count));
	/* Reads that clock. @count is the port's own, for widening a short counter. */
	PROFBUF_REQUIRE(uint64_t, profbuf_port_clock(count));
	/*
	 * The running interrupt's number, below PROFBUF_MAX_INTERRUPTS; 0 in a task, or if unknown.
	 */
	PROFBUF_REQUIRE(uintptr_t, profbuf_port_interrupt());
	/* The running task's handle, or 0 if only the application knows. */
	PROFBUF_REQUIRE(uintptr_t, profbuf_port_task());

	/* Finds the program's build id, and returns its size. */
	PROFBUF_REQUIRE(size_t, profbuf_port_build_id(id));
	/* Turns an address at run time into the ELF file's. */
	PROFBUF_REQUIRE(uintptr_t, profbuf_port_address(value));
	/* Whether a return address stands for an interrupt's entry. */
	PROFBUF_REQUIRE(bool, profbuf_port_is_interrupt(value));
#endif

#ifdef PROFBUF_PORT_THREADS
	/*
	 * This thread's table of timed arcs, which is like the one given; or NULL without memory.
	 */
	PROFBUF_REQUIRE(struct profbuf_table_source *, profbuf_port_tally(NULL));
#endif

#ifdef PROFBUF_BARE_H
	/*
	 * Masks interrupts, and returns what _unmask() needs to undo that. It also locks out other
	 * cores, unless the port defines PROFBUF_PORT_EXCLUSIVE or PROFBUF_PORT_ATOMIC_64.
	 */
	PROFBUF_REQUIRE(uintptr_t, profbuf_port_mask());
	PROFBUF_REQUIRE(void, profbuf_port_unmask(value));
	/* Reads a counter of cycles, which may wrap. */
	PROFBUF_REQUIRE(uint32_t, profbuf_port_cycles());
#endif

#ifdef PROFBUF_PORT_ATOMIC_64
	/* Whether this core can use its atomics now. If not, the mask alone has to do. */
	PROFBUF_REQUIRE(bool, profbuf_port_atomics_work());
#endif

#ifdef PROFBUF_PORT_SEMIHOSTING
	/* Asks the debugger for the operation @value, with its arguments at @word. */
	PROFBUF_REQUIRE(uintptr_t, profbuf_port_semihost(value, word));
#endif
}

#endif
