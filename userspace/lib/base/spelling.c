// SPDX-License-Identifier: GPL-2.0
/*
 * Guesses which known command or option a mistyped word was meant to be, by the
 * number of edits between them.
 */
#include "lib/base/base.h"

#define MAX_EDITS 2

/* Letters to add, drop, change or swap; more than @budget if that is not enough. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_EDITS */
static size_t edits(const char *a, const char *b, size_t budget)
{
	size_t fewest = budget;

	for (; *a && *a == *b; a++)
		b++;
	if (!*a && !*b)
		return 0;
	if (!budget--)
		return 1;
	if (*a)
		fewest = edits(a + 1, b, budget);
	if (*b)
		fewest = MIN(fewest, edits(a, b + 1, budget));
	if (*a && *b)
		fewest = MIN(fewest, edits(a + 1, b + 1, budget));
	if (*a && *b && a[0] == b[1] && a[1] == b[0])
		fewest = MIN(fewest, edits(a + 2, b + 2, budget));
	return fewest + 1;
}

void guess_consider(struct guess *guess, const char *word)
{
	size_t length = strlen(guess->typed), budget = MIN(MAX_EDITS, length / 2);
	size_t distance = edits(guess->typed, word, budget);

	if (length > 1 && !strncmp(guess->typed, word, length))
		distance = 1;
	if (distance <= budget && (!guess->best || distance < guess->distance)) {
		guess->best = word;
		guess->distance = distance;
	}
}
