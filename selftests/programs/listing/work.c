// SPDX-License-Identifier: GPL-2.0
/*
 * Lines that run, that run in part and that never run. The tests know their numbers.
 */
void sample_here(int times);

static volatile int result;

static inline __attribute__((always_inline)) void step(int turn)
{
	sample_here(3);
	result += turn;
}

void unused(void)
{
	result = 0;
}

void job(int size)
{
	sample_here(1);
	for (int turn = 0; turn < size; turn++)
		step(turn);
	if (size > 2 && size < 100)
		result = 1;
	if (size == 77) {
		result = 2;
		unused();
	}
}
