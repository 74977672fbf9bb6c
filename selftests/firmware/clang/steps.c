// SPDX-License-Identifier: GPL-2.0
#include "steps.h"

static volatile unsigned int thirds, others;

void step(unsigned int number)
{
	if (number % 3 == 0)
		thirds++;
	else
		others++;
}
