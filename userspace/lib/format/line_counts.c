// SPDX-License-Identifier: GPL-2.0
/*
 * Counts the functions, lines and branches of one object by the rules of gcov, or by
 * those of llvm-cov for an object from Clang, so that profbuf's reports agree with theirs.
 */
#include "lib/format/gcov.h"

/* Real code takes a few steps for each edge. A graph can be made to take far more. */
#define BASE_STEPS (1 << 24)
#define STEPS_PER_EDGE 64
#define STEPS_PER_BRANCH 8

/* Says that a block has code on a line. */
struct line_use {
	const struct block_line *line;
	const struct flow *flow;
	const struct gcno_function *owner; /* if that function has its own copy of the line */
	bool member; /* the block is part of the line's own graph */
	bool shows_branches; /* the block's branches belong to this line */
};

struct counting {
	struct line_counts *counts;
	const struct gcda *gcda;
	bool clang;
	ARRAY(struct line_use) uses;
	int64_t steps; /* left */
};

static int by_start(const void *left, const void *right)
{
	const struct flow *const *a = left, *const *b = right;

	return gcno_compare_starts(&(*a)->function, &(*b)->function);
}

static int by_line(const void *left, const void *right)
{
	const struct line_use *a = left, *b = right;

	if (a->line->source != b->line->source)
		return strcmp(a->line->source, b->line->source);
	if (a->line->line != b->line->line)
		return cmp_int(a->line->line, b->line->line);
	return cmp_int((uintptr_t)a->owner, (uintptr_t)b->owner);
}

static int by_line_and_block(const void *left, const void *right)
{
	const struct line_use *a = left, *b = right;

	return by_line(a, b)			 ?:
		       cmp_int(a->flow, b->flow) ?:
						   cmp_int(a->line->block, b->line->block);
}

/*
 * gcov ties a run of a block's lines to the highest of them, and again for each empty run that
 * follows. It takes the last block for the exit, as it once was. llvm-cov ties a block to
 * each of its lines.
 */
static void use_run(struct counting *counting, const struct flow *flow, bool shared,
		    const struct block_line *start, const struct block_line *end)
{
	const struct gcno_function *function = flow->function;
	bool inner = start->block != ENTRY_BLOCK && start->block != function->block_count - 1;
	const struct block_line *highest = start, *line;

	for (line = start; line < end; line++)
		if (line->line > highest->line)
			highest = line;
	for (line = start; line < end; line++) {
		struct line_use use = { .line = line, .flow = flow };

		use.member = counting->clang || (inner && line == highest);
		use.shows_branches = counting->clang ? line->line == end[-1].line : use.member;
		if (shared && line->source == function->source &&
		    line->line >= function->first_line && line->line <= function->last_line)
			use.owner = function;
		*append(counting->uses) = use;
		for (uint32_t i = 0; use.member && i < end[-1].empty_runs && line == highest; i++)
			*append(counting->uses) = use;
	}
}

/* @shared says that another function starts on the same line. */
static void use_function(struct counting *counting, const struct flow *flow, bool shared)
{
	const struct gcno_function *function = flow->function;
	const struct block_line *start = function->lines.items;

	for_each(line, function->lines) {
		if (line + 1 < array_end(function->lines) && !line[1].starts_run)
			continue;
		use_run(counting, flow, shared, start, line + 1);
		start = line + 1;
	}
	counting->steps +=
		STEPS_PER_EDGE * (int64_t)(function->edges.count + function->lines.count);
}

static void find_uses(struct counting *counting)
{
	AUTO_FREE ARRAY(const struct flow *) sorted = {};

	for_each(flow, counting->counts->functions)
		*append(sorted) = flow;
	array_sort(sorted, by_start);
	for_each_run(first, end, sorted, by_start)
		for (const struct flow **flow = first; flow < end; flow++)
			use_function(counting, *flow, end - first > 1 && !counting->clang);
	array_sort(counting->uses, by_line_and_block);
}

