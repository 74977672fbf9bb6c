/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The port for 32-bit Cortex-A and Cortex-R, in Arm or Thumb state.
 * module/core/port.h is the contract.
 */
#ifndef PROFBUF_PORT_H
#define PROFBUF_PORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if __ARM_ARCH < 7 || !defined(__ARM_ARCH_ISA_ARM)
#error "profbuf's cortex-ar port needs a Cortex-A or Cortex-R; name your core with -mcpu"
#endif

/*
 * The -pg hook runs while floating-point arguments are still in their registers, and an
 * interrupt's entry code seldom saves those.
 */
#if defined(__ARM_FP) && !defined(__clang__)
#pragma GCC target("general-regs-only")
#endif

#define PROFBUF_INLINE static inline __attribute__((always_inline, no_instrument_function))
#define PROFBUF_PORT_MACHINE 40 /* EM_ARM */

/* Coprocessor 15's registers, as the operands of mrc and mcr. */
#define PROFBUF_MPIDR "0, %0, c0, c0, 5"
#define PROFBUF_ID_PFR1 "0, %0, c0, c1, 1"
#define PROFBUF_SCTLR "0, %0, c1, c0, 0"
#define PROFBUF_HSCTLR "4, %0, c1, c0, 0"
#define PROFBUF_PMCR "0, %0, c9, c12, 0"
#define PROFBUF_PMCNTENSET "0, %0, c9, c12, 1"
#define PROFBUF_PMCCNTR "0, %0, c9, c13, 0"
#define PROFBUF_CNTFRQ "0, %0, c14, c0, 0"

#define PROFBUF_MRC(name)                                              \
	({                                                             \
		uint32_t value_;                                       \
		__asm__ __volatile__("mrc p15, " name : "=r"(value_)); \
		value_;                                                \
	})

enum profbuf_mode {
	PROFBUF_MODE_USER = 0x0,
	PROFBUF_MODE_FIQ = 0x1,
	PROFBUF_MODE_IRQ = 0x2,
	PROFBUF_MODE_HYP = 0xa,
};

PROFBUF_INLINE uintptr_t profbuf_status(void)
{
	uintptr_t status;

	__asm__ __volatile__("mrs %0, cpsr" : "=r"(status));
	return status;
}

PROFBUF_INLINE enum profbuf_mode profbuf_mode(void)
{
	return profbuf_status() & 0xf;
}

/* User mode cannot mask, and relies on exclusive accesses alone. */
PROFBUF_INLINE uintptr_t profbuf_port_mask(void)
{
	uintptr_t before = profbuf_status();

	__asm__ __volatile__("cpsid if" : : : "memory");
	return before;
}

PROFBUF_INLINE void profbuf_port_unmask(uintptr_t before)
{
	__asm__ __volatile__("msr cpsr_c, %0" : : "r"(before) : "memory");
}

/*
 * An exclusive access may abort, or fail for ever, until the MPU is on, or on a Cortex-A the MMU
 * and the data cache. User mode cannot ask, but it comes after the code that turns them on.
 */
#define PROFBUF_PORT_ATOMIC_64
#define PROFBUF_PORT_EXCLUSIVE

PROFBUF_INLINE bool profbuf_port_atomics_work(void)
{
	const uint32_t needed = __ARM_ARCH_PROFILE == 'R' ? 0x1 : 0x5;
	enum profbuf_mode mode = profbuf_mode();

	if (mode == PROFBUF_MODE_USER)
		return true;
	if (mode == PROFBUF_MODE_HYP)
		return !(needed & ~PROFBUF_MRC(PROFBUF_HSCTLR));
	return !(needed & ~PROFBUF_MRC(PROFBUF_SCTLR));
}

/* Numbers four clusters of four cores, as PROFBUF_IRQ_ENTRY() does. */
PROFBUF_INLINE uintptr_t profbuf_core(void)
{
	uint32_t affinity = profbuf_mode() == PROFBUF_MODE_USER ? 0 : PROFBUF_MRC(PROFBUF_MPIDR);

	return (affinity | affinity >> 6) & 15;
}

#define profbuf_port_task profbuf_core

/* A handler that has left these two modes looks like a task. */
PROFBUF_INLINE uintptr_t profbuf_port_interrupt(void)
{
	enum profbuf_mode mode = profbuf_mode();

	if (mode != PROFBUF_MODE_FIQ && mode != PROFBUF_MODE_IRQ)
		return 0;
	return 2 * profbuf_core() + mode;
}

#define profbuf_port_interrupts_here(number) (((number) + 1) / 2 == profbuf_core() + 1)

PROFBUF_INLINE uint32_t profbuf_port_cycles(void)
{
	return PROFBUF_MRC(PROFBUF_PMCCNTR);
}

/* counter.c: the generic timer if the core has one, and otherwise the cycle counter. */
void profbuf_port_clock_start(uint64_t *rate);
uint64_t profbuf_counter(uint64_t *last);
#define profbuf_port_clock profbuf_counter

#define PROFBUF_PORT_SEMIHOSTING

/* A debugger may let the call's exception happen, which in Supervisor mode overwrites lr. */
PROFBUF_INLINE uintptr_t profbuf_port_semihost(uintptr_t operation, const uintptr_t *arguments)
{
	register uintptr_t r0 __asm__("r0") = operation;
	register const uintptr_t *r1 __asm__("r1") = arguments;

#ifdef __thumb__
	__asm__ __volatile__("svc 0xab" : "+r"(r0) : "r"(r1) : "lr", "cc", "memory");
#else
	__asm__ __volatile__("svc 0x123456" : "+r"(r0) : "r"(r1) : "lr", "cc", "memory");
#endif
	return r0;
}

#include "../bare.h"

/* An interrupt's entry code calls handlers like any other function. */
#define profbuf_port_is_interrupt profbuf_never_interrupt

#endif
