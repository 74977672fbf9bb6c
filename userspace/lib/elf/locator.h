/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Takes the addresses of a call graph to source lines, through the ELF files of
 * its images.
 */
#ifndef PROFBUF_LOCATOR_H
#define PROFBUF_LOCATOR_H

#include "lib/elf/debuginfo.h"
#include "lib/model/calls.h"

/* Starts as all zeros. */
struct locator {
	struct debuginfo *files;
	size_t file_count;
	struct region *regions;
	size_t region_count;
};

/* Finds where each file's code lies in the graph. */
void locator_bind(struct locator *locator, const struct selection *selection,
		  const struct call_graph *graph, struct findings *findings);
void locator_free(struct locator *locator);

/* The last line is always there, and has @function's own name. */
struct origin locator_find(const struct locator *locator, const struct function *function,
			   uint64_t offset);

/* Exactly one line: the head of @function. */
struct origin locator_definition(const struct locator *locator, const struct function *function);

#endif
