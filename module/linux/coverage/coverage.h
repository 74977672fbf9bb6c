/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the files of coverage share. profbuf.lock protects all of it.
 */
#ifndef PROFBUF_COVERAGE_H
#define PROFBUF_COVERAGE_H

#include "kind.h"

/* percpu.c: a loaded module's per-CPU counters, in chunks that alloc_percpu() can give. */
struct profbuf_percpu {
	unsigned int nr_chunks;
	struct profbuf_chunk {
		/* Where the compiler's table says that they are. Atomic updates land here. */
		const u64 *shared;
		/* Where the plugin's updates land, and the module's own word that leads there. */
		u64 __percpu *copies;
		u64 __percpu **pointer;
		u32 count;
	} chunks[];
};

struct profbuf_percpu *profbuf_percpu_attach(const struct module *mod);
void profbuf_percpu_detach(struct profbuf_percpu *percpu);
void profbuf_percpu_free(struct profbuf_percpu *percpu);
void profbuf_percpu_exit(void);

/* counter_map.c: counters that are next to each other in a module, and their place in the copy. */
struct profbuf_array {
	const u64 *values;
	size_t count;
	u64 *copy;
	/* They are a function's bit sets, which combine by OR. */
	bool bits;
};

/* Where a loaded module's counters are, and a copy of them as they were last read. */
struct profbuf_counter_map {
	const struct profbuf_percpu *percpu;
	u64 *copy;
	/* A few long ranges that cover @arrays, in order of address. */
	struct profbuf_array *extents;
	size_t nr_extents;
	/* Each function's counters in the stream's order. Each chunk of @percpu follows those. */
	size_t nr_arrays;
	struct profbuf_array arrays[];
};

struct profbuf_counter_map *profbuf_map_alloc(size_t nr_arrays,
					      const struct profbuf_percpu *percpu);
int profbuf_map_finish(struct profbuf_counter_map *map);
void profbuf_map_free(struct profbuf_counter_map *map);
bool profbuf_map_may_hold(const struct profbuf_counter_map *map, unsigned long address);
void profbuf_map_copy(const struct profbuf_counter_map *map);

/* fast_encode.c: the start of a record, which is the same in every snapshot. */
struct profbuf_prefix {
	/* Where its bytes are in a buffer, in the binary form. */
	size_t start;
	u32 size;
	/* The encoder's checksum after them. */
	u32 crc;
};

void profbuf_prefix_end(struct profbuf_writer *writer, struct profbuf_prefix *prefix,
			const u8 *data, size_t size);
void profbuf_fast_encode(struct profbuf_writer *writer, const struct profbuf_buffer *prefixes,
			 const struct profbuf_prefix *prefix, const u64 *counters, size_t count);

/*
 * hold_back.c: the state of one array of counters. It is all zero unless they are the compiler's
 * own counters of a flow graph, which can be torn.
 */
struct profbuf_hold {
	/* The function's place in its object's layout. */
	u32 function;
	bool can_tear;
	/* They are for -fprofile-use, which corrects torn counts, so they are only flagged. */
	bool training;
	/* The latest copy of them is known to be consistent. */
	bool consistent;
	/* The total is that of an earlier copy; with @training, of one that may be torn. */
	bool held_back;
	/* They were held back at the reset or the last mark, so that is applied at release. */
	bool awaits_reset;
	bool awaits_mark;
	/* Set likewise, and kept after release: the recording or the interval lacks some counts. */
	bool missed_reset;
	bool missed_mark;
};

/* An object's share of its image's layouts, arrays and counters. */
struct profbuf_covered_object {
	/* Its LAYOUT payload, which begins with the path. */
	size_t layout_start;
	u32 layout_size;
	u32 path_size;
	size_t first_array;
	u32 nr_arrays;
	size_t first_counter;
	u32 nr_counters;
	/* Its counters are the compiler's own. */
	bool can_tear;
	/*
	 * All of its LAYOUT record but the trailer, and its COUNTS record up to the first counter.
	 */
	struct profbuf_prefix layout;
	struct profbuf_prefix counts;
};

/*
 * The counters of one image.
 *
 * The module's own sums are never written, so there is no update to lose. Its bit sets
 * are emptied into @total at each read. They have no @base, and @marked lacks the bits
 * that were seen again since the mark, so @total - @marked is the open interval for both.
 */
struct profbuf_coverage {
	struct profbuf_covered_object *objects;
	u32 nr_objects;
	struct profbuf_buffer layouts;
	/* The objects' record prefixes; or empty, if there was no memory for them. */
	struct profbuf_buffer prefixes;
	/* Objects from an unknown compiler, and its version word. */
	u32 refused;
	u32 refused_version;

	/* Each of these is true if it holds for any object. */
	bool can_tear;
	bool tears_per_cpu;
	bool by_clang;
	bool training;
	bool has_bits;

	/* NULL while the module is not loaded. */
	struct profbuf_counter_map *map;
	size_t nr_arrays;
	/* One for each array if @can_tear, and otherwise NULL. */
	struct profbuf_hold *holds;
	/* During a read: the counters must be copied again, with the machine stopped. */
	bool needs_stop;
	/* @total is being brought up to date, which a panic has to finish. */
	bool committing;

	size_t nr_counters;
	/* What to add to the module's own counters: earlier loads, less any reset. */
	u64 *base;
	/* The counts as they were last read, and as they were at the last mark. */
	u64 *total;
	u64 *marked;
};

/* coverage.c */
struct profbuf_coverage *profbuf_coverage_of(const struct profbuf_image *image);

/* objects.c */
int profbuf_coverage_scan(struct profbuf_coverage *coverage, const struct module *mod);
int profbuf_coverage_build(struct profbuf_coverage *coverage, const struct module *mod,
			   const struct profbuf_percpu *percpu);
void profbuf_coverage_free(struct profbuf_coverage *coverage);

/* encode.c */
void profbuf_coverage_make_prefixes(struct profbuf_coverage *coverage, struct profbuf_image *image);
void profbuf_coverage_describe(struct profbuf_image *image, struct profbuf_encoder *enc);
void profbuf_coverage_encode(struct profbuf_image *image, struct profbuf_encoder *enc,
			     u32 interval);

/* hold_back.c */
bool profbuf_holds_changed(const struct profbuf_coverage *coverage);
void profbuf_holds_set_consistent(struct profbuf_coverage *coverage, bool consistent);
void profbuf_holds_set_torn(struct profbuf_coverage *coverage, unsigned long counter);
void profbuf_hold_commit(struct profbuf_coverage *coverage, size_t array, size_t index);
void profbuf_holds_mark(struct profbuf_coverage *coverage);
void profbuf_holds_reset(struct profbuf_coverage *coverage);

/* torn.c */
void profbuf_find_torn_counters(void);

#endif
