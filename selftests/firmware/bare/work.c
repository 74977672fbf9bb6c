// SPDX-License-Identifier: GPL-2.0
#include "bare.h"

bool integers(int a, int b, int c, int d, int e)
{
	return a == 1 && b == 2 && c == 3 && d == 4 && e == 5;
}

bool reals(float a, double b, float c, double d)
{
	return a == 1 && b == 2 && c == 3 && d == 4;
}

uint32_t crowded(const volatile uint32_t *words)
{
	uint32_t a = *words, b = *words, c = *words, d = *words, e = *words, f = *words;
	uint32_t g = *words, h = *words, i = *words, j = *words, k = *words;

	return (((((k * j + i) * h + g) * f + e) * d + c) * b + a) ^ *words;
}
