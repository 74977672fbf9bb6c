// SPDX-License-Identifier: GPL-2.0
/*
 * Functions that use every register which is live when a hook runs.
 */
#include <alloca.h>
#include <stdarg.h>

#include "work.h"

/* The compiler cannot inline a weak function, or change how it is called. */
#define OPAQUE __attribute__((weak))

#ifdef __AVX__
#define LANES 4
#else
#define LANES 2
#endif

typedef long vector __attribute__((vector_size(LANES * sizeof(long))));

OPAQUE bool integers(long a, long b, long c, long d, long e, long f)
{
	return a == 1 && b == 2 && c == 3 && d == 4 && e == 5 && f == 6;
}

OPAQUE bool reals(double a, double b, double c, double d, double e, double f, double g, double h)
{
	return a == 1 && b == 2 && c == 3 && d == 4 && e == 5 && f == 6 && g == 7 && h == 8;
}

OPAQUE bool wide(vector value)
{
	return value[LANES - 1] == 9;
}

/* %al says whether there are vector registers to save. */
OPAQUE bool variadic(int count, ...)
{
	va_list list;
	double value;

	va_start(list, count);
	value = va_arg(list, double);
	va_end(list);
	return value == count;
}

OPAQUE bool distinct(const void *a, const void *b)
{
	return a != b;
}

/* A stack that is realigned and grows leaves only %r10 to find the last argument by. */
OPAQUE bool realigned(long a, long b, long c, long d, long e, long f, long last)
{
	_Alignas(64) char aligned[64] = {};

	return last == 7 && distinct(aligned, alloca(a)) && integers(a, b, c, d, e, f);
}

bool arguments_arrive(void)
{
	return wide((vector){} + 9) && integers(1, 2, 3, 4, 5, 6) &&
	       reals(1, 2, 3, 4, 5, 6, 7, 8) && variadic(5, 5.0) && realigned(1, 2, 3, 4, 5, 6, 7);
}
