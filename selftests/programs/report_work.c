// SPDX-License-Identifier: GPL-2.0
/*
 * The instrumented half of report_main.c. Only spend() moves the clock, so every time
 * is exact. SCOPE_NAME names the timer.
 */
#include <profbuf/scope.h>

#ifndef SCOPE_NAME
#define SCOPE_NAME "step"
#endif

void spend(int nanoseconds);
void job(int steps);

static void step(int number)
{
	PROFBUF_SCOPE(SCOPE_NAME);

	spend(number ? 1000 : 50000);
}

static void rest(void)
{
	spend(7); /* only with no steps */
}

void job(int steps)
{
	if (!steps)
		rest();
	for (int i = 0; i < steps; i++)
		step(i);
	spend(300);
}
