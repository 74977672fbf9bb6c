// SPDX-License-Identifier: GPL-2.0
/* Counters on the edges of exceptions, and in functions that the linker may merge. */
static int unwound;

struct guard {
	~guard()
	{
		unwound++;
	}
};

template <typename number> void throw_if_odd(number value)
{
	guard scope;

	if (value % 2)
		throw value;
}

int main()
{
	int caught = 0;

	for (int i = 0; i < 100; i++) {
		try {
			throw_if_odd(i);
			throw_if_odd(i / 2L);
		} catch (int) {
			caught++;
		} catch (long) {
			caught += 100;
		}
	}
	return caught != 2550 || unwound != 150;
}
