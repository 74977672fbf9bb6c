/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * profbuf for FreeRTOS: samples, the tasks' names and switches, and an export in idle time.
 * Include this at the end of FreeRTOSConfig.h. Documentation/freertos.md is the manual.
 */
#ifndef PROFBUF_FREERTOS_H
#define PROFBUF_FREERTOS_H

#ifndef configUSE_MUTEXES
#define configUSE_MUTEXES 1
#endif

#ifndef INCLUDE_vTaskDelay
#define INCLUDE_vTaskDelay 1
#endif

/* On RISC-V, timers know an interrupt only by its not being on the running task's stack. */
#if defined(__riscv) && defined(PROFBUF_CALLBACKS)
#undef configRECORD_STACK_HIGH_ADDRESS
#define configRECORD_STACK_HIGH_ADDRESS 1
#define PROFBUF_FREERTOS_BOUNDS pxCurrentTCB->pxStack, pxCurrentTCB->pxEndOfStack
#else
#define PROFBUF_FREERTOS_BOUNDS 0, 0
#endif

/*
 * These expand in the kernel's tasks.c. If you have a trace macro of your own, put the one of the
 * same name in it. The kernel goes through a tick a second time if the scheduler was suspended
 * when it came, and the tick's arguments show that.
 */
#define PROFBUF_TASK_SWITCHED_IN()                                           \
	profbuf_freertos_switched_in(pxCurrentTCB, pxCurrentTCB->pcTaskName, \
				     PROFBUF_FREERTOS_BOUNDS)
#define PROFBUF_TASK_INCREMENT_TICK() profbuf_freertos_tick(uxSchedulerSuspended, xPendedTicks)
#define PROFBUF_INCREASE_TICK_COUNT(ticks) profbuf_freertos_slept(ticks)
#define PROFBUF_TASK_DELETE(task) profbuf_freertos_deleted(task)

#ifndef traceTASK_SWITCHED_IN
#define traceTASK_SWITCHED_IN() PROFBUF_TASK_SWITCHED_IN()
#endif

#ifndef traceTASK_INCREMENT_TICK
#define traceTASK_INCREMENT_TICK(count) PROFBUF_TASK_INCREMENT_TICK()
#endif

#ifndef traceINCREASE_TICK_COUNT
#define traceINCREASE_TICK_COUNT(ticks) PROFBUF_INCREASE_TICK_COUNT(ticks)
#endif

#ifndef traceTASK_DELETE
#define traceTASK_DELETE(task) PROFBUF_TASK_DELETE(task)
#endif

#ifndef __ASSEMBLER__

#include "profbuf.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What a SemaphoreHandle_t points to. The kernel declares it only after its configuration. */
struct QueueDefinition;

/**
 * profbuf_freertos_start() - start the recording, and the task that sends it
 * @image: as for profbuf_init()
 * @recording: as for profbuf_init()
 * @sink: where to; it is copied
 *
 * Call it before vTaskStartScheduler(), and in place of profbuf_init() and the core's other
 * functions that start something.
 *
 * Return: 0, PROFBUF_ERR_BUSY the second time, or PROFBUF_ERR_INVALID if FreeRTOS's heap
 * has no room for the task.
 */
int profbuf_freertos_start(const char *image, uint64_t recording, struct profbuf_sink sink);

/**
 * profbuf_freertos_console() - a sink for lines of text, on a UART that your log may share
 * @put: sends one byte, or returns false if the device is busy
 * @mutex: the one that your tasks hold while they print, or NULL if they do not print there
 *
 * It holds @mutex for one line at a time, so it delays only a task that wants to print.
 *
 * Return: the sink.
 */
struct profbuf_sink profbuf_freertos_console(bool (*put)(uint8_t byte),
					     struct QueueDefinition *mutex);

/**
 * profbuf_freertos_dump() - send a snapshot now, from the calling task
 *
 * Any number of tasks may call this and profbuf_freertos_mark(), but no interrupt may.
 *
 * Return: as for profbuf_dump(), or PROFBUF_ERR_INVALID before profbuf_freertos_start().
 */
int profbuf_freertos_dump(void);

/**
 * profbuf_freertos_mark() - close the open interval, and send it from the calling task
 * @label: as for profbuf_mark()
 *
 * Return: as for profbuf_freertos_dump().
 */
int profbuf_freertos_mark(const char *label);

/* Only for the macros above. */
void profbuf_freertos_switched_in(const void *task, const char *name, const void *stack_low,
				  const void *stack_high);
void profbuf_freertos_tick(uint32_t suspended, uint32_t pended);
void profbuf_freertos_slept(uint32_t ticks);
void profbuf_freertos_deleted(const void *task);

#ifdef __cplusplus
}
#endif

#endif

#endif