static int by_index(const void *a, const void *b)
{
	return cmp_int(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* gcov lists branches by their targets, and llvm-cov as the file does. */
static void add_branches(struct counting *counting, const struct flow *flow,
			 const struct flow_block *block)
{
	AUTO_FREE struct indexes real = {};

	counting->steps -= STEPS_PER_BRANCH * (int64_t)block->out.count;
	for_each_value(e, block->out)
		if (!(flow->function->edges.items[e].flags & PROFBUF_EDGE_FAKE))
			*append(real) = e;
	if (counting->clang)
		array_sort(real, by_index);
	for_each_value(e, real)
		if (real.count > 1)
			*append(counting->counts->branches) = flow->edges[e];
}

/* Each decision has two counters, which are the bit sets for true and for false. */
static void add_outcome(struct counting *counting, const struct line_use *use)
{
	const struct gcno_function *function = use->flow->function;
	const struct decision *decision = gcno_decision(function, use->line->block);
	const struct gcda_function *counted;
	struct gcda_counters sets = {};
	struct outcome *outcome;

	if (!decision)
		return;
	counted = gcda_find(counting->gcda, function->id.ident);
	if (counted)
		sets = gcda_counters(counted, PROFBUF_GCC_CONDITIONS);
	counting->steps -= STEPS_PER_BRANCH * (int64_t)decision->terms;
	outcome = append(counting->counts->outcomes);
	*outcome = (struct outcome){ decision->terms };
	if (sets.values && decision->index < sets.count / 2) {
		outcome->when_true = sets.values[2 * (size_t)decision->index];
		outcome->when_false = sets.values[2 * (size_t)decision->index + 1];
	}
}

/* A line with no graph of its own has the sum of the blocks that pass through it. */
static void add_line(struct counting *counting, const struct line_use *first,
		     const struct line_use *end)
{
	struct line_counts *counts = counting->counts;
	struct line_count line = { .source = first->line->source,
				   .number = first->line->line,
				   .first_branch = counts->branches.count,
				   .first_outcome = counts->outcomes.count };
	AUTO_FREE struct indexes members = {};
	uint64_t passes = 0, executions = 0;
	bool has_graph = false;

	for (const struct line_use *use = first; use < end && counting->steps > 0; use++) {
		const struct flow_block *block = &use->flow->blocks.items[use->line->block];

		passes += block->count;
		if (use->member)
			*append(members) = use->line->block;
		if (use->shows_branches) {
			add_branches(counting, use->flow, block);
			add_outcome(counting, use);
		}
		if (members.count && (use + 1 == end || use[1].flow != use->flow)) {
			executions += line_executions(use->flow, members, &counting->steps);
			members.count = 0;
			has_graph = true;
		}
	}
	line.count = (int64_t)(has_graph ? executions : passes);
	line.branch_count = counts->branches.count - line.first_branch;
	line.outcome_count = counts->outcomes.count - line.first_outcome;
	*append(counts->lines) = line;
}

const char *line_counts_init(struct line_counts *counts, const struct gcno *gcno,
			     const struct gcda *gcda)
{
	struct counting counting = { counts, gcda, gcno->clang, .steps = BASE_STEPS };

	*counts = (struct line_counts){};
	for_each(function, gcno->functions) {
		const struct gcda_function *counted = gcda_find(gcda, function->id.ident);
		bool fits = !counted || !memcmp(&counted->id, &function->id, sizeof(function->id));

		if (function->artificial)
			continue;
		if (fits)
			fits = flow_solve(append(counts->functions), function, counted);
		if (!fits)
			return "its counters do not fit its .gcno; 'profbuf check' says where";
	}
	find_uses(&counting);
	for_each_run(first, end, counting.uses, by_line)
		if (counting.steps > 0)
			add_line(&counting, first, end);
	free(counting.uses.items);
	return counting.steps > 0 ? NULL :
				    "one of its lines has too many loops or branches to count";
}

void line_counts_free(struct line_counts *counts)
{
	for_each(flow, counts->functions)
		flow_free(flow);
	free(counts->functions.items);
	free(counts->lines.items);
	free(counts->branches.items);
	free(counts->outcomes.items);
}
