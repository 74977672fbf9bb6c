// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "app.h"
#include "os/os.h"

#define STEPS 50000
#define LIMIT 40000
#define ALARM 65000

static uint32_t level;

__attribute__((noinline)) static uint32_t smooth(uint32_t reading)
{
	level = (3 * level + reading) / 4;
	return level;
}

void control_task(void)
{
	uint32_t seed = 3, throttled = 0;

	for (uint32_t step = 1; step <= STEPS; step++) {
		uint32_t value = smooth(noise_next(&seed));

		if (value > ALARM)
			os_log("control: alarm at step", step);
		else if (value > LIMIT)
			throttled++;
		if (step % 10000 == 0)
			os_log("control: step", step);
	}
	os_log("control: throttled", throttled);
}
