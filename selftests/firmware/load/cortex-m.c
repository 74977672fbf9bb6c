// SPDX-License-Identifier: GPL-2.0
/*
 * Any Cortex-M, in the instructions of the M0. SysTick preempts PendSV, which switches tasks.
 */
#include "load.h"

#define TICK_PERIOD 1009 /* clocks; a prime, so that it drifts through all the code */

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SYSTICK_CONTROL REGISTER(0xe000e010)
#define SYSTICK_RELOAD REGISTER(0xe000e014)
#define INTERRUPT_CONTROL REGISTER(0xe000ed04)
#define SYSTICK_PENDSV_PRIORITIES REGISTER(0xe000ed20)

const unsigned int board_cores = 1;

uintptr_t board_call_host(uintptr_t operation, const void *argument)
{
	register uintptr_t r0 __asm__("r0") = operation;
	register const void *r1 __asm__("r1") = argument;

	__asm__ __volatile__("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
	return r0;
}

/* r4 to r11, then what the processor stacks: r0 to r3, ip, lr, pc and xPSR. */
void *board_first_frame(void *stack_top, void (*entry)(void))
{
	uint32_t *frame = (uint32_t *)stack_top - 16;

	frame[14] = (uintptr_t)entry & ~1U;
	frame[15] = 1 << 24;
	return frame;
}

void board_yield(void)
{
	INTERRUPT_CONTROL = 1 << 28;
}

__attribute__((used)) void *choose_task(void *stack)
{
	on_interrupt(0);
	return next_task(0, stack);
}

__attribute__((naked)) static void switch_task(void)
{
	__asm__(".syntax unified\n"
		"mrs r0, psp\n"
		"subs r0, #32\n"
		"stmia r0!, {r4-r7}\n"
		"mov r4, r8\n mov r5, r9\n mov r6, r10\n mov r7, r11\n"
		"stmia r0!, {r4-r7}\n"
		"subs r0, #32\n"
		"bl choose_task\n"
		"adds r0, #16\n"
		"ldmia r0!, {r4-r7}\n"
		"mov r8, r4\n mov r9, r5\n mov r10, r6\n mov r11, r7\n"
		"msr psp, r0\n"
		"subs r0, #32\n"
		"ldmia r0!, {r4-r7}\n"
		"movs r0, #2\n"
		"mvns r0, r0\n" /* return to a task, on its own stack */
		"bx r0");
}

static void tick(void)
{
	on_interrupt(1);
	board_yield();
}

static void fault(void)
{
	host_exit(false);
}

static void reset(void)
{
	static uint64_t scratch[4]; /* the first switch saves registers here */

	host_start();
	__asm__ __volatile__("msr psp, %0" : : "r"(scratch + 4));
	SYSTICK_PENDSV_PRIORITIES = 0x80ff0000;
	SYSTICK_RELOAD = TICK_PERIOD;
	SYSTICK_CONTROL = 0x7;
	for (;;)
		;
}

extern char stack_top[];

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {
	(void (*)(void))stack_top, reset, fault, fault, [14] = switch_task, tick,
};
