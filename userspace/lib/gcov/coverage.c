// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/gcov/coverage.h"
#include "lib/gcov/visits.h"
#include "lib/stream/record.h"

/* Real code takes a few steps for each edge. A graph can be made to take far more. */
#define BASE_STEPS (1 << 24)
#define STEPS_PER_EDGE 64
#define STEPS_PER_BRANCH 8

/* A block has code on a line. */
struct mention {
	const struct place *place;
	const struct flow *flow;
	const struct noted_function *owner;
	bool member; /* the block is part of the line's own graph */
	bool last; /* its branches are shown here */
};

struct builder {
	struct coverage *coverage;
	bool clang;
	struct mention *mentions;
	size_t count;
	int64_t steps; /* left */
};

static int by_start(const void *a, const void *b)
{
	const struct noted_function *x = (*(const struct flow *const *)a)->function;
	const struct noted_function *y = (*(const struct flow *const *)b)->function;

	return compare_numbers((uintptr_t)x->source, (uintptr_t)y->source) ?:
		       compare_numbers(x->first_line, y->first_line);
}

static int compare_lines(const struct mention *x, const struct mention *y)
{
	if (x->place->source != y->place->source)
		return strcmp(x->place->source, y->place->source);
	return compare_numbers(x->place->line, y->place->line) ?:
		       compare_numbers((uintptr_t)x->owner, (uintptr_t)y->owner);
}

static int by_line_and_block(const void *a, const void *b)
{
	const struct mention *x = a, *y = b;

	return compare_lines(x, y)			 ?:
		       compare_numbers(x->flow, y->flow) ?:
		       compare_numbers(x->place->block, y->place->block);
}

/*
 * gcov ties a stretch of a block to its highest line, and again for each empty stretch that
 * follows. It takes the last block for the exit, as it once was. llvm-cov ties a block to
 * each of its lines.
 */
static void mention_stretch(struct builder *builder, const struct flow *flow, bool shared,
			    const struct place *start, const struct place *end)
{
	const struct noted_function *function = flow->function;
	bool inner = start->block != ENTRY_BLOCK && start->block != function->block_count - 1;
	const struct place *highest = start;

	for (const struct place *place = start; place < end; place++)
		if (place->line > highest->line)
			highest = place;
	for (const struct place *place = start; place < end; place++) {
		struct mention mention = { .place = place, .flow = flow };

		if (builder->clang) {
			mention.member = true;
			mention.last = place->line == end[-1].line;
		} else {
			mention.member = inner && place == highest;
			mention.last = mention.member;
		}
		if (shared && place->source == function->source &&
		    place->line >= function->first_line && place->line <= function->last_line)
			mention.owner = function;
		*append(builder->mentions, builder->count) = mention;
		for (uint32_t i = 0; mention.member && i < end[-1].gaps && place == highest; i++)
			*append(builder->mentions, builder->count) = mention;
	}
}

static void mention_function(struct builder *builder, const struct flow *flow, bool shared)
{
	const struct place *places = flow->function->places;
	size_t count = flow->function->place_count;

	for (size_t start = 0, end = 1; start < count; end++) {
		if (end < count && !places[end].first)
			continue;
		mention_stretch(builder, flow, shared, places + start, places + end);
		start = end;
	}
	builder->steps += STEPS_PER_EDGE * (int64_t)(flow->function->edge_count + count);
}

static void mention_functions(struct builder *builder)
{
	size_t count = builder->coverage->function_count;
	const struct flow **sorted = xcalloc(count, element_size(sorted));

	for (size_t i = 0; i < count; i++)
		sorted[i] = &builder->coverage->functions[i];
	sort_array(sorted, count, by_start);
	for (size_t i = 0; i < count; i++) {
		bool shared = (i && !by_start(&sorted[i - 1], &sorted[i])) ||
			      (i + 1 < count && !by_start(&sorted[i], &sorted[i + 1]));

		mention_function(builder, sorted[i], shared && !builder->clang);
	}
	free(sorted);
	sort_array(builder->mentions, builder->count, by_line_and_block);
}

