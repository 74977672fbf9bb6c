/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_COVERAGE_H
#define PROFBUF_COVERAGE_H

#include <linux/module.h>

#include "buffer.h"

struct profbuf_covered_object;
struct profbuf_hold;
struct profbuf_lists;
struct profbuf_live;
struct profbuf_load;

/**
 * struct profbuf_coverage - the counters of one build of a module
 * @layouts: each object's LAYOUT payload, which outlives the module
 * @openings: what never changes in each object's records, ready to be copied; or empty
 * @objects: each object's share of @layouts and of the counters
 * @nr_objects: in @objects
 * @refused: objects from an unknown compiler
 * @refused_version: that compiler's version word
 * @can_tear: some counters are the compiler's own, from which gcov derives by subtraction
 * @by_clang: Clang instrumented some of the objects
 * @tears_per_cpu: some of the compiler's own counters are per-CPU
 * @needs_proof: during a read, some of the compiler's own counters have changed
 * @settling: @total is being brought up to date, which a panic has to finish
 * @nr_runs: the arrays that the counters are in
 * @holds: for each of those, if @can_tear; else NULL
 * @nr_counters: in @base, @total and @marked
 * @has_bits: some of them are bit sets
 * @base: what to add to the module's own counters: earlier loads, less any reset
 * @total: the counts as they were last read
 * @marked: @total at the last mark
 * @live: the module's own counters, or NULL while it is not loaded
 * @lists: its top-N lists and time order, or NULL
 *
 * The module's own sums are never written, so there is no update to lose. Its bit sets
 * are emptied into @total at each read. They have no @base, and @marked lacks the bits
 * that were seen again since the mark, so @total - @marked is the open interval for both.
 */
struct profbuf_coverage {
	struct profbuf_buffer layouts;
	struct profbuf_buffer openings;
	struct profbuf_covered_object *objects;
	u32 nr_objects;
	u32 refused;
	u32 refused_version;
	bool can_tear;
	bool by_clang;
	bool tears_per_cpu;
	bool needs_proof;
	bool settling;
	size_t nr_runs;
	struct profbuf_hold *holds;
	size_t nr_counters;
	bool has_bits;
	u64 *base;
	u64 *total;
	u64 *marked;
	struct profbuf_live *live;
	struct profbuf_lists *lists;
};

int profbuf_coverage_init(struct profbuf_coverage *coverage, const struct profbuf_load *load);
void profbuf_coverage_prepare(struct profbuf_coverage *coverage, u32 image);
void profbuf_coverage_uninit(struct profbuf_coverage *coverage);

static inline bool profbuf_coverage_empty(const struct profbuf_coverage *coverage)
{
	return !coverage->nr_objects && !coverage->refused;
}

bool profbuf_coverage_same_build(const struct profbuf_coverage *a,
				 const struct profbuf_coverage *b);
void profbuf_coverage_resume(struct profbuf_coverage *coverage, struct profbuf_coverage *reloaded);
void profbuf_coverage_retire(struct profbuf_coverage *coverage);

/* Updating @total takes two steps, between which profbuf_proof_take() can come. */
void profbuf_coverage_copy(struct profbuf_coverage *coverage);
void profbuf_coverage_settle(struct profbuf_coverage *coverage);

void profbuf_coverage_mark(struct profbuf_coverage *coverage);
void profbuf_coverage_reset(struct profbuf_coverage *coverage);

bool profbuf_coverage_is_whole(const struct profbuf_coverage *coverage, u32 interval);
void profbuf_coverage_put_layouts(struct profbuf_encoder *enc,
				  const struct profbuf_coverage *coverage, u32 image);
void profbuf_coverage_put_counts(struct profbuf_encoder *enc,
				 const struct profbuf_coverage *coverage, u32 image);
void profbuf_coverage_put_interval(struct profbuf_encoder *enc,
				   const struct profbuf_coverage *coverage, u32 image,
				   u32 interval);

#endif
