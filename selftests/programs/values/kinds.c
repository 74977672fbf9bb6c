// SPDX-License-Identifier: GPL-2.0
/*
 * kinds ROUNDS FIRST DIVISORS: gives each kind of value profile something to count.
 *
 * libgcov lists a site's values as it first saw them, and profbuf commonest first.
 * Here the two orders are the same, so the files can be compared byte for byte.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* The "bits seen" profile holds addresses, so they must not differ between builds. */
#define ADDRESS ((void *)0x20000000)
#define SIZE 4096

static int often(int x)
{
	return x + 1;
}

static int seldom(int x)
{
	return 2 * x;
}

int (*steps[])(int) = { often, often, seldom, abs };

static __attribute__((noinline)) int call(int round)
{
	return steps[round & 3](round);
}

static __attribute__((noinline)) long divide(long x, long divisor)
{
	return x / divisor;
}

static __attribute__((noinline)) unsigned int reduce(unsigned int x, unsigned int modulus)
{
	return x % modulus;
}

static __attribute__((noinline)) void copy(char *memory, size_t size)
{
	memcpy(memory + 8 * size, memory, size);
}

int main(int argc, char **argv)
{
	char *memory = mmap(ADDRESS, SIZE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	long rounds, first, divisors;
	volatile long result = 0;

	if (argc != 4 || memory != ADDRESS)
		return EXIT_FAILURE;
	rounds = strtol(argv[1], NULL, 0);
	first = strtol(argv[2], NULL, 0);
	divisors = strtol(argv[3], NULL, 0);

	for (int i = 0; i < rounds; i++) {
		result = call(i);
		result = divide(i, first + i % divisors);
		result = reduce(i, i % 5 == 4 ? 10 : 8);
		copy(memory, i % 3 == 2 ? 100 : 16);
	}
	return result < 0;
}
