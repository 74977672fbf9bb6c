/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Mutexes, for the stand-in for FreeRTOS.
 */
#ifndef STAND_IN_SEMPHR_H
#define STAND_IN_SEMPHR_H

typedef struct QueueDefinition *SemaphoreHandle_t;

SemaphoreHandle_t xSemaphoreCreateMutex(void);
int xSemaphoreTake(SemaphoreHandle_t mutex, uint32_t ticks);
void xSemaphoreGive(SemaphoreHandle_t mutex);

#endif
