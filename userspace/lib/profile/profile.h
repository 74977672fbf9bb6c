/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one model that every report, screen and export reads: functions with their calls, samples
 * and times, the named timers, and coverage. It points into a selection, which must outlive it.
 */
#ifndef PROFBUF_PROFILE_H
#define PROFBUF_PROFILE_H

#include <profbuf/scope.h>

#include "lib/profile/sources.h"

/* An address in an image. With no build, @section is an enum profbuf_caller and @offset is 0. */
struct location {
	const struct build *build;
	uint32_t section;
	uint64_t offset;
};

/* Times are in nanoseconds, and sums stop at UINT64_MAX. */
struct figures {
	uint64_t calls;
	uint64_t samples;
	uint64_t self; /* measured by the timing hooks; 0 unless @timed */
	uint64_t total; /* likewise; a recursion counts once */
	bool timed;
};

/* What stacks have measured, by enum profbuf_measure. Times are in nanoseconds. */
struct costs {
	uint64_t count[PROFBUF_MEASURES], time[PROFBUF_MEASURES];
};

/* Sets of measures. */
enum {
	SAMPLED = 1 << PROFBUF_MEASURE_SAMPLED,
	BLOCKED = 1 << PROFBUF_MEASURE_BLOCKED,
	RUNNABLE = 1 << PROFBUF_MEASURE_RUNNABLE,
	TIMED = 1 << PROFBUF_MEASURE_TIMED,
	WAITING = BLOCKED | RUNNABLE,
	ALL_MEASURES = SAMPLED | WAITING | TIMED,
};

static inline uint64_t costs_time(const struct costs *costs, unsigned int measures)
{
	uint64_t time = 0;

	for (int measure = 0; measure < PROFBUF_MEASURES; measure++)
		if (measures >> measure & 1)
			time = add_saturating(time, costs->time[measure]);
	return time;
}

/* All the arcs from one function to another, whatever their call sites. */
struct call {
	struct function *caller, *callee;
	struct figures figures; /* the callee's, for these calls; no samples */
};

NAMED_ARRAY(call_list, const struct call *);

struct function {
	struct location start;
	uint64_t size; /* 1 for an address that no symbol holds */
	bool named; /* by a symbol, and not by its address */
	char *name; /* unique in its graph even when demangled, and may hold control characters */

	/* Set by profile_init(): */
	struct figures figures;
	struct costs innermost; /* of the stacks that end in it */
	struct costs inclusive; /* of those that it is anywhere on */
	size_t rank; /* 0 for the hottest */
	struct call_list callers, callees; /* the heaviest first */
};

NAMED_ARRAY(functions, struct function);

/* NULL for a caller that is no function, such as <interrupt>. */
static inline const char *function_image(const struct function *function)
{
	return function->start.build ? function->start.build->name : NULL;
}

/* Stacks pass through it, but it has no arc, and no sample of its own. */
static inline bool is_only_on_stacks(const struct function *function)
{
	return !function->figures.samples && !function->callers.count && !function->callees.count;
}

/* functions.c */

struct symbol {
	struct location start;
	uint64_t size;
	struct span name;
	bool from_file; /* and not from the capture */
};

/* In any order, and repeats do no harm. */
NAMED_ARRAY(symbols, struct symbol);

/* An address that an arc or a sample has. */
struct reference {
	struct location location;
	bool entry; /* a callee's address, so a function starts at it or just before */
	size_t index; /* of its function, or of its copy in a list without repeats */
};

NAMED_ARRAY(references, struct reference);

int location_compare(const struct location *a, const struct location *b);

/* The name of code that has no symbol, such as fat+0x2a0. The caller frees it. */
char *location_name(const struct location *location);

/* Drops the repeats, and moves the names to @names. */
void symbols_merge(struct symbols *symbols, struct set *names);

/* Returns the references without repeats, and sets the index of each to its copy. */
struct references references_distinct(struct references references);

/* Returns the functions that hold the references, by address, and sets the index of each. */
struct functions functions_find(struct symbols symbols, struct references references);

/* module_sections.c */

struct placement {
	const struct elf_section *section; /* of the build's module */
	struct location start;
};

NAMED_ARRAY(placements, struct placement);

/*
 * Adds the sections of @build's module whose addresses are known to @placements, and their
 * functions to @symbols. @recorded are the capture's own symbols for the build.
 */
void module_place(const struct build *build, struct symbols recorded, struct symbols *symbols,
		  struct placements *placements);

/* call_graph.c */

/* @caller and @callee index the graph's functions. */
struct arc {
	size_t caller;
	size_t callee;
	uint64_t site; /* the offset of the call instruction's last byte */
	struct figures figures; /* the callee's, for these calls; no samples */
};

struct sample {
	size_t function;
	uint64_t offset;
	uint64_t count; /* at the graph's rate */
};

