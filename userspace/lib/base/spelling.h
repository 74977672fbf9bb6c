/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Guesses which known word a mistyped one was meant to be.
 */
#ifndef PROFBUF_SPELLING_H
#define PROFBUF_SPELLING_H

#include <stddef.h>

/* Starts with only @typed set. @best stays NULL unless a word comes close. */
struct guess {
	const char *typed;
	const char *best;
	size_t distance;
};

void guess_consider(struct guess *guess, const char *word);

#endif
