/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BOTH_H
#define BOTH_H

static int agreed;

/* The inputs 0, 1 and 3 are the three ways through this. */
static __attribute__((__noipa__)) void both(int input)
{
	if (input & 1 && input > 1)
		__atomic_fetch_add(&agreed, 1, __ATOMIC_RELAXED);
}

#endif
