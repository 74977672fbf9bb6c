/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Choices that follow from the environment's SEED.
 */
#ifndef SELFTESTS_SEED_H
#define SELFTESTS_SEED_H

#include <err.h>
#include <stdbool.h>
#include <stdlib.h>

static inline unsigned long setting(const char *name, unsigned long otherwise)
{
	const char *text = getenv(name);
	unsigned long value;
	char *end;

	if (!text || !*text)
		return otherwise;
	value = strtoul(text, &end, 10);
	if (*end || *text == '-')
		errx(2, "%s is '%s'; it takes a whole number", name, text);
	return value;
}

static inline unsigned int below(unsigned int limit)
{
	return random() % limit;
}

static inline bool one_in(unsigned int chances)
{
	return !below(chances);
}

#define ONE_OF(array) ((array)[below(sizeof(array) / sizeof((array)[0]))])

#endif
