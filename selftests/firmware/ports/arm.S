/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Start-up code for a 32-bit Cortex-A or Cortex-R. It is in Arm state, whatever the C code is in.
 * The interrupt's entry saves no floating-point register, so the hooks must touch none.
 */
#define FUNCTION(name) .global name; .type name, %function; name:

	.syntax unified
	.arm
	.section .vectors, "ax"
FUNCTION(reset)
	b	start
	.rept	5
	b	finish
	.endr
	ldr	pc, =note_and_enter

start:	bl	cpu_number
	ldr	r1, =stack_top
	sub	r1, r1, r0, lsl #14
	cps	#0x12
	mov	sp, r1
	cps	#0x13
	sub	sp, r1, #4096
	mov	r1, #0xf00000			/* the floating-point unit */
	mcr	p15, 0, r1, c1, c0, 2
	isb
	mov	r1, #0x40000000
	vmsr	fpexc, r1
#if __ARM_ARCH_PROFILE == 'A'
	ldr	r1, =reset
	mcr	p15, 0, r1, c12, c0, 0
#endif
	bl	run

FUNCTION(enter_interrupt)
	sub	lr, lr, #4
	push	{r0-r3, ip, lr}
	bl	board_interrupt
	ldm	sp!, {r0-r3, ip, pc}^

FUNCTION(cpu_number)
	mrc	p15, 0, r0, c0, c0, 5
	and	r0, r0, #1
	bx	lr

FUNCTION(cpu_set_interrupts)
	cpsid	i
	cmp	r0, #0
	bxeq	lr
	cpsie	i
	bx	lr

FUNCTION(cpu_semihost)
	svc	0x123456
	bx	lr

FUNCTION(cpu_enable_memory)
#if __ARM_ARCH_PROFILE == 'A'
	ldr	r0, =sections
	mcr	p15, 0, r0, c2, c0, 0
	mov	r0, #1
	mcr	p15, 0, r0, c3, c0, 0
	mov	r1, #0x5			/* the MMU and the data cache */
#else
	ldr	r1, =0x20001			/* the MPU, with its default map */
#endif
	mrc	p15, 0, r0, c1, c0, 0
	orr	r0, r0, r1
	mcr	p15, 0, r0, c1, c0, 0
	isb
	bx	lr

#if __ARM_ARCH_PROFILE == 'A'
FUNCTION(board_start_second_core)
	ldr	r0, =0x84000003			/* PSCI's CPU_ON */
	mov	r1, #1
	ldr	r2, =reset
	hvc	0
	bx	lr

FUNCTION(cpu_arm_timer)
	mrc	p15, 0, r0, c14, c0, 0
	mov	r1, #1000
	udiv	r0, r0, r1
	mcr	p15, 0, r0, c14, c3, 0
	mov	r0, #1
	mcr	p15, 0, r0, c14, c3, 1
	bx	lr

/* Each MiB maps to itself: devices in the first GiB, and shared, cached RAM in the second. */
	.data
	.balign	16384
sections:
	.rept	1024
	.word	(. - sections) << 18 | 0xc06
	.endr
	.rept	1024
	.word	(. - sections) << 18 | 0x11c0e
	.endr
#endif
