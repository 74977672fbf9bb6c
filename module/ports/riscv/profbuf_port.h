/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The port for 32-bit and 64-bit RISC-V. module/core/port.h is the contract.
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
#define PROFBUF_TRAP_PC "0x141"
#else
#define PROFBUF_STATUS "0x300"
#define PROFBUF_ENABLE 0x8
#define PROFBUF_CYCLES "0xb00"
#define PROFBUF_TRAP_PC "0x341"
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

/* This is csrr. The instruction's field for the register's number is signed. */
#define PROFBUF_CSR(number)                                                                    \
	({                                                                                     \
		uintptr_t value_;                                                              \
		__asm__ __volatile__(".insn i 0x73, 2, %0, zero, (" number " ^ 0x800) - 0x800" \
				     : "=r"(value_));                                          \
		value_;                                                                        \
	})

PROFBUF_INLINE uint32_t profbuf_port_cycles(void)
{
	return PROFBUF_CSR(PROFBUF_CYCLES);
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

/* With no RTOS, each hart is a task. Only machine mode can read mhartid. */
#ifndef PROFBUF_RISCV_SUPERVISOR
#define profbuf_port_task() PROFBUF_CSR("0xf14")
#endif

#define PROFBUF_PORT_SEMIHOSTING

/* A debugger knows the call by the instructions around ebreak, which must be in the same page. */
PROFBUF_INLINE uintptr_t profbuf_port_semihost(uintptr_t operation, const uintptr_t *arguments)
{
	register uintptr_t a0 __asm__("a0") = operation;
	register const uintptr_t *a1 __asm__("a1") = arguments;

	__asm__ __volatile__(".balign 16\n"
			     ".option push\n"
			     ".option norvc\n"
			     "slli zero, zero, 31\n"
			     "ebreak\n"
			     "srai zero, zero, 7\n"
			     ".option pop"
			     : "+r"(a0)
			     : "r"(a1)
			     : "memory");
	return a0;
}

#include "../bare.h"

#define profbuf_port_increment profbuf_masked_increment

/* A trap's entry code calls handlers like any other function. */
#define profbuf_port_is_interrupt profbuf_never_interrupt

#endif
