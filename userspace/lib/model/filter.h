/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The words with which a user chooses part of a capture.
 */
#ifndef PROFBUF_FILTER_H
#define PROFBUF_FILTER_H

#include <stdbool.h>

#include "lib/base/findings.h"

/* Any one of the words may match. With none, everything does. */
struct words {
	const char **list;
	size_t count;
};

struct elf_file;

struct filter {
	struct words images; /* names */
	struct words builds; /* leading hex digits of build ids */
	struct words recordings; /* leading hex digits of 16-digit recording ids */
	struct words labels; /* with any, intervals take the place of the totals */
	bool intervals; /* they do so without labels too */
	bool quiescent; /* the user says that no instrumented function was in progress */
	const struct elf_file *elf; /* its build counts as the newest; may be NULL */
	const struct elf_file *modules; /* each names the functions of its build */
	size_t module_count;
};

/* The words of one kind in a filter, and which of them have matched. */
struct matcher {
	const struct words *words;
	bool (*means)(const char *word, const char *text);
	bool *used;
};

/* Whether @id starts with the hex digits of @word. */
bool means_id(const char *word, const char *id);

struct matcher matcher_init(const struct words *words,
			    bool (*means)(const char *word, const char *text));
bool matcher_accepts(struct matcher *matcher, const char *text);

/* Frees the matcher. Returns false if a word matched no @noun, and @findings then says which. */
bool matcher_finish(struct matcher *matcher, const char *noun, struct findings *findings);

#endif
