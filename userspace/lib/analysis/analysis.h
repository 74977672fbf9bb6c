/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Questions about a selection or a profile: how much it holds, what changed between two, what
 * a call or the instrumentation costs, and whether counters fit their build. Results point into
 * what they were made from, which must outlive them.
 */
#ifndef PROFBUF_ANALYSIS_H
#define PROFBUF_ANALYSIS_H

#include "lib/analysis/verdict.h"
#include "lib/capture/ram_dump.h"
#include "lib/profile/profile.h"

/* totals.c */

/* What one build has, if it is chosen. */
struct build_totals {
	size_t objects, counters, hit, arcs;
	uint64_t calls, samples;
};

struct totals {
	const struct selection *selection;
	struct objects objects;
	size_t *hit; /* counters that are not zero, for each object */
	struct build_totals *builds; /* for each build */
	uint32_t rate;
};

static inline struct build_totals *totals_of(const struct totals *totals, const struct build *build)
{
	return &totals->builds[build - totals->selection->builds.items];
}

void totals_init(struct totals *totals, const struct selection *selection);
void totals_free(struct totals *totals);

/* time_span.c: by the target's clock. Both fields are 0 if that does not know the date. */
struct time_span selection_time_span(const struct selection *selection);

/* firmware_cost.c */

/* The count that stands for a counter that has run a lot. */
#define BUSY_COUNT 1000000

/* In bytes. Initialised data takes both. */
struct footprint {
	uint64_t ram, flash;
};

/* Bytes in one snapshot of the counters. */
struct dump_size {
	uint64_t idle; /* if all are zero */
	uint64_t busy; /* if all are BUSY_COUNT */
};

struct firmware_cost {
	const struct elf_file *elf;
	size_t objects;
	uint64_t counter_count;
	struct footprint counters;
	struct footprint tables; /* the compiler's */
	struct footprint library; /* profbuf's own, judged by the names of symbols */
	struct footprint whole; /* every section of the file */
	struct dump_size binary, text;
};

NAMED_ARRAY(firmware_costs, struct firmware_cost);

struct firmware_cost firmware_cost(const struct elf_file *elf);

/* comparison.c */

enum side {
	BEFORE,
	AFTER,
	SIDES
};

/* The points that ran on one side only. */
struct point_changes {
	struct point_list points; /* in their source's array, and in its order */
	uint64_t counts[POINT_KINDS];
};

struct file_change {
	const struct source *source;
	struct point_changes gained, lost;
};

/* A function, or the timers of one name. A side that lacks it has all zeros. */
struct change {
	char *name;
	const char *image;
	bool own; /* it is in the user's code, and is not only called by that or a caller of it */
	struct figures figures[SIDES];
	struct costs inclusive[SIDES], innermost[SIDES];
};

NAMED_ARRAY(changes, struct change);

struct comparison {
	const struct profile *sides[SIDES];
	ARRAY(struct file_change) files; /* those that changed, by image and path */
	uint64_t gained[POINT_KINDS], lost[POINT_KINDS]; /* the sums of theirs */
	struct changes functions, timers; /* by image, then name */
	unsigned int measures; /* those of stacks that the two sides can be compared by */
};

/* The name by which a function is matched with one of another profile. The caller frees it. */
char *function_plain_name(const struct function *function);

/* Files that cannot be compared are left out, with a diagnostic. */
void comparison_init(struct comparison *comparison, const struct profile *before,
		     const struct profile *after);
void comparison_free(struct comparison *comparison);

/* matches.c: whether any of @words means the function or timer. With no words, all are meant. */
bool words_mean_function(struct words words, const char *name, const char *image);

/* Whether each word means something in @a or in @b. A diagnostic names each that does not. */
bool profiles_have_functions(const struct profile *a, const struct profile *b, struct words words);

/* check_object.c */

struct difference {
	const char *kind; /* one word for programs, such as "stamp" */
	enum severity severity;
	char *function, *source; /* NULL if the .gcno has none to name */
	uint32_t line; /* in that source */
	char *text; /* gives both sides */
	char *noted, *counted; /* the value in the .gcno and in the profile, or NULL */
};

struct checked_object {
	char *path, *gcno;
	bool differs;
	size_t functions; /* that both sides have */
	ARRAY(struct difference) differences;
};

/* Fills in the rest of @object. What a damaged file lacks is no difference. Sorts @gcda. */
void check_object(struct checked_object *object, const struct gcno *gcno, struct gcda *gcda);
void checked_object_free(struct checked_object *object);

/* check.c. This starts as all zeros but for @tree and the finder's build folders. */
struct check {
	const struct build_tree *tree;
	struct gcno_finder finder;
	ARRAY(struct checked_object) objects;
	size_t unchecked; /* objects */
	bool failed; /* a file that was named could not be read */
};

void check_selection(struct check *check, const struct selection *selection);

/* Checks a .gcda, or all those under a folder. */
void check_path(struct check *check, const char *path);

#endif
