/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Joins the .ko files that a user gives to the builds in a capture, and works out where the
 * kernel put each of their sections.
 */
#ifndef PROFBUF_MODULES_H
#define PROFBUF_MODULES_H

#include "lib/elf/elffile.h"
#include "lib/model/functions.h"

struct placement {
	const struct elf_section *section; /* of the build's module */
	struct place start;
};

struct placements {
	struct placement *list;
	size_t count;
};

/* Gives each build the file of @filter that has its id. */
void modules_attach(struct selection *selection, const struct filter *filter);

/* Whether each file of @filter is a build in one of the selections. @findings says if not. */
bool modules_all_used(const struct filter *filter, const struct selection *const *selections,
		      size_t count, struct findings *findings);

/*
 * Adds the sections of @build's module whose places are known to @placements, and their functions
 * to @symbols. The capture's own symbols for the build are those in @symbols from @first on.
 */
void modules_place(const struct build *build, struct symbols *symbols, size_t first,
		   struct placements *placements);

#endif
