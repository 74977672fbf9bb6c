/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The RISC-V port. module/core/port.h is the contract.
 */
#ifndef PROFBUF_PORT_H
#define PROFBUF_PORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PROFBUF_INLINE static inline __attribute__((always_inline, no_instrument_function))
#define PROFBUF_PORT_MACHINE 243 /* EM_RISCV */

/* The status register and its interrupt-enable bit. */
#ifdef PROFBUF_RISCV_SUPERVISOR
#define PROFBUF_STATUS "0x100"
#define PROFBUF_ENABLE 0x2
#define PROFBUF_CYCLES "0xc00"
#else
#define PROFBUF_STATUS "0x300"
#define PROFBUF_ENABLE 0x8
#define PROFBUF_CYCLES "0xb00"
#endif

/* With the A extension, the mask also keeps other harts out. Masks never nest. */
extern uint32_t profbuf_port_lock;

/* Any other value is free, as the lock must be for a hook that runs before .bss is cleared. */
#define PROFBUF_LOCKED 0x6c6f636b

/* These are csrrc and csrs, spelled out so that -march need not name Zicsr. */
PROFBUF_INLINE uintptr_t profbuf_port_mask(void)
{
	uintptr_t before;

	__asm__ __volatile__(".insn i 0x73, 3, %0, %1, " PROFBUF_STATUS
			     : "=r"(before)
			     : "r"(PROFBUF_ENABLE)
			     : "memory");
#ifdef __riscv_atomic
	while (__atomic_exchange_n(&profbuf_port_lock, PROFBUF_LOCKED, __ATOMIC_ACQUIRE) ==
	       PROFBUF_LOCKED)
		;
#endif
	return before & PROFBUF_ENABLE;
}

PROFBUF_INLINE void profbuf_port_unmask(uintptr_t before)
{
#ifdef __riscv_atomic
	__atomic_store_n(&profbuf_port_lock, 0, __ATOMIC_RELEASE);
#endif
	__asm__ __volatile__(".insn i 0x73, 2, zero, %0, " PROFBUF_STATUS
			     :
			     : "r"(before)
			     : "memory");
}

/* This is csrr, of mcycle or of cycle. */
PROFBUF_INLINE uint32_t profbuf_port_cycles(void)
{
	uintptr_t cycles;

	__asm__ __volatile__(".insn i 0x73, 2, %0, zero, " PROFBUF_CYCLES " - 0x1000"
			     : "=r"(cycles));
	return cycles;
}

PROFBUF_INLINE void profbuf_port_clock_start(const uint64_t *rate)
{
	(void)rate;
}

/* No register says that a trap is being handled. */
PROFBUF_INLINE uintptr_t profbuf_port_interrupt(void)
{
	return 0;
}

#include "../bare.h"

#define profbuf_port_increment profbuf_masked_increment

/* A trap's entry code calls handlers like any other function. */
PROFBUF_INLINE bool profbuf_port_is_interrupt(uintptr_t return_address)
{
	(void)return_address;
	return false;
}

#endif
