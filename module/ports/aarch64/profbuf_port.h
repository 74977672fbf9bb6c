/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The port for 64-bit Cortex-A and Cortex-R, at EL1, EL2 or EL3.
 * module/core/port.h is the contract.
 */
#ifndef PROFBUF_PORT_H
#define PROFBUF_PORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Hooks run in interrupts, whose entry code seldom saves the SIMD registers, and before the MMU is
 * on, when an unaligned access faults. Outline atomics would need libgcc and its constructor.
 */
#ifndef __clang__
#pragma GCC target("general-regs-only,strict-align,no-outline-atomics")
#endif

#define PROFBUF_INLINE static inline __attribute__((always_inline, no_instrument_function))
#define PROFBUF_PORT_MACHINE 183 /* EM_AARCH64 */

#define PROFBUF_MRS(name)                                             \
	({                                                            \
		uint64_t value_;                                      \
		__asm__ __volatile__("mrs %0, " name : "=r"(value_)); \
		value_;                                               \
	})

/* Reads this exception level's copy of a register. For a Cortex-R, EL3's has only a number. */
#define PROFBUF_MRS_HERE(name, el3)                              \
	({                                                       \
		uint64_t level_ = PROFBUF_MRS("CurrentEL") >> 2; \
		level_ == 1 ? PROFBUF_MRS(name "_el1") :         \
		level_ == 2 ? PROFBUF_MRS(name "_el2") :         \
			      PROFBUF_MRS(el3);                  \
	})

PROFBUF_INLINE uintptr_t profbuf_port_mask(void)
{
	uintptr_t before = PROFBUF_MRS("daif");

	__asm__ __volatile__("msr daifset, #3" : : : "memory");
	return before;
}

PROFBUF_INLINE void profbuf_port_unmask(uintptr_t before)
{
	__asm__ __volatile__("msr daif, %0" : : "r"(before) : "memory");
}

/* An exclusive access may abort, or fail for ever, until the MMU and the data cache are on. */
#define PROFBUF_PORT_ATOMIC_64
#define PROFBUF_PORT_EXCLUSIVE

PROFBUF_INLINE bool profbuf_port_atomics_work(void)
{
	return !(0x5 & ~PROFBUF_MRS_HERE("sctlr", "s3_6_c1_c0_0"));
}

/* With no RTOS, each core is a task. */
#define profbuf_port_task() ((uintptr_t)PROFBUF_MRS("mpidr_el1") & 0xffffff)

/* No register says that an exception is being handled. */
PROFBUF_INLINE uintptr_t profbuf_port_interrupt(void)
{
	return 0;
}

/* The clock is the generic timer. Boot code that starts it also records its rate. */
PROFBUF_INLINE void profbuf_port_clock_start(uint64_t *rate)
{
	*rate = PROFBUF_MRS("cntfrq_el0");
}

PROFBUF_INLINE uint64_t profbuf_counter(void)
{
	__asm__ __volatile__("isb"); /* or the core may read it early */
	return PROFBUF_MRS("cntvct_el0");
}

#define profbuf_port_clock(last) ((void)(last), profbuf_counter())
#define profbuf_port_cycles() ((uint32_t)profbuf_counter())

#define PROFBUF_PORT_SEMIHOSTING

PROFBUF_INLINE uintptr_t profbuf_port_semihost(uintptr_t operation, const uintptr_t *arguments)
{
	register uintptr_t x0 __asm__("x0") = operation;
	register const uintptr_t *x1 __asm__("x1") = arguments;

	__asm__ __volatile__("hlt 0xf000" : "+r"(x0) : "r"(x1) : "memory");
	return x0;
}

#include "../bare.h"

/* An exception's entry code calls handlers like any other function. */
#define profbuf_port_is_interrupt profbuf_never_interrupt

#endif
