/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The part of a capture that a command works on, arranged by build. It points
 * into the capture, which must stay unchanged while the selection lives.
 * Records, and so the slots and seals of groups, are reached only through batch.h.
 */
#ifndef PROFBUF_SELECTION_H
#define PROFBUF_SELECTION_H

#include "lib/model/filter.h"
#include "lib/stream/groups.h"
#include "lib/stream/pool.h"

/* One build of one image, across the selected recordings. */
struct build {
	char *name;
	char *id; /* in hex; may be empty */
	uint64_t flags; /* PROFBUF_IMAGE_*, at the latest load */
	uint64_t time; /* of the latest load */
	uint64_t arrival; /* settles equal times */
	uint64_t loads;
	struct target target;
	bool superseded; /* a newer build of this image is used in its place */
	bool chosen; /* its counts are wanted */
	bool profiled; /* so are its calls and samples */
	bool can_tear; /* it has counters of the compiler's own, and not only the plugin's */
	bool has_figures; /* and is not only named, as an image that callers are in is */
	const struct elf_file *elf; /* the filter's, if that is this build */
	const struct elf_file *module; /* likewise, from the filter's modules */

	/*
	 * Those of the present batch that selection_wants(), in key order, even if
	 * the build is not chosen.
	 */
	const struct record **records;
	size_t record_count;
};

struct recording {
	uint64_t id;
	bool anonymous;
	struct target target; /* if its record is lost: machine 0, 64-bit, little-endian */
	struct group *groups;
	size_t group_count;
	uint32_t folded; /* intervals that only the totals hold */
	enum verdict verdict; /* the worst of its chosen groups' */
	bool consistent; /* so are all the counters that count towards the result */
};

/* One interval of one recording. */
struct interval {
	const struct recording *recording;
	const struct group *group;
};

/* One image of one recording. */
struct instance {
	const struct recording *recording;
	uint32_t number;
	uint64_t arrival;
	struct image image;
	struct build *build;
};

struct selection {
	const struct capture *capture;
	struct capture deltas; /* what groups hold in place of cumulative records */
	uint64_t bytes; /* of the payloads of the capture's distinct records */
	uint64_t batch_size; /* in the spool; at least that of the largest recording */
	struct pool names; /* for the spans of recordings, groups and instances */
	bool totals; /* and not single intervals */
	bool quiescent; /* as in the filter */
	struct recording *recordings; /* by id */
	size_t recording_count;
	struct build *builds; /* by name, then id */
	size_t build_count;
	struct instance *instances; /* by recording, then image number */
	size_t instance_count;
	const struct record **orphans; /* in a batch: LAYOUT records whose IMAGE is lost */
	size_t orphan_count;
	struct loss *losses; /* summed by cause and detail */
	size_t loss_count;
};

/*
 * Judges the seals of the recordings that @filter lets through, and arranges
 * their records. Returns false if a word of @filter, or its ELF file, matches
 * nothing, or if there are too many images; @findings then says which. The
 * selection must be freed either way.
 */
bool selection_init(struct selection *selection, struct capture *capture,
		    const struct filter *filter, struct findings *findings);
void selection_free(struct selection *selection);

/* The chosen intervals, by recording and number. The caller frees the list. */
struct interval *selection_intervals(const struct selection *selection, size_t *count);

/*
 * Selects some of those, in the same order, at a cost that does not grow with the
 * others. @filter is the one that made @whole, and must have asked for intervals.
 */
void selection_narrow(struct selection *part, const struct selection *whole,
		      const struct filter *filter, const struct interval *intervals, size_t count,
		      struct findings *findings);

/* Whether a record of @group is a LAYOUT, SYMBOLS, or another that counts towards the result. */
bool selection_wants(const struct selection *selection, const struct group *group,
		     const struct record *record);

/* What an image number means in a recording, or NULL. */
struct instance *selection_instance(const struct selection *selection, uint64_t recording,
				    uint32_t image);

/* The build, chosen or not, that an image number means in a recording, or NULL. */
struct build *selection_build(const struct selection *selection, uint64_t recording,
			      uint32_t image);

#endif