static int by_index(const void *a, const void *b)
{
	return compare_numbers(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* gcov lists branches by their targets, and llvm-cov as the file does. */
static void add_branches(struct builder *builder, const struct flow *flow, uint32_t b)
{
	const struct flow_block *block = &flow->blocks[b];
	struct coverage *coverage = builder->coverage;
	uint32_t *real = xcalloc(block->out_count, sizeof(*real));
	size_t count = 0;

	builder->steps -= STEPS_PER_BRANCH * (int64_t)block->out_count;
	for (uint32_t i = 0; i < block->out_count; i++)
		if (!(flow->function->edges[block->out[i]].flags & PROFBUF_EDGE_FAKE))
			real[count++] = block->out[i];
	if (builder->clang)
		sort_array(real, count, by_index);
	for (size_t i = 0; i < count && count > 1; i++)
		*append(coverage->branches, coverage->branch_count) = flow->edges[real[i]];
	free(real);
}

/* A line with no graph of its own has the sum of the blocks that pass through it. */
static void add_line(struct builder *builder, const struct mention *mentions, size_t count)
{
	struct coverage *coverage = builder->coverage;
	struct covered_line line = { .source = mentions->place->source,
				     .number = mentions->place->line,
				     .owner = mentions->owner,
				     .first_branch = coverage->branch_count };
	uint32_t *members = xcalloc(count, sizeof(*members));
	uint64_t passes = 0, visits = 0;
	size_t member_count = 0;
	bool has_graph = false;

	for (size_t i = 0; i < count && builder->steps > 0; i++) {
		const struct flow *flow = mentions[i].flow;
		uint32_t block = mentions[i].place->block;

		passes += flow->blocks[block].count;
		if (mentions[i].member)
			members[member_count++] = block;
		if (mentions[i].last)
			add_branches(builder, flow, block);
		if (member_count && (i + 1 == count || mentions[i + 1].flow != flow)) {
			visits += count_visits(flow, members, member_count, &builder->steps);
			member_count = 0;
			has_graph = true;
		}
	}
	free(members);
	line.count = (int64_t)(has_graph ? visits : passes);
	line.branch_count = coverage->branch_count - line.first_branch;
	*append(coverage->lines, coverage->line_count) = line;
}

static bool solve_functions(struct coverage *coverage, const struct notes *notes,
			    const struct counters *counters)
{
	for (size_t i = 0; i < notes->function_count; i++) {
		const struct noted_function *function = &notes->functions[i];
		const struct counted_function *counted = counters_find(counters, function->ident);
		struct flow *flow;

		if (function->artificial)
			continue;
		if (counted && (counted->line_checksum != function->line_checksum ||
				counted->graph_checksum != function->graph_checksum))
			return false;
		flow = append(coverage->functions, coverage->function_count);
		if (!flow_solve(flow, function, counted))
			return false;
	}
	return true;
}

const char *coverage_init(struct coverage *coverage, const struct notes *notes,
			  const struct counters *counters)
{
	struct builder builder = { .coverage = coverage,
				   .clang = notes->clang,
				   .steps = BASE_STEPS };

	*coverage = (struct coverage){};
	if (!solve_functions(coverage, notes, counters))
		return "its counters do not fit its .gcno; 'profbuf check' says where";
	mention_functions(&builder);
	for (size_t start = 0, end = 1; start < builder.count && builder.steps > 0; end++) {
		if (end < builder.count &&
		    !compare_lines(&builder.mentions[start], &builder.mentions[end]))
			continue;
		add_line(&builder, builder.mentions + start, end - start);
		start = end;
	}
	free(builder.mentions);
	return builder.steps > 0 ? NULL :
				   "one of its lines has too many loops or branches to count";
}

void coverage_free(struct coverage *coverage)
{
	for (size_t i = 0; i < coverage->function_count; i++)
		flow_free(&coverage->functions[i]);
	free(coverage->functions);
	free(coverage->lines);
	free(coverage->branches);
}
