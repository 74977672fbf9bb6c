/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The compiler's two files, and the counts that gcov makes of them. A .gcno describes each
 * function's flow graph and lines. A .gcda holds counters for some of that graph's edges.
 * Both are untrusted: a parser's memory follows the size of the file, whatever that claims.
 */
#ifndef PROFBUF_FORMAT_GCOV_H
#define PROFBUF_FORMAT_GCOV_H

#include <profbuf/gcc.h>
#include <profbuf/notes.h>

#include "lib/base/files.h"

/* compiler.c */

struct compiler_name {
	char text[48];
};

/* Such as "GCC 12.2", for an enum profbuf_compiler and a version word. */
struct compiler_name compiler_name(uint32_t compiler, uint32_t version);

/* The release of GCC whose format Clang imitates, such as 48 for 4.8, or -1. */
int clang_format_version(uint32_t version);

/* gcov_file.c: what the two files share. A read that fails works as a cursor's does. */

#define GCOV_NOTES_MAGIC 0x67636e6f
#define GCOV_DATA_MAGIC 0x67636461
#define GCOV_TAG_COUNTERS(kind) (0x01a10000 + ((uint32_t)(kind) << 17))
#define GCOV_TAG_OBJECT_SUMMARY 0xa1000000
#define GCOV_TAG_PROGRAM_SUMMARY 0xa3000000

/* The version word of Clang's own dialect. Clang can also write that of a GCC. */
#define GCOV_VERSION_CLANG 0x3430382a

struct gcov_file {
	struct cursor cursor;
	bool big_endian;
	unsigned int length_unit; /* bytes in one unit of a record's or a string's length */
	uint32_t version, stamp;
};

struct gcov_record {
	uint32_t tag;
	uint64_t zeros; /* bytes of counters that were left out, because all are zero */
	struct gcov_file body;
};

/* Reads as far as the stamp, which every version has. Returns false for any other file. */
bool gcov_identify(struct gcov_file *file, struct span bytes, uint32_t magic);

/* Reads the whole header. Returns NULL, or what is wrong, which the caller frees. */
char *gcov_open(struct gcov_file *file, struct span bytes, uint32_t magic);

/* Returns false at the end, or with the file's cursor bad if it ends within a record. */
bool gcov_next(struct gcov_file *file, struct gcov_record *record);

uint32_t gcov_word(struct gcov_file *file);
struct span gcov_string(struct gcov_file *file);

/* Says that @file is cut short, or else that its last record is damaged. The caller frees it. */
char *gcov_problem(const struct gcov_file *file, struct span bytes);

/* What both files say of a function, to show that they mean the same one. */
struct function_id {
	uint32_t ident, line_checksum, graph_checksum;
};

struct function_id gcov_function_id(struct gcov_file *file);

/* gcno.c */

#define ENTRY_BLOCK 0
#define EXIT_BLOCK 1

/* gcov calls this an arc, which here is a call site and its callee. */
struct edge {
	uint32_t from, to;
	uint32_t flags; /* PROFBUF_EDGE_* */
};

/* One line of one block. A block lists its lines in runs, each of which lies in one source. */
struct block_line {
	const char *source;
	uint32_t line, block;
	bool starts_run;
	uint32_t empty_runs; /* that follow it */
};

/* A Boolean expression whose conditions are measured, for MC/DC. */
struct decision {
	uint32_t block;
	uint32_t terms; /* 1 to 64 */
	uint32_t index; /* of its pair of bit sets, among the function's */
};

struct gcno_function {
	struct function_id id;
	char *name;
	const char *source;
	uint32_t first_line, last_line; /* Clang's own dialect has no last line, and gives 0 */
	size_t last_line_offset; /* in the file */
	bool artificial; /* made by the compiler; gcov leaves it out */
	uint32_t block_count;
	ARRAY(struct edge) edges; /* in the order of their counters */
	size_t counter_count;
	ARRAY(struct block_line) lines;
	ARRAY(struct decision) decisions; /* by block */
};

/* Where a function's words for conditions or for paths are, among the object's. */
struct bit_set {
	uint32_t ident, kind, first, count;
};

struct addition {
	uint32_t to, from;
};

/*
 * The record that profbuf's plugin adds. Its additions work on a list of values: first the
 * target's counters, then the count of each edge, and then partial sums.
 */
