/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The configuration of the test's application, which has a trace macro of its own.
 */
#ifdef __riscv
#define configCPU_CLOCK_HZ 10000000
#define configMTIME_BASE_ADDRESS 0x200bff8
#else
#define configCPU_CLOCK_HZ 25000000
#endif
#define configTICK_RATE_HZ 1000
#define configMINIMAL_STACK_SIZE 128

#define PROFBUF_FREERTOS_PERIOD_MS 20
#define PROFBUF_FREERTOS_TREE 32

extern uint32_t own_switches;

#define traceTASK_SWITCHED_IN()             \
	do {                                \
		own_switches++;             \
		PROFBUF_TASK_SWITCHED_IN(); \
	} while (0)

#include <profbuf/freertos.h>
