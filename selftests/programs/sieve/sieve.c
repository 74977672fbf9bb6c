// SPDX-License-Identifier: GPL-2.0
#include <stdbool.h>

#include "sieve.h"

static bool composite[1 << 16];

static void strike(unsigned int prime, unsigned int below)
{
	for (unsigned int multiple = prime * prime; multiple < below; multiple += prime)
		composite[multiple] = true;
}

unsigned int never_called(unsigned int value)
{
	return value & 1 ? 3 * value + 1 : value / 2;
}

unsigned int count_primes(unsigned int below)
{
	unsigned int primes = 0;

	for (unsigned int number = 2; number < below; number++) {
		if (composite[number])
			continue;
		primes++;
		if (number <= 100)
			strike(number, below);
	}
	return primes;
}
