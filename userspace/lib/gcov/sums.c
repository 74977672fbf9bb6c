// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/gcov/sums.h"

struct block_sums {
	uint64_t in, out;
	uint32_t line; /* its highest, which gcov ties it to; 0 if it has none */
	bool spans_lines;
	bool line_entered; /* gcov will count that line */
};

bool sums_fit(const struct notes *notes, const struct layout *layout)
{
	struct cursor cursor = layout->functions;
	struct layout_function all;

	return notes->direct && layout->entry_count == 1 && layout->kind_count == 2 &&
	       layout_next(layout, &cursor, &all) && all.counters[0] == notes->sums.counters &&
	       all.counters[1] == notes->sums.bit_words &&
	       layout->value_count == layout->counter_count;
}

static struct block_sums *sum_blocks(const struct noted_function *function, const uint64_t *count)
{
	struct block_sums *blocks = xcalloc(function->block_count, sizeof(*blocks));

	for (const struct place *place = function->places;
	     place < function->places + function->place_count; place++) {
		struct block_sums *block = &blocks[place->block];

		block->spans_lines |= block->line && block->line != place->line;
		if (place->line > block->line)
			block->line = place->line;
	}
	for (const struct edge *edge = function->edges;
	     edge < function->edges + function->edge_count; edge++) {
		if (edge->flags & PROFBUF_EDGE_DERIVED)
			continue;
		blocks[edge->from].out += *count;
		blocks[edge->to].in += *count++;
	}
	return blocks;
}

/*
 * A line is entered from another line or by a loop, which a first pass finds. The file lists
 * edges by their source, so a second pass follows each such line to its other blocks.
 */
static void find_entered_lines(const struct noted_function *function, const uint64_t *count,
			       struct block_sums *blocks)
{
	for (const struct edge *edge = function->edges;
	     edge < function->edges + function->edge_count; edge++) {
		struct block_sums *from = &blocks[edge->from], *to = &blocks[edge->to];

		if (!(edge->flags & PROFBUF_EDGE_DERIVED) && *count++)
			to->line_entered |= from->line != to->line || from->line_entered ||
					    edge->to <= edge->from;
	}
}

static bool shows_a_line(const struct noted_function *function, const struct block_sums *blocks)
{
	for (const struct block_sums *block = blocks; block < blocks + function->block_count;
	     block++) {
		if (block->line && block->line_entered)
			return true;
		if (block->spans_lines && block->in && block->out)
			return true;
	}
	return false;
}

/*
 * The edges from the entry come first. The fake ones have no counter. Those that GCC made
 * lead to where longjmp() or a computed goto arrives, and bring what else leaves there.
 *
 * The others are for a task that was in the function before these counts began, such as
 * one asleep at a mark. Its branches would otherwise be taken on a line that never ran, and
 * its lines run in a function that was never called.
 */
static void count_arrivals(const struct noted_function *function, uint64_t *counts)
{
	struct block_sums *blocks = sum_blocks(function, counts);
	uint64_t calls = blocks[ENTRY_BLOCK].out, *resumed = NULL;
	const struct edge *edges = function->edges;

	for (int pass = 0; pass < 2; pass++)
		find_entered_lines(function, counts, blocks);
	for (size_t i = 0; i < function->edge_count && i < function->counter_count &&
			   edges[i].from == ENTRY_BLOCK;
	     i++) {
		struct block_sums *to = &blocks[edges[i].to];

		if (!(edges[i].flags & PROFBUF_EDGE_FAKE))
			continue;
		if (edges[i].to == EXIT_BLOCK)
			resumed = &counts[i];
		else if (edges[i].flags & PROFBUF_EDGE_RESUME)
			counts[i] = to->out && to->line && !to->line_entered;
		else
			counts[i] = to->out > to->in ? to->out - to->in : 0;
		calls += counts[i];
	}
	if (resumed)
		*resumed = !calls && shows_a_line(function, blocks);
	free(blocks);
}

uint64_t *sums_count_edges(const struct notes *notes, const uint64_t *counters, bool hits)
{
	const struct sums *sums = &notes->sums;
	uint64_t *values = xcalloc(sums->values, sizeof(*values));
	uint64_t *counts = values;

	if (!counters)
		return values;
	memcpy(values, counters, sums->counters * sizeof(*values));
	for (size_t i = 0; i < sums->addition_count; i++)
		values[sums->additions[i].to] += values[sums->additions[i].from];
	memmove(values, values + sums->counters, sums->edges * sizeof(*values));

	for (size_t i = 0; hits && i < sums->edges; i++)
		values[i] = !!values[i];
	for (size_t i = 0; i < notes->function_count; i++) {
		count_arrivals(&notes->functions[i], counts);
		counts += notes->functions[i].counter_count;
	}
	return values;
}
