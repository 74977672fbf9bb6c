/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Known times, for a module, firmware and a process alike. Each supplies spin_ms(),
 * which is not instrumented.
 */
#include <profbuf/scope.h>

#define APART static __attribute__((__noinline__))

APART void flat_1(void)
{
	spin_ms(1);
}

APART void flat_2(void)
{
	spin_ms(2);
}

APART void flat_4(void)
{
	PROFBUF_SCOPE("four ms");

	spin_ms(4);
}

APART void nested_1(void)
{
	spin_ms(1);
}

/* Without the hooks, this would end in a tail call. */
APART void nested_2(void)
{
	spin_ms(2);
	nested_1();
}

APART void nested_4(void)
{
	spin_ms(1);
	nested_2();
	spin_ms(3);
}

APART void recurse(int calls)
{
	spin_ms(1);
	if (calls > 1)
		recurse(calls - 1);
}

static void spins(void)
{
	flat_1();
	flat_2();
	flat_4();
	nested_4();
	recurse(4);
}
