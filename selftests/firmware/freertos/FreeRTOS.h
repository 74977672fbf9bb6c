/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Stands in for FreeRTOS: the few of its names that profbuf uses, which kernel.c builds on the
 * sample's RTOS. It has no way to suspend the scheduler, so profbuf cannot come to depend on one.
 */
#ifndef STAND_IN_FREERTOS_H
#define STAND_IN_FREERTOS_H

#include <stddef.h>
#include <stdint.h>

#include "FreeRTOSConfig.h"

#define pdTRUE 1
#define pdPASS 1
#define pdMS_TO_TICKS(ms) (ms)
#define portMAX_DELAY UINT32_MAX
#define portPRIVILEGE_BIT 0

typedef uint32_t UBaseType_t;

#endif
