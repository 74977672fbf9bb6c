// SPDX-License-Identifier: GPL-2.0
/* Flow that is awkward to put a counter into. The exit status says if the results are right. */
#include <setjmp.h>

static jmp_buf back;

static __attribute__((noinline)) void leave_if_odd(int number)
{
	if (number % 2)
		longjmp(back, 1);
}

static int returns_twice(int number)
{
	if (setjmp(back))
		return 1;
	leave_if_odd(number);
	return 0;
}

static int jumps_from_asm(int number)
{
	asm goto("testl $1, %0; jnz %l[odd]" : : "r"(number) : "cc" : odd);
	return 0;
odd:
	return 1;
}

static int jumps_to_address(int number)
{
	static const void *const labels[] = { &&even, &&odd };

	goto *labels[number % 2];
even:
	return 0;
odd:
	return 1;
}

/* One comparison can serve both branches, unless a counter changes the flags between them. */
static __attribute__((noinline)) int compare(int a, int b)
{
	if (a < b)
		return -1;
	if (a == b)
		return 0;
	return 2;
}

int main(void)
{
	int odd = 0, order = 0;

	for (int i = 0; i < 100; i++) {
		odd += returns_twice(i) + jumps_from_asm(i) + jumps_to_address(i);
		order += compare(i, 30);
	}
	return odd != 3 * 50 || order != -30 + 2 * 69;
}
