// SPDX-License-Identifier: GPL-2.0
/*
 * The code under test. The tests find its lines by their comments, and edit copies of it.
 */
#include "calc.h"

int magnitude(int value)
{
	if (value < 0) /* sign */
		return -value; /* negative */
	return value; /* positive */
}

int in_range(int value)
{
	if (value > 10 && value < 100) /* range */
		return twice(value); /* inside */
	return 0; /* outside */
}

int unused(int value)
{
	return value + 1; /* never */
}