struct gcno_sums {
	uint32_t counters, bit_words; /* on the target */
	size_t edges, values;
	ARRAY(struct bit_set) bit_sets; /* in the order of their functions */
	ARRAY(struct addition) additions;
};

struct source_checksum {
	const char *source;
	uint32_t checksum;
};

/* Names of sources have no "." or inner "..", and equal names have equal addresses. */
struct gcno {
	uint32_t version, stamp;
	bool clang;
	bool direct; /* profbuf's plugin wrote it, and it has @sums */
	struct gcno_sums sums;
	char *folder; /* where the compiler ran; may be empty */
	ARRAY(struct gcno_function) functions;
	struct set sources;
	ARRAY(struct source_checksum) checksums; /* only from the plugin */
	bool opened; /* the header is good */
	char *problem; /* if not NULL, only the functions before it are here */
};

/* The result does not need @bytes, and must be freed even if this returns false. */
bool gcno_parse(struct gcno *gcno, struct span bytes);
void gcno_free(struct gcno *gcno);

/* What profbuf_text_checksum() gave for one of its sources at the build, or 0 if unknown. */
uint32_t gcno_checksum(const struct gcno *gcno, const char *source);

/* The decision that ends in @block, or NULL. */
const struct decision *gcno_decision(const struct gcno_function *function, uint32_t block);

/* Orders pointers to functions by their source and first line. */
int gcno_compare_starts(const void *left, const void *right);

/* Edits the @file that @gcno came from, so that lcov 2 accepts it. No count changes. */
void gcno_align_last_lines(const struct gcno *gcno, struct buffer *file);

/*
 * gcno_sums.c: the counts that a .gcda has for each function in turn, from the plugin's
 * @counters, which may be NULL if all are zero. With @hits, they say only whether code ran.
 * The caller frees the result.
 */
uint64_t *gcno_count_edges(const struct gcno *gcno, const uint64_t *counters, bool hits);

/* gcno_search.c */

/* A folder that a build tree has moved to. */
struct build_dir {
	const char *path;
	bool searched;
	bool used; /* it held a file of the name that a search wanted */
};

NAMED_ARRAY(build_dirs, struct build_dir);

/* From worst to best. */
enum gcno_status {
	GCNO_MISSING,
	GCNO_STALE,
	GCNO_FOUND,
};

/* Starts as all zeros but for @build_dirs, and serves any number of searches. */
struct gcno_finder {
	struct build_dirs build_dirs;
	size_t unmatched; /* searches by gcno_require() that failed */

	/* What the last search found */
	enum gcno_status status;
	char *path;
	bool readable; /* if so and it is missing, the file is no .gcno */
	const char *problem; /* if it is missing */
	uint32_t stamp; /* if it is stale */
	struct buffer contents; /* if it is found */
	struct gcno parsed; /* by gcno_found() */

	/* private: */
	unsigned int depth; /* leading parts that the last path lost under a build folder */
	bool listed; /* the build folders have been walked, for @files */
	ARRAY(struct listed_gcno) files; /* by file name */
};

/*
 * Looks for each ending of @path in each build folder, and then for its file name at any depth.
 * With no build folder, it looks at @path, and for its endings in the root and the current folder.
 */
bool gcno_find(struct gcno_finder *finder, const char *path, uint32_t stamp);

/* The same, with a diagnostic unless it is found. */
bool gcno_require(struct gcno_finder *finder, const char *path, uint32_t stamp);

/* The diagnostic for a search for @path that found no .gcno at all. */
void gcno_report_missing(const struct gcno_finder *finder, const char *path);

/* The finder's contents, parsed. The result lasts until the next search. */
const struct gcno *gcno_found(struct gcno_finder *finder);

/* Also says what to do, if any search was unmatched. */
void gcno_finder_finish(struct gcno_finder *finder);
void gcno_finder_free(struct gcno_finder *finder);

/* gcda.c and gcda_write.c: the counts of one object, in the shape that a .gcda gives them. */

struct gcda_counters {
	uint32_t kind; /* enum profbuf_gcc_kind */
	size_t count;
	uint64_t *values; /* NULL if all are zero */
};

