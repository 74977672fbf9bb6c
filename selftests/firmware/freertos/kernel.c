// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in for FreeRTOS's kernel: it expands the trace macros where that does, among variables of
 * the same names. The Makefile makes the sample's scheduler report its switches here.
 */
#include "FreeRTOS.h"
#include "semphr.h"
#include "task.h"

#include "os/os.h"

#define MAX_TASKS 4

/* A task's stack follows its handle, and the interrupts' stack is much further on than this. */
#define STACK_REACH 0x10000

static struct task {
	void (*run)(void *argument);
	const char *pcTaskName;
	const char *pxStack, *pxEndOfStack;
} tasks[MAX_TASKS], *volatile pxCurrentTCB;

static struct QueueDefinition {
	uint32_t next, served;
} mutexes[2];

static uint32_t uxSchedulerSuspended, xPendedTicks;

/* FreeRTOS needs this of the C library, so an application for it has one. */
__attribute__((used)) void *memcpy(void *to, const void *from, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((volatile char *)to)[i] = ((const char *)from)[i];
	return to;
}

void profbuf_task_switch_in_kernel(uintptr_t handle, const char *name)
{
	struct task *task = tasks;

	while (task->pcTaskName != name)
		task++;
	task->pxStack = (const char *)handle;
	task->pxEndOfStack = task->pxStack + STACK_REACH;
	pxCurrentTCB = task;
	traceTASK_SWITCHED_IN();
}

/* Every fourth tick finds the scheduler suspended, and so is gone through again. */
void on_tick(void)
{
	uxSchedulerSuspended = os_ticks() % 4 == 3;
	traceTASK_INCREMENT_TICK(0);
	xPendedTicks = uxSchedulerSuspended;
	uxSchedulerSuspended = 0;
	for (; xPendedTicks; xPendedTicks--)
		traceTASK_INCREMENT_TICK(0);
}

void on_sensor(void)
{
}

static void run_task(void)
{
	pxCurrentTCB->run(NULL);
}

int xTaskCreate(void (*run)(void *), const char *name, size_t stack, void *argument,
		UBaseType_t priority, void **handle)
{
	static struct task *task = tasks;

	if (argument || priority || handle || !stack)
		return 0;
	task->run = run;
	task++->pcTaskName = name;
	os_spawn_named(name, run_task);
	return pdPASS;
}

void *xTaskGetCurrentTaskHandle(void)
{
	return pxCurrentTCB;
}

void vTaskDelay(uint32_t ticks)
{
	for (uint64_t end = os_ticks() + ticks; os_ticks() < end;)
		;
}

void vTaskDelete(void *task)
{
	traceTASK_DELETE(task);
}

SemaphoreHandle_t xSemaphoreCreateMutex(void)
{
	static SemaphoreHandle_t mutex = mutexes;

	return mutex++;
}

/* Tasks get the mutex in the order in which they ask. */
int xSemaphoreTake(SemaphoreHandle_t mutex, uint32_t ticks)
{
	uint32_t turn = __atomic_fetch_add(&mutex->next, 1, __ATOMIC_SEQ_CST);

	while (__atomic_load_n(&mutex->served, __ATOMIC_SEQ_CST) != turn)
		;
	return ticks == portMAX_DELAY;
}

void xSemaphoreGive(SemaphoreHandle_t mutex)
{
	__atomic_fetch_add(&mutex->served, 1, __ATOMIC_SEQ_CST);
}
