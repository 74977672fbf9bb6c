// SPDX-License-Identifier: GPL-2.0
/*
 * The instrumented part. A line marked "never" does not run, and one marked "one way"
 * has a branch that is not taken. gcov's own counters would get those by subtraction.
 */
#include "load.h"

static volatile bool broken;

__attribute__((noinline)) static uint32_t draw(volatile struct own *own)
{
	own->seed = own->seed * 1664525 + 1013904223;
	if (broken) /* one way */
		return 0; /* never */
	return own->seed >> 16;
}

static inline void turn(volatile struct own *own)
{
	if (!broken) /* one way */
		own->turns++;
	else
		own->errors++; /* never */
}

void work(volatile struct own *own)
{
	uint32_t value = draw(own);

	for (uint32_t i = 0; i < (value >> 4 & 3); i++) {
		if (broken) { /* one way */
			own->errors += 2; /* never */
			break; /* never */
		}
		turn(own);
	}
	switch ((value & 1) + 2 * broken) { /* one way */
	case 0:
		break;
	case 1:
		own->odd++;
		break;
	default: /* never */
		own->errors += draw(own); /* never */
	}
	own->calls++;
}
