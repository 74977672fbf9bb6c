/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The source text that a typed word means, with the coverage and the samples of its lines.
 * A file may have either without the other.
 */
#ifndef PROFBUF_ANALYSIS_LISTING_H
#define PROFBUF_ANALYSIS_LISTING_H

#include "lib/profile/profile.h"

/* line_samples.c */

struct line_samples {
	uint32_t line;
	uint64_t count;
};

/* A function that the debug information names. */
struct definition {
	char *name;
	const char *image; /* may be NULL */
	uint32_t line;
};

/* A source file that samples fell in. */
struct sampled_file {
	char *path; /* tidy, and otherwise as the debug information has it */
	const struct elf_file *elf; /* the first that names it */
	ARRAY(struct line_samples) lines; /* by line */
	ARRAY(struct definition) functions;
};

NAMED_ARRAY(sampled_files, struct sampled_file);

/* A sample in inlined code counts for its own line, and for each line that inlined that code. */
struct sampled_files sampled_files_find(const struct profile *profile,
					const struct locator *locator);
void sampled_files_free(struct sampled_files *files);

/* @file may be NULL. */
uint64_t samples_at(const struct sampled_file *file, uint32_t line);

/* listing.c */

struct line_range {
	uint32_t first, last;
};

struct listing {
	char *name;
	const struct source *source; /* NULL without coverage */
	const struct sampled_file *sampled; /* NULL without samples */
	struct buffer text;
	ARRAY(struct line_range) ranges; /* to show, by their first lines; they may overlap */
};

struct listings {
	ARRAY(struct listing) list; /* by name */
	struct sampled_files sampled;
	uint64_t samples; /* of the whole profile */
};

/*
 * @word means files or, failing that, functions. Each whose text is missing or has changed is
 * left out, with an error. If the list is empty, there is an error that says why.
 */
void listings_init(struct listings *listings, const char *word, const struct profile *profile,
		   const struct locator *locator, const struct source_choice *choice);
void listings_free(struct listings *listings);

#endif
