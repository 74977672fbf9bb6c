// SPDX-License-Identifier: GPL-2.0
#include "sieve.h"

int main(void)
{
	return count_primes(limit) == 1229 ? 0 : 1;
}
