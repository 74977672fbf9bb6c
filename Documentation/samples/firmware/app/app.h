/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A made-up product: it smooths a sensor's readings, and checks packets from a radio.
 */
#ifndef APP_H
#define APP_H

#include <stddef.h>
#include <stdint.h>

/* Every task and interrupt calls this, and they preempt each other in it. */
uint32_t noise_next(uint32_t *seed);

void control_task(void);
void radio_task(void);

/* What the application counted for itself, to compare with the reports. */
void sensor_report(void);

#endif
