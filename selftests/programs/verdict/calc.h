/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A header with code of its own.
 */
int magnitude(int value);
int in_range(int value);
int unused(int value);

static inline int twice(int value)
{
	return 2 * value;
}
