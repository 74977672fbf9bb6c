/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The arcs and samples of a selection, folded into one call graph. It points
 * into the selection, which must outlive it.
 */
#ifndef PROFBUF_CALLS_H
#define PROFBUF_CALLS_H

#include "lib/model/modules.h"

/* @caller and @callee index the graph's functions. */
struct arc {
	size_t caller;
	size_t callee;
	uint64_t site; /* the offset of the call instruction's last byte */
	uint64_t count;
	bool timed;
	uint64_t self, total; /* the callee's nanoseconds in these calls */
};

struct sample {
	size_t function;
	uint64_t offset;
	uint64_t count; /* at the graph's rate */
};

/* Sums stop at UINT64_MAX. With no functions, the selection has no arcs or samples. */
struct call_graph {
	struct target target;
	uint32_t rate; /* samples a second on each CPU; 0 without samples */
	double timing_cost; /* nanoseconds that the hooks of a timed call take */
	struct function *functions; /* those that arcs and samples mention, by place */
	size_t function_count;
	struct arc *arcs; /* by caller, site and callee */
	size_t arc_count;
	struct sample *samples; /* by function and offset */
	size_t sample_count;
	uint64_t outside; /* samples that an ELF file has no code for, which are left out */
	struct placements placements; /* of the sections of the builds' modules */
};

/*
 * Names come from the capture and from a build's ELF file. A malformed record is
 * left out whole, with a finding.
 */
void calls_fold(struct call_graph *graph, const struct selection *selection,
		struct findings *findings);
void calls_free(struct call_graph *graph);

/* Adds a note for each image with code that an ELF file would name. */
void calls_suggest_elf(const struct call_graph *graph, struct findings *findings);

#endif
