/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tasks, for the stand-in for FreeRTOS. The sample's RTOS has no priorities.
 */
#ifndef STAND_IN_TASK_H
#define STAND_IN_TASK_H

#define tskIDLE_PRIORITY 0
#define taskYIELD() ((void)0)

int xTaskCreate(void (*run)(void *), const char *name, size_t stack, void *argument,
		UBaseType_t priority, void **handle);
void *xTaskGetCurrentTaskHandle(void);
void vTaskDelay(uint32_t ticks);

/* Only reports the deletion, and the task runs on. */
void vTaskDelete(void *task);

#endif