/* Who ran some code: all the tasks that have one name, or a kind of interrupt. */
struct actor {
	enum profbuf_context context;
	char *name; /* such as "<softirq>" outside tasks; may hold control characters */
	struct costs costs; /* set by profile_init() */
};

#define NO_FRAME SIZE_MAX

/* A place in a function, as one actor reached it by one chain of call sites. */
struct frame {
	size_t parent; /* the caller's frame, which comes earlier; or NO_FRAME */
	size_t actor, function; /* they index the graph's lists */
	uint64_t offset; /* within the instruction that was running, or that made the call */
	struct costs costs; /* of the stacks that end here */
};

/* Loops from @first to the outermost frame of its stack. */
#define for_each_caller(name, graph, first)                \
	for (const struct frame *(name) = (first); (name); \
	     (name) = (name)->parent == NO_FRAME ? NULL : &(graph)->frames.items[(name)->parent])

/* The calls in one bucket of a histogram: see latency_bound(). */
struct bucket {
	uint32_t number;
	uint64_t calls;
};

/* How long a function's calls took, by one method. Times are in nanoseconds. */
struct latency {
	enum profbuf_method method;
	size_t function, actor; /* they index the graph's lists */
	uint64_t flags; /* those of a LATENCY record, which hold for all of these calls */
	uint64_t calls; /* that have ended */
	uint64_t total, self; /* a probe measures no self time */
	uint64_t waiting, self_waiting; /* the parts of those two that were spent switched out */
	ARRAY(struct bucket) buckets; /* in order */
};

/* For which of the timed calls the hooks' cost has been taken out of the times. */
enum subtracted {
	SUBTRACTED_NONE,
	SUBTRACTED_SOME,
	SUBTRACTED_ALL,
};

/* With no functions, the selection has no arcs or samples. */
struct call_graph {
	struct target target;
	uint32_t rate; /* samples a second on each CPU; 0 without samples */
	bool rate_unchecked; /* an application has declared it, and not measured it */
	double timing_cost; /* nanoseconds that the hooks of a timed call take */
	enum subtracted subtracted;
	struct functions functions; /* those that arcs and samples refer to, by address */
	ARRAY(struct arc) arcs; /* by caller, site and callee */
	ARRAY(struct sample) samples; /* by function and offset */
	ARRAY(struct frame) frames;
	ARRAY(struct actor) actors;
	ARRAY(struct latency) latencies; /* by method, function and actor */
	uint64_t outside; /* samples that an ELF file has no code for, which are left out */
	struct placements placements; /* of the sections of the builds' modules */
	bool partial; /* records were left out, with a diagnostic */
};

/* Names come from the capture and from ELF files. A malformed record is left out whole. */
void call_graph_init(struct call_graph *graph, const struct selection *selection);
void call_graph_free(struct call_graph *graph);

/* Adds a note for each image with code that an ELF file would name. */
void call_graph_suggest_elf(const struct call_graph *graph);

/* Reports that all the times of a kind of @thing, such as "task", are zero. */
void diag_stopped_clock(const char *thing);

void figures_add(struct figures *sum, const struct figures *part);

/* Adds the entries of a SYMBOLS or HOOKS record. Their names point into it. */
void symbols_read(struct symbols *symbols, const struct build *build, struct cursor *cursor);

/* actors.c: such as "softirq". */
extern const char *const context_names[PROFBUF_CONTEXTS];

/* stacks.c */

struct profile;

void costs_add(struct costs *sum, const struct costs *part);
bool frame_has_costs(const struct frame *frame);

/* A step of profile_init(): gives the frames' costs to the functions and the actors. */
void stacks_add_figures(struct profile *profile);

/* latency.c */

/* One function's latency by one method, over all actors. */
struct function_latency {
	struct latency sum;
	ARRAY(const struct latency *) parts; /* one for each actor, the longest first */
};

NAMED_ARRAY(function_latencies, struct function_latency);

/* The result has the longest total time first. */
struct function_latencies latencies_rank(const struct call_graph *graph);
void latencies_free(struct function_latencies *latencies);

/* The graph has the figures of return probes, and nothing that gprof or pprof could show. */
bool is_only_probed(const struct call_graph *graph);

/* A bucket has the times from its own bound up to that of the next. */
uint64_t latency_bound(uint32_t bucket);

/* The time that @percent of the calls took at most, to within half a bucket; 0 with no calls. */
uint64_t latency_percentile(const struct latency *latency, unsigned int percent);

/* paths.c */

#define NO_PATH SIZE_MAX

/* A chain of functions, whatever their call sites. */
struct path {
	size_t parent; /* the chain without its last function, which comes earlier; or NO_PATH */
	const struct function *function; /* the last; NULL for an actor's root */
	const struct actor *actor; /* only for such a root */
	struct costs innermost; /* of the stacks that are exactly this chain */
	struct costs inclusive; /* of those that begin with it */
};

NAMED_ARRAY(paths, struct path);
NAMED_ARRAY(path_list, const struct path *);

