/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Code whose counts lcov 2 refuses, if GCC and extract are left to their defaults.
 */
#ifndef OPTIMISED_H
#define OPTIMISED_H

static volatile int input = 1, output;

/* GCC would inline the call early, and keep for the pointer a copy that never runs. */
static int inlined(int value)
{
	return value + 1;
}

static int (*volatile pointer)(int);

/* GCC would thread the jump from the last assignment past the last test. */
static __attribute__((noipa)) void threaded(int value)
{
	unsigned int mask = 0;

	if (value & 2)
		mask = input;
	if (value & 1)
		mask |= 4;
	if (mask)
		output = mask;
}

/* Both functions start on the line that uses this, and they end on different ones. */
#define DEFINE_HANDLER(name)           \
	static void name##_body(void); \
	static void name(void)         \
	{                              \
		name##_body();         \
	}                              \
	static void name##_body(void)

DEFINE_HANDLER(handler)
{
	output = input;
}

static void run_optimised(void)
{
	pointer = inlined;
	output = inlined(input);
	threaded(input);
	handler();
}

#endif
