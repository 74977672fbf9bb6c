// SPDX-License-Identifier: GPL-2.0
/*
 * Functions that a firmware may or may not link. Two of them inline the same code.
 */
#include "board.h"

#define FOUR(code) code code code code

static volatile unsigned int word;

static inline void shared(void)
{
	if (word & 1)
		word += 3;
	word++; /* shared */
}

void first(void)
{
	shared(); /* first */
}

void large(void);

void large(void)
{
	FOUR(FOUR(FOUR(if (word & 2) first();)))
}

__attribute__((noinline)) static void step(void)
{
	word ^= 4; /* step */
}

void repeat(unsigned int times)
{
	while (times--)
		step();
}

void last(void)
{
	shared(); /* last */
}
