/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Start-up code for 32-bit and 64-bit RISC-V in machine mode. The trap's entry saves no
 * floating-point register, so the hooks must touch none.
 */
#define FUNCTION(name) .global name; .type name, %function; name:
#define SAVED 1, 5, 6, 7, 10, 11, 12, 13, 14, 15, 16, 17, 28, 29, 30, 31

#if __riscv_xlen == 64
#define STORE sd
#define LOAD ld
#else
#define STORE sw
#define LOAD lw
#endif

	.section .vectors, "ax"
FUNCTION(reset)
	csrr	a0, mhartid
	la	sp, stack_top
	slli	t0, a0, 14
	sub	sp, sp, t0
	li	t0, 0x2000			/* the floating-point unit */
	csrs	mstatus, t0
	la	t0, trap
	csrw	mtvec, t0
	li	t0, 0x80			/* the timer */
	csrw	mie, t0
	beqz	a0, 2f
1:	lw	t0, started
	beqz	t0, 1b
	fence
2:	call	run

	.balign	4
trap:	addi	sp, sp, -256
	.irp	n, SAVED
	STORE	x\n, 8 * \n(sp)
	.endr
	csrr	t0, mcause
	bltz	t0, 1f
	call	finish
1:	call	board_interrupt
	.irp	n, SAVED
	LOAD	x\n, 8 * \n(sp)
	.endr
	addi	sp, sp, 256
	mret

FUNCTION(cpu_number)
	csrr	a0, mhartid
FUNCTION(cpu_enable_memory)
	ret

FUNCTION(cpu_set_interrupts)
	csrci	mstatus, 8
	slli	a0, a0, 3
	csrs	mstatus, a0
	ret

FUNCTION(board_start_second_core)
	fence
	li	t0, 1
	sw	t0, started, t1
	ret

	.balign	16
	.option	norvc
FUNCTION(cpu_semihost)
	slli	zero, zero, 31
	ebreak
	srai	zero, zero, 7
	ret

	.data
started: .word	0
