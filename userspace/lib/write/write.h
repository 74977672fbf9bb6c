/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The outputs. Each reads the model or an analysis of it, and never a record.
 * Documentation/reference.md describes each JSON field, and none may change its name or meaning.
 */
#ifndef PROFBUF_WRITE_H
#define PROFBUF_WRITE_H

#include "lib/analysis/analysis.h"
#include "lib/base/json.h"
#include "lib/write/document.h"

/* How much a report shows. */
struct report_limits {
	size_t rows; /* of each table */
	size_t detailed; /* the first functions and timers, which have details */
	size_t neighbours; /* callers of each of those, and callees */
	struct words functions; /* with any, only the functions and timers that they mean */
};

/* report.c and report_diff.c */
void document_add_profile(struct document *document, const struct profile *profile,
			  const struct report_limits *limits);
void document_add_comparison(struct document *document, const struct comparison *comparison,
			     const struct report_limits *limits);

/* report_verdict.c */
void document_add_verdict(struct document *document, const struct sources *sources,
			  const struct verdict_report *verdict, const struct report_limits *limits);
void json_add_verdict(json_t *root, const struct sources *sources,
		      const struct verdict_report *verdict);

/* report_calls.c */
void document_add_call_coverage(struct document *document, const struct call_coverage *coverage,
				size_t limit);
void json_add_call_coverage(json_t *root, const struct call_coverage *coverage);

/* report_tasks.c */
void document_add_tasks(struct document *document, const struct profile *profile, size_t limit);
void json_add_tasks(json_t *root, const struct tasks *tasks);

/* report_stacks.c */
void document_add_stacks(struct document *document, const struct profile *profile,
			 const struct report_limits *limits);
void json_add_costs(json_t *json, const struct costs *costs);
void json_add_stacks(json_t *root, const struct profile *profile);

/* report_latency.c */
void document_add_latency(struct document *document, const struct profile *profile,
			  const struct report_limits *limits);
void json_add_latency(json_t *root, const struct profile *profile);

/* point_rows.c: @points are of one file, in its order. At most @limit rows list them. */
void table_add_points(struct table *table, struct point_list points, const char *relation,
		      size_t limit);

/* graphviz.c: runs dot to draw the call graph. If that fails, there is a warning. */
void document_add_graph(struct document *document, const struct profile *profile,
			const struct report_limits *limits);

/* report_json.c */
json_t *profile_json(const struct profile *profile);
json_t *comparison_json(const struct comparison *comparison);

/* These add the fields "losses" and "findings". The latter are the diagnostics so far. */
void json_add_losses(json_t *parent, const struct selection *selection);
void json_add_diagnostics(json_t *parent);

/* Where and when a profile was taken, for a server that gathers many. */
struct pprof_origin {
	const char *host; /* NULL if the profile is not for a server */
	struct time_span span; /* zeros stand for that of the selection */
};

/* The formats of "profbuf export", each in the file of its name. */
void pprof_write(const struct profile *profile, const struct locator *locator,
		 const struct pprof_origin *origin, FILE *out);
void folded_write(const struct profile *profile, const struct locator *locator, bool waiting,
		  FILE *out);
void callgrind_write(const struct profile *profile, const struct locator *locator, FILE *out);
void lcov_write(const struct profile *profile, const struct locator *locator, FILE *out);
void cobertura_write(const struct profile *profile, const struct locator *locator, FILE *out);
void export_json_write(const struct profile *profile, const struct locator *locator, FILE *out);

/*
 * gmon.c: fills two empty buffers with gmon.out and symbols.elf. @graph must have a function.
 * Returns false, with a diagnostic, if there is nothing fit to write. @repeats counts the
 * repeated records of all the files of one run, which share a limit.
 */
bool gmon_encode(const struct call_graph *graph, struct buffer *gmon, struct buffer *elf,
		 uint64_t *repeats);

/* extract.c. This starts as all zeros but for the first three. */
struct extraction {
	const struct build_tree *tree;
	const char *folder;
	bool in_place; /* each .gcda goes beside its .gcno, and not in @folder */

	/* What has been written */
	size_t objects, labels;
	size_t unpaired; /* objects that went in another folder, for lack of their .gcno */
	bool gmon;
	struct gcno_finder finder;
};

/* With a filter for intervals, writes a folder for each label. False means that nothing changed. */
bool extract(struct extraction *job, const struct selection *selection);

/* inspect.c: each of @costs is shown with the time that a dump takes at @baud. */
void inspect_print(const struct totals *totals, bool objects, struct firmware_costs costs,
		   uint32_t baud);
json_t *inspect_json(const struct totals *totals, struct firmware_costs costs, uint32_t baud);

/* annotation.c: with @outcomes, each branch and condition gets a line of its own. */
struct listings;
void listings_print(const struct listings *listings, bool outcomes, bool colour, FILE *out);

/* check.c */
void check_print(const struct check *check);
json_t *check_json(const struct check *check);

#endif