struct gcda_function {
	struct function_id id;
	bool present; /* if not, the linker kept another object's copy and the rest is zero */
	ARRAY(struct gcda_counters) counters;
};

struct gcda {
	bool clang, big_endian;
	uint32_t version, stamp, checksum;
	uint32_t runs;
	uint64_t sum_max;
	ARRAY(struct gcda_function) functions;
	bool opened; /* the header is good */
	char *problem; /* if not NULL, only the functions before it are here */
};

/* Gives the last function a copy of @values, which may be NULL if all are zero. */
void gcda_add_counters(struct gcda *gcda, uint32_t kind, const uint64_t *values, size_t count);

/* Reads only the counters of flow graphs. @gcda must be freed even if this returns false. */
bool gcda_parse(struct gcda *gcda, struct span bytes);

/* Replaces the contents of @file. The version word must be one that profbuf knows. */
void gcda_write(const struct gcda *gcda, struct buffer *file);

/* Orders the functions for gcda_find(), which gives NULL if none has that number. */
void gcda_sort(struct gcda *gcda);
const struct gcda_function *gcda_find(const struct gcda *gcda, uint32_t ident);

/* The function's counters of one kind; all zeros if it has none. */
struct gcda_counters gcda_counters(const struct gcda_function *function, uint32_t kind);

void gcda_free(struct gcda *gcda);

/* flow.c: the count of every edge and block of one function. Counts are signed, as in gcov. */

NAMED_ARRAY(indexes, uint32_t);

struct flow_block {
	int64_t count; /* that of ENTRY_BLOCK says how often the function was called */
	struct indexes in, out; /* of edges; @out is in the order of their targets */
};

struct flow {
	const struct gcno_function *function;
	ARRAY(struct flow_block) blocks;
	int64_t *edges; /* a count for each of the function's */
	uint32_t *indexes; /* the memory of the blocks' lists */
};

/* From best to worst. */
enum flow_fault_kind {
	FLOW_SOUND,
	FLOW_EXTRA_RETURNS, /* a negative fake edge: fork(), setjmp(), or a reset during a call */
	FLOW_NEGATIVE, /* a negative edge that was derived */
	FLOW_UNBALANCED, /* counters on all sides of a block disagree */
	FLOW_OVERFLOW, /* a counter with its top bit set */
};

struct flow_fault {
	enum flow_fault_kind kind;
	uint32_t block;
	int64_t count; /* of the edge that leaves @block, or what enters less what leaves */
};

/*
 * Takes time in proportion to the graph. @counted may be NULL for a function that never
 * ran. Returns false if it has the wrong number of counters, or if they leave an edge open.
 * @flow must be freed either way.
 */
bool flow_solve(struct flow *flow, const struct gcno_function *function,
		const struct gcda_function *counted);
void flow_free(struct flow *flow);

/* The worst fault of a solved graph. A block can be negative only if an edge is. */
struct flow_fault flow_judge(const struct flow *flow);

/* line_counts.c */

/*
 * Functions that start on one line, such as those of one macro, each have their own
 * copy of their lines. gcov's JSON lists the copies, and its text adds them up.
 */
struct line_count {
	const char *source;
	uint32_t number;
	int64_t count;
	size_t first_branch, branch_count;
	size_t first_outcome, outcome_count;
};

/* The terms of one decision that have been shown to decide it, as bit sets. */
struct outcome {
	uint32_t terms;
	uint64_t when_true, when_false;
};

struct line_counts {
	ARRAY(struct flow) functions; /* in the order of the .gcno, but for artificial ones */
	ARRAY(struct line_count) lines; /* by source, then number */
	ARRAY(int64_t) branches; /* how often each was taken */
	ARRAY(struct outcome) outcomes;
};

/*
 * The result points into @gcno. A function that the sorted @gcda lacks never ran. The stamps are
 * the caller's to compare. Returns NULL or why it failed, and @counts must be freed either way.
 */
const char *line_counts_init(struct line_counts *counts, const struct gcno *gcno,
			     const struct gcda *gcda);
void line_counts_free(struct line_counts *counts);

/*
 * line_loops.c: how often the line with these sorted @blocks ran. The work is taken from
 * *@steps, and the result is void once they run out.
 */
uint64_t line_executions(const struct flow *flow, struct indexes blocks, int64_t *steps);

#endif
