// SPDX-License-Identifier: GPL-2.0
/*
 * Work whose counts, times, conditions and profiled values all depend on its size.
 */
#include <profbuf/scope.h>

#include "marks.h"

static volatile unsigned int result;

static __attribute__((noinline)) void step(unsigned int turn, unsigned int size)
{
	result = turn / size;
	if (size & 1 && size > 4)
		result = 1;
	ticks++;
}

void work(unsigned int size)
{
	PROFBUF_SCOPE("work");

	for (unsigned int turn = 0; turn < size; turn++)
		step(turn, size);
}
