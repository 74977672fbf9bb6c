// SPDX-License-Identifier: GPL-2.0
/*
 * The instrumented part of the core's test programs.
 */
#include "work.h"

#define FOUR(statement) statement, statement, statement, statement

__attribute__((weak)) void leaf(void)
{
}

void signal_leaf(void)
{
}

void work(long calls)
{
	while (calls--)
		leaf();
}

void spread(void)
{
	FOUR(FOUR(FOUR(leaf())));
}
