/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The part of a capture that a command works on, arranged by build. It points
 * into the capture, which must stay unchanged while the selection lives.
 */
#ifndef PROFBUF_SELECTION_H
#define PROFBUF_SELECTION_H

#include "lib/groups.h"

/* Any one of the words may match. With none, everything does. */
struct words {
	const char **list;
	size_t count;
};

struct filter {
	struct words images; /* names */
	struct words builds; /* leading hex digits of build ids */
	struct words recordings; /* leading hex digits of 16-digit recording ids */
	struct words labels; /* closed intervals, in place of the totals */
};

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
	bool chosen; /* its counts, calls and samples are wanted */

	/*
	 * In key order, and present even if the build is not chosen: its LAYOUT and
	 * SYMBOLS records, and the other records that count towards the result.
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
	enum verdict verdict; /* the worst of its groups' */
	bool consistent; /* so are all the counters that count towards the result */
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
	struct recording *recordings; /* by id */
	size_t recording_count;
	struct build *builds; /* by name, then id */
	size_t build_count;
	struct instance *instances; /* by recording, then image number */
	size_t instance_count;
	const struct record **orphans; /* LAYOUT records whose IMAGE is lost */
	size_t orphan_count;
	struct loss *losses; /* summed by cause and detail */
	size_t loss_count;
};

/*
 * Judges the seals of the recordings that @filter lets through, and arranges
 * their records. Returns false if a word of @filter matches nothing; @findings
 * then says which. The selection must be freed either way.
 */
bool selection_init(struct selection *selection, struct capture *capture,
		    const struct filter *filter, struct findings *findings);
void selection_free(struct selection *selection);

/* What an image number means in a recording, or NULL. */
struct instance *selection_instance(const struct selection *selection, uint64_t recording,
				    uint32_t image);

/* The build, chosen or not, that an image number means in a recording, or NULL. */
struct build *selection_build(const struct selection *selection, uint64_t recording,
			      uint32_t image);

#endif
