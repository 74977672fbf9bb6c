// SPDX-License-Identifier: GPL-2.0
/* Linked uninstrumented into a program, this gives it room for $VALUES values, or plenty. */
#include <stdlib.h>

#include <profbuf/profbuf.h>

#define PLENTY 1000

__attribute__((constructor)) static void start(void)
{
	static uint64_t memory[PROFBUF_VALUES_WORDS(PLENTY)];
	const char *wanted = getenv("VALUES");
	size_t values = wanted ? strtoul(wanted, NULL, 0) : PLENTY;

	if (values > PLENTY || profbuf_values_start(memory, 8 * PROFBUF_VALUES_WORDS(values)))
		abort();
}
