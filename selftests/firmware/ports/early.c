// SPDX-License-Identifier: GPL-2.0
/*
 * Instrumented code that runs before the MMU or the MPU is on.
 */
#include "ports.h"

void early(void)
{
	static volatile int times;

	times++;
}
