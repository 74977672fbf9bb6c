// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The code that the tutorial measures. It knows nothing of profbuf.
 */
#include "hexsum.h"

/* noinline keeps this function in the call graph. */
__attribute__((noinline)) static int digit_value(char c)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	if (c >= 'a' && c <= 'f')
		return c - 'a' + 10;
	return -1;
}

int hexsum(const char *text)
{
	int sum = 0;

	while (*text) {
		int value = digit_value(*text++);

		if (value < 0)
			return -1;
		sum += value;
	}
	return sum;
}
