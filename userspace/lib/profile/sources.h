/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The coverage half of the model: the user's source files, with a count for each line, function,
 * branch and condition, and the tests that reach them. It points into a selection.
 */
#ifndef PROFBUF_PROFILE_SOURCES_H
#define PROFBUF_PROFILE_SOURCES_H

#include "lib/profile/coverage.h"

struct file_pattern {
	const char *glob;
	bool used; /* it has matched a source */
};

NAMED_ARRAY(file_patterns, struct file_pattern);

/* What the user has said about the sources. All zeros but for @tree gives the defaults. */
struct source_choice {
	const struct build_tree *tree;
	struct file_patterns include, exclude;
	bool all; /* keep the headers of the kernel and the toolchain too */
	const char *root; /* the absolute path of the repository; NULL finds it */
	struct words saved; /* results of "export --format json" to add */
	bool past; /* those are of an earlier commit, so the sources may well have changed */
	bool by_test; /* find out what each label reaches */
};

enum point_kind {
	POINT_LINE,
	POINT_FUNCTION,
	POINT_BRANCH,
	POINT_CONDITION, /* one outcome, true or false, of one term of a decision */
	POINT_COUNTER, /* all that is known of an object with no .gcno */
	POINT_KINDS
};

/* Such as "lines". */
extern const char *const point_plurals[POINT_KINDS];

/* Something that coverage counts. Of bare counters, only those that are not zero have one. */
struct point {
	enum point_kind kind;
	uint32_t line; /* for a function, its first */
	union {
		uint32_t
			index; /* of a branch or condition in its line, or a counter in its object */
		uint32_t last_line; /* of a function; 0 if the compiler does not say */
	};
	bool unlinked; /* it is a function that the linker discarded from every image */
	const char *name; /* of a function */
	uint64_t count; /* over all the objects that have it */
};

/* The parts of a condition's index. @decision numbers those of one line. */
#define CONDITION_INDEX(decision, terms, term, is_false) \
	((decision) << 16 | (terms) << 8 | (term) << 1 | (is_false))
#define CONDITION_DECISION(index) ((index) >> 16)
#define CONDITION_TERMS(index) ((index) >> 8 & 0xff)
#define CONDITION_TERM(index) ((index) >> 1 & 0x7f)
#define CONDITION_IS_FALSE(index) (1 & (index))

NAMED_ARRAY(points, struct point);

/* For each kind of point, how many ran and how many there are. */
struct hits {
	uint64_t hit[POINT_KINDS], total[POINT_KINDS];
};

/* The intervals that have one label. */
struct test {
	const char *label;
	const char *name; /* as lcov wants it */
};

/* Says that a test ran a point, and how often. */
struct reach {
	uint32_t point, test; /* indexes */
	uint64_t count;
};

NAMED_ARRAY(reaches, struct reach);

enum text_state {
	TEXT_MISSING,
	TEXT_CHANGED, /* since the build, so the counts are not those of its lines */
	TEXT_CURRENT,
};

/* Where a source's counts come from. The first decides which text the others must have. */
enum origin {
	FROM_NEWEST_BUILD,
	FROM_OLDER_BUILD,
	FROM_SAVED_RESULT,
};

/* A source file, or an object with no .gcno. Its texts belong to the struct sources. */
struct source {
	const char *image;
	const char *path; /* as the compiler had it */
	const char *name; /* from the root, if it lies there, and otherwise absolute */
	const char *found; /* where it is now; NULL with TEXT_MISSING */
	enum text_state state;
	uint32_t checksum; /* of the text that was compiled; 0 if unknown */
	struct span line_checksums; /* a uint32_t for each line of that text, if it is known */
	struct points points; /* in the order of point_compare() */
	struct hits hits;
	struct reaches reaches; /* by point, then test; only in the list @merged */

	bool bare; /* it is an object with no .gcno */
	uint32_t stamp; /* if so */
	uint32_t zero_counters; /* likewise */

	/* private: */
	enum origin origin;
	bool of_kernel; /* it was compiled against a kernel's headers */
	bool left_out;
	struct timespec built; /* the time of its oldest .gcno */
	size_t merged; /* the number of points when repeats were last merged */
};

NAMED_ARRAY(source_list, struct source);

struct covered_image {
	const char *name;
	struct source_list files;
	struct hits hits;
};

struct sources {
	const char *root; /* absolute */
	struct source_list files; /* in the order of source_compare() */
	ARRAY(struct covered_image) images; /* by name */
	struct source_list merged; /* by name; a header that two images share is here once */
	struct hits hits; /* of those */
	ARRAY(struct test) tests; /* only if the choice asked for them */
	struct set texts;
};

/* sources.c */

void sources_init(struct sources *sources, const struct selection *selection,
		  const struct source_choice *choice);
void sources_free(struct sources *sources);

/* Once the sources have been used: false, with a diagnostic, if an option matched nothing. */
bool source_choice_matched(const struct source_choice *choice);

/* The item of @sources->merged with this name, or NULL. */
struct source *sources_find(const struct sources *sources, const char *name);

/* By image, then name. */
int source_compare(const void *left, const void *right);

/* points.c */

/* By kind. Then functions go by name, and the others by line and index. */
int point_compare(const void *left, const void *right);

/* Repeats are added up, by source_merge_points() at the latest. */
void source_add_point(struct source *source, struct point point);
void source_merge_points(struct source *source);

/* The source's points of one kind; and of a kind other than functions, those on one line. */
struct points source_points(const struct source *source, enum point_kind kind);
struct points source_points_at(const struct source *source, enum point_kind kind, uint32_t line);

/* The tests that ran one of the source's points. */
struct reaches source_reaches(const struct source *source, const struct point *point);

void hits_add(struct hits *hits, struct points points);

/* source_text.c */

/* Reads the text that was compiled. Returns false if that is missing, or has changed. */
bool source_read(const struct source *source, struct buffer *text);

/* The checksum of one line of that text, or 0 if there is no such line or it is not known. */
uint32_t source_line_checksum(const struct source *source, uint32_t line);

static inline size_t source_line_count(const struct source *source)
{
	return source->line_checksums.size / sizeof(uint32_t);
}

#endif
