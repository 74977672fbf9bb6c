/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One object's functions, lines and branches, with the counts that gcov gives them,
 * or llvm-cov for Clang's. For an object of a capture, gcda_write() gives the bytes
 * that counters_parse() takes.
 */
#ifndef PROFBUF_COVERAGE_H
#define PROFBUF_COVERAGE_H

#include "lib/gcov/flow.h"

/*
 * Functions that start on one line, such as those of one macro, each have their own
 * copy of their lines. gcov's JSON lists the copies, and its text adds them up.
 */
struct covered_line {
	const char *source;
	uint32_t number;
	const struct noted_function *owner; /* of such a copy, or NULL */
	int64_t count;
	size_t first_branch, branch_count;
};

struct coverage {
	struct flow *functions; /* in the order of the notes, but for artificial ones */
	size_t function_count;
	struct covered_line *lines; /* by source, then number */
	size_t line_count;
	int64_t *branches; /* how often each was taken */
	size_t branch_count;
};

/*
 * The result points into @notes. A function that @counters lacks never ran. The stamps are
 * the caller's to compare. Returns NULL or the reason why it failed, and @coverage must be
 * freed either way.
 */
const char *coverage_init(struct coverage *coverage, const struct notes *notes,
			  const struct counters *counters);
void coverage_free(struct coverage *coverage);

#endif