enum path_form {
	/* Each actor has a root of its own. */
	PATHS_BY_ACTOR = 0x1,
	/* A path begins in the user's code. Of other code, it has only what the user's calls. */
	PATHS_BRIEF = 0x2,
};

/* The caller frees the result of each of these but path_name(). */
struct paths paths_find(const struct call_graph *graph, unsigned int form);

/* The paths that have innermost time of any of @measures, with the most first. */
struct path_list paths_rank(struct paths paths, unsigned int measures);

/* From the root to @path itself. */
struct path_list path_steps(struct paths paths, const struct path *path);

/* That of its last function, or of its actor. */
const char *path_name(const struct path *path);

/* Such as "... > read > lookup", with the last @limit names. */
char *path_text(struct paths paths, const struct path *path, size_t limit);

/* call_coverage.c: which functions were called, in the modules that have no counters. */

struct uncalled {
	char *name; /* may hold control characters */
	uint64_t size; /* with that of its copies; 0 if it is not known */
};

/* A function and the compiler's copies of it count as one. */
struct called_image {
	const char *name;
	uint64_t hit, total;
	ARRAY(struct uncalled) missed; /* the largest first */
};

struct call_coverage {
	ARRAY(struct called_image) images; /* by name */
	uint64_t hit, total; /* of those */
	struct words unknown; /* the other images, whose calls may not all be in the graph */
};

/* The graph's functions must have their figures and callers. */
void call_coverage_init(struct call_coverage *coverage, const struct call_graph *graph,
			const struct selection *selection);
void call_coverage_free(struct call_coverage *coverage);

/* scopes.c */

/* A named timer. Times are in nanoseconds. The texts may hold control characters. */
struct scope {
	const struct build *build;
	char *name;
	char *file;
	uint64_t line;
	uint64_t calls, total, min, max;
	double cost; /* of the hooks, for each call */
	double tick; /* its length, which gives the buckets their bounds */
	uint64_t buckets[PROFBUF_BUCKETS];
};

NAMED_ARRAY(scopes, struct scope);

/* The result is in the order of scope_compare(): by image, name, file and line. */
void scopes_init(struct scopes *scopes, const struct selection *selection);
void scopes_free(struct scopes *scopes);
int scope_compare(const void *left, const void *right);

/* The times in a bucket are below this, except in the last, which has no bound. */
double scope_bound(const struct scope *scope, unsigned int bucket);

/* tasks.c */

/* All the tasks of an RTOS that have one name, which may hold control characters. */
struct task {
	const struct build *build;
	char *name;
	uint64_t switches, samples;
	uint64_t time; /* in nanoseconds */
};

NAMED_ARRAY(tasks, struct task);

/* The result has the task that ran longest first. */
void tasks_init(struct tasks *tasks, const struct selection *selection);
void tasks_free(struct tasks *tasks);

/* profile.c */

/* What makes a function hot: the first of these that the selection has. */
enum heat {
	HEAT_SELF,
	HEAT_SAMPLES,
	HEAT_CALLS,
};

struct profile {
	const struct selection *selection;
	struct sources sources;
	struct call_graph graph;
	struct call_coverage call_coverage;
	ARRAY(struct call) calls; /* in the order of call_compare() */
	struct figures sum; /* of all functions; its total is its self time */
	struct costs stack_costs; /* of all stacks */
	enum heat heat;
	ARRAY(struct function *) ranked; /* the hottest first */
	uint64_t timed_calls;
	struct scopes scopes;
	ARRAY(const struct scope *) timers; /* the same, by falling total time */
	struct tasks tasks;
};

/* With no @choice, the profile has no coverage. */
void profile_init(struct profile *profile, const struct selection *selection,
		  const struct source_choice *choice);
void profile_free(struct profile *profile);

bool profile_is_empty(const struct profile *profile);

/* The measure by which the stacks best show running time: TIMED if they have it, or SAMPLED. */
static inline unsigned int profile_running_measure(const struct profile *profile)
{
	return costs_time(&profile->stack_costs, TIMED) ? TIMED : SAMPLED;
}

/* The time that so many samples stand for. */
uint64_t profile_sampled_time(const struct profile *profile, uint64_t samples);

uint64_t figures_heat(const struct figures *figures, enum heat heat);

/* By caller, then callee. */
int call_compare(const void *left, const void *right);

/* locator.c */

struct locator {
	ARRAY(struct debuginfo) files;
	ARRAY(struct region) regions;
};

/* Opens the DWARF of the selection's ELF files. Exits if one of them cannot be used. */
void locator_init(struct locator *locator, const struct profile *profile);
void locator_free(struct locator *locator);

/* The last line is always there, and has @function's own name. */
struct inline_stack locator_find(const struct locator *locator, const struct function *function,
				 uint64_t offset);

/* Exactly one line: the head of @function. */
struct inline_stack locator_definition(const struct locator *locator,
				       const struct function *function);

#endif
