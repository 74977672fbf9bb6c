/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Start-up code for a 64-bit Cortex-A at EL1. The interrupt's entry saves no SIMD register, so the
 * hooks must touch none.
 */
#define FUNCTION(name) .global name; .type name, %function; name:
#define SAVED 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 30

	.section .vectors, "ax"
FUNCTION(reset)
	bl	cpu_number
	ldr	x1, =stack_top
	sub	x1, x1, x0, lsl #14
	mov	sp, x1
	mov	x1, #0x300000			/* the floating-point unit */
	msr	cpacr_el1, x1
	adr	x1, reset
	msr	vbar_el1, x1
	isb
	bl	run

	.org	0x200				/* a fault */
	b	finish

	.org	0x280				/* an interrupt */
	sub	sp, sp, #256
	.irp	n, SAVED
	str	x\n, [sp, #8 * \n]
	.endr
	bl	board_interrupt
	.irp	n, SAVED
	ldr	x\n, [sp, #8 * \n]
	.endr
	add	sp, sp, #256
	eret

FUNCTION(cpu_number)
	mrs	x0, mpidr_el1
	and	x0, x0, #1
	ret

FUNCTION(cpu_set_interrupts)
	msr	daifset, #2
	tbz	w0, #0, 1f
	msr	daifclr, #2
1:	ret

FUNCTION(cpu_semihost)
	hlt	0xf000
	ret

FUNCTION(cpu_enable_memory)
	ldr	x0, =blocks
	msr	ttbr0_el1, x0
	mov	x0, #0xff00			/* attribute 0 is a device, and 1 is cached */
	msr	mair_el1, x0
	ldr	x0, =0x803519			/* 39 bits of address, in pages of 4 KiB */
	msr	tcr_el1, x0
	isb
	mrs	x0, sctlr_el1
	mov	x1, #0x5			/* the MMU and the data cache */
	orr	x0, x0, x1
	msr	sctlr_el1, x0
	isb
	ret

FUNCTION(board_start_second_core)
	ldr	x0, =0xc4000003			/* PSCI's CPU_ON */
	mov	x1, #1
	adr	x2, reset
	hvc	0
	ret

FUNCTION(cpu_arm_timer)
	mrs	x0, cntfrq_el0
	mov	x1, #1000
	udiv	x0, x0, x1
	msr	cntv_tval_el0, x0
	mov	x0, #1
	msr	cntv_ctl_el0, x0
	ret

/* Each GiB maps to itself: devices in the first, and shared RAM in the second. */
	.data
	.balign	4096
blocks:	.quad	0x00000401, 0x40000705

	.section .note.GNU-stack, "", %progbits
