// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The two interrupts.
 */
#include "app.h"
#include "os/os.h"

static uint32_t readings, ticks;

void on_sensor(void)
{
	static uint32_t seed = 1;

	noise_next(&seed);
	readings++;
}

void on_tick(void)
{
	static uint32_t seed = 2;

	noise_next(&seed);
	ticks++;
}

void sensor_report(void)
{
	os_log("sensor: readings", readings);
	os_log("sensor: ticks", ticks);
}
