// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * QEMU's mps2-an385, a Cortex-M3 at 25 MHz.
 */
#include <profbuf/profbuf.h>

#include "os.h"

#define CLOCK_HZ 25000000
#define SENSOR_PERIOD 2203 /* clocks; a prime, so that it drifts through all the code */
#define SENSOR_IRQ 8

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define TIMER_CONTROL REGISTER(0x40000000)
#define TIMER_RELOAD REGISTER(0x40000008)
#define TIMER_CLEAR REGISTER(0x4000000c)
#define UART_DATA REGISTER(0x40004000)
#define UART_FULL (REGISTER(0x40004004) & 1)
#define UART_CONTROL REGISTER(0x40004008)
#define UART_DIVISOR REGISTER(0x40004010)
#define SYSTICK_CONTROL REGISTER(0xe000e010)
#define SYSTICK_RELOAD REGISTER(0xe000e014)
#define IRQ_ENABLE REGISTER(0xe000e100)
#define PEND_SWITCH() (REGISTER(0xe000ed04) = 1 << 28)
#define REQUEST_RESET() (REGISTER(0xe000ed0c) = 0x05fa0004)
#define SYSTICK_PENDSV_PRIORITIES REGISTER(0xe000ed20)

bool board_put(uint8_t byte)
{
	if (UART_FULL)
		return false;
	UART_DATA = byte;
	return true;
}

/* r4 to r11, then what the processor stacks: r0 to r3, ip, lr, pc and xPSR. */
void *board_first_frame(void *stack_top, void (*entry)(void))
{
	uint32_t *frame = (uint32_t *)stack_top - 16;

	frame[14] = (uintptr_t)entry & ~1U;
	frame[15] = 1 << 24;
	return frame;
}

void board_start(void)
{
	__asm__ __volatile__("msr psp, %0" : : "r"(0));
	SYSTICK_PENDSV_PRIORITIES = 0x80ff0000;
	TIMER_RELOAD = SENSOR_PERIOD;
	TIMER_CONTROL = 0x9;
	IRQ_ENABLE = 1 << SENSOR_IRQ;
	SYSTICK_RELOAD = CLOCK_HZ / OS_TICK_HZ - 1;
	SYSTICK_CONTROL = 0x7;
	PEND_SWITCH();
	for (;;)
		;
}

void board_stop_interrupts(void)
{
	__asm__ __volatile__("cpsid i" : : : "memory");
}

/* With -no-reboot, this ends QEMU. */
void board_halt(void)
{
	REQUEST_RESET();
	for (;;)
		;
}

static void reset(void)
{
	UART_DIVISOR = CLOCK_HZ / 115200;
	UART_CONTROL = 1;
	os_reset();
}

__attribute__((naked)) static void switch_task(void)
{
	__asm__("mrs r0, psp\n"
		"cbz r0, 1f\n"
		"stmdb r0!, {r4-r11}\n"
		"1: bl os_switch\n"
		"ldmia r0!, {r4-r11}\n"
		"msr psp, r0\n"
		"mvn lr, #2\n" /* return to a task, on its own stack */
		"bx lr");
}

void tick(void)
{
	on_tick();
	PEND_SWITCH();
}

PROFBUF_SAMPLING_HANDLER(sample_and_tick, tick)

static void sensor(void)
{
	TIMER_CLEAR = 1;
	on_sensor();
}

extern char stack_top[];

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {
	[0] = (void (*)(void))stack_top, [1] = reset,
	[2 ... 6] = board_halt,		 [14] = switch_task,
	[15] = sample_and_tick,		 [16 + SENSOR_IRQ] = sensor,
};
