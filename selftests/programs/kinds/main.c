// SPDX-License-Identifier: GPL-2.0
/*
 * Gives every kind of counter something to count, the same at each run.
 */
#include <string.h>

static char from[256], to[256];

static unsigned int halve(unsigned int value)
{
	return value / 2;
}

static unsigned int triple(unsigned int value)
{
	return 3 * value + 1;
}

static unsigned int (*volatile steps[])(unsigned int) = { halve, triple };

unsigned int never_called(unsigned int value);

unsigned int never_called(unsigned int value)
{
	return value > 3 && value < 9 ? value % (value - 2) : 0;
}

static __attribute__((noinline)) unsigned int divide(unsigned int value, unsigned int by)
{
	memcpy(to, from, by);
	return value / by + value % (by + 1);
}

#define TALLY(bit)                                       \
	if ((value >> (bit)) & 1 || value == (bit) + 99) \
	sum += (bit)

/* Its prime paths fill several counters. */
static __attribute__((noinline)) unsigned int weigh(unsigned int value)
{
	unsigned int sum = 0;

	TALLY(1);
	TALLY(2);
	TALLY(3);
	TALLY(4);
	TALLY(5);
	return sum;
}

int main(void)
{
	unsigned int sum = 0;

	for (unsigned int start = 1; start < 100; start++)
		for (unsigned int value = start; value != 1; value = steps[value & 1](value))
			sum += weigh(value) + divide(value, value % 5 ? 8 : 3);
	return !sum;
}
