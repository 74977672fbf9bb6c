/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIEVE_H
#define SIEVE_H

extern const unsigned int limit;

unsigned int count_primes(unsigned int below);
unsigned int never_called(unsigned int value);

#endif
