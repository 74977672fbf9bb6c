/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The objects of the chosen builds with their counters, from which sources.h counts lines.
 * They point into a selection.
 */
#ifndef PROFBUF_PROFILE_COVERAGE_H
#define PROFBUF_PROFILE_COVERAGE_H

#include "lib/select/select.h"

/* What the user has said about where the objects' files are now. */
struct build_tree {
	struct remaps remaps;
	struct build_dirs build_dirs;
};

/* objects.c: once the objects have been used, false with a diagnostic if a part matched nothing. */
bool build_tree_matched(const struct build_tree *tree);

/* One compiled source file, combined across images, recordings and intervals. */
struct object {
	char *path; /* of the .gcda, after remapping */
	char *name; /* @path as path_confine() gives it; no other object has it */
	struct layout layout;
	const struct build *build; /* the newest that holds it */
	uint64_t sum_max; /* over its runs, the greatest arc counter of the whole image */
	uint32_t runs; /* one for each image in each recording */
	bool doubted; /* @proven may lack something */
	bool training; /* it is for -fprofile-use, which corrects counts that are not proven */
	struct records proven; /* VALUES, and the COUNTS that gcov may see; one may be cumulative */
	struct records latest; /* VALUES, the latest COUNTS whether proven or not, and HELD */
	struct object_sums *sums; /* may be NULL */
	bool *linked; /* for each edge counter, whether any image has it; NULL if all are linked */
};

NAMED_ARRAY(objects, struct object);

/* Sorted by name. A diagnostic names each that is lost, malformed or displaced by a newer build. */
void objects_init(struct objects *objects, const struct selection *selection,
		  const struct remaps *remaps);
void objects_free(struct objects *objects);

/* Decodes and combines either list of records. The caller frees the result; NULL means zeros. */
uint64_t *object_values(const struct object *object, struct records records);

/*
 * object_sums.c: afterwards @object points into no capture, but only into @object->sums. It also has
 * all the counters that were compiled, so that it combines with copies from other links.
 */
void object_add_up(struct object *object);

/* Takes NULL too. */
void object_sums_free(struct object_sums *sums);

/* proven_counts.c: whether a HELD record names only functions that @layout has. */
bool held_fits(const struct record *held, const struct layout *layout);

/*
 * Fills in the proven records of an object whose latest ones are all from @recording.
 * If the target did not prove them itself, a diagnostic says why some are left out.
 */
void object_prove(struct object *object, const struct selection *selection,
		  const struct recording *recording);

/* For each entry of the layout, whether a HELD record names it. The caller frees the list. */
bool *object_held(const struct object *object);

/* Likewise, whether the proven counts lack any of that function's. NULL means that none do. */
bool *object_unproven(const struct object *object);

/* split_cost.c: whether a result for each label fits the limits. False comes with a diagnostic. */
bool split_is_within_limits(const struct labels *labels, const struct selection *selection);

/* values.c */

struct value_count {
	uint64_t value;
	uint64_t count;
};

/* One top-N site, or one counter whose rule is to keep the minimum. */
struct value_entry {
	uint64_t total; /* of all events, listed or not; or the minimum */
	ARRAY(struct value_count) list; /* commonest first; equal counts by value */
};

/* Reads several VALUES records of one object side by side, so that it holds one entry at a time. */
NAMED_ARRAY(value_reader, struct cursor);

/* Whether a VALUES record holds exactly the entries of @layout. */
bool values_fit(const struct record *record, const struct layout *layout);

/* Takes the VALUES among @records, which fit. With none, every entry is empty. */
struct value_reader value_reader_init(struct records records);

/* Combines the next entry of each record. The caller frees its list, and in the end the reader. */
struct value_entry value_reader_next(struct value_reader reader, struct kind kind);

/*
 * object_gcda.c: gives each function its proven counts, and names those that lack some. Returns
 * false, with a diagnostic, if the compiler is unknown or the plugin's counters lack their .gcno.
 * @gcda must be freed either way.
 */
bool object_gcda(struct gcda *gcda, const struct object *object, struct gcno_finder *finder);

/*
 * For a training build whose counts are not all proven, gives them all under a stamp that only
 * the compiler accepts, and says so. Returns false for any other object.
 */
bool object_gcda_for_compiler(struct gcda *gcda, const struct object *object,
			      struct gcno_finder *finder);

/* For each function of the object's @gcno, whether the linker left none of it. May be NULL. */
bool *object_unlinked(const struct object *object, const struct gcno *gcno);

/* After either, leaves the object's .gcno in @finder, or returns false with a diagnostic. */
bool object_find_gcno(const struct object *object, struct gcno_finder *finder);

#endif
