// SPDX-License-Identifier: GPL-2.0
/*
 * Statements and calls that GCC optimises away before it places its own counters.
 * The number after "count:" is what the line must show.
 */
static volatile int input = 1, output;

static inline int small(int value) /* count: 3 */
{
	return value + 1; /* count: 3 */
}

static __attribute__((const)) int square(int value) /* count: 2 */
{
	return value * value; /* count: 2 */
}

static inline __attribute__((always_inline)) int choose(int value) /* count: 1 */
{
	if (__builtin_constant_p(value)) /* count: 1, and no branch */
		return 0; /* count: - */
	return value; /* count: 1 */
}

static __attribute__((noinline)) int error_paths(int size)
{
	int error = 0;

	if (size > 100)
		return -12; /* count: 0 */
	if (input > 200)
		return -12; /* count: 0 */
	if (input > 300) {
		error = -12; /* count: 0 */
		goto out; /* count: 0 */
	}
	for (int i = 0; i < 5; i++) {
		if (input > 400)
			break; /* count: 0 */
		if (i == input)
			continue; /* count: 3 */
		output = i; /* count: 12 */
	}
out:
	return error;
}

/* The loop's test comes after its body in GCC's order of blocks. */
static void loop_with_calls(void) /* count: 1 */
{
	for (int i = 0; i < 3; i++) {
		if (error_paths(input) || input) /* count: 3 */
			output = i;
	}
}

static int both(int one, int other)
{
	/* clang-format off */
	if (one > 5 /* count: 1 */
	    && other < 7) /* count: 0 */
		/* clang-format on */
		return input;
	return 0;
}

int main(void)
{
	int value = input;

	output = small(value) + small(small(value));
	output = square(value);
	output = square(value);
	output = choose(value);
	loop_with_calls();
	return both(value, output);
}
