/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The objects of the chosen builds, combined by path across images, recordings
 * and intervals. Values are decoded on demand, one object at a time.
 */
#ifndef PROFBUF_OBJECTS_H
#define PROFBUF_OBJECTS_H

#include "lib/base/paths.h"
#include "lib/model/layout.h"
#include "lib/model/selection.h"

struct object {
	char *path; /* of the .gcda, after remapping */
	char *name; /* @path as path_confine() gives it; no other object has it */
	struct layout layout;
	const struct build *build; /* the newest that holds it */
	uint32_t runs; /* one for each image in each recording */
	uint64_t sum_max; /* over those runs, the greatest arc counter of the whole image */
	const struct record **counts; /* VALUES, and COUNTS that are whole; one may be cumulative */
	size_t count_records;
	const struct record **read; /* VALUES, the latest COUNTS whether whole or not, and HELD */
	size_t read_records;
	bool doubted; /* @counts may lack something */
	bool training; /* it is for -fprofile-use, which corrects counts that are not whole */
	struct object_sums *sums; /* see condense.h; may be NULL */
};

struct objects {
	struct object *list; /* by name */
	size_t count;
};

/* Objects that are lost, malformed or displaced by a newer build are named in @findings. */
void objects_init(struct objects *objects, const struct selection *selection,
		  const struct remaps *remaps, struct findings *findings);
void objects_free(struct objects *objects);

/* A view of @object with its latest counts, whole or not. Those must never reach gcov. */
struct object object_as_read(const struct object *object);

/* The combined values, which the caller frees. NULL stands for all zeros. */
uint64_t *object_values(const struct object *object);

#endif
