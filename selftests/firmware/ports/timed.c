// SPDX-License-Identifier: GPL-2.0
/*
 * The functions that are timed.
 */
#include "ports.h"

void timed_leaf(void)
{
}

void timed_wait(const volatile uint32_t *ticks, uint32_t count)
{
	uint32_t start = *ticks;

	while (*ticks - start < count)
		;
}
