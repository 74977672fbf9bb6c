// SPDX-License-Identifier: GPL-2.0
/*
 * Works out the count of every edge from the counters of profbuf's GCC plugin. The plugin
 * lists in the .gcno which counters add up to which edge, so nothing is subtracted.
 */
#include "lib/format/gcov.h"

struct block_sums {
	uint64_t in, out;
	uint32_t line; /* its highest, which gcov ties it to; 0 if it has none */
	bool spans_lines;
	bool line_entered; /* gcov will count that line */
};

static struct block_sums *sum_blocks(const struct gcno_function *function, const uint64_t *count)
{
	struct block_sums *blocks = xcalloc(function->block_count, sizeof(*blocks));

	for_each(line, function->lines) {
		struct block_sums *block = &blocks[line->block];

		block->spans_lines |= block->line && block->line != line->line;
		block->line = MAX(block->line, line->line);
	}
	for_each(edge, function->edges) {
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
static void find_entered_lines(const struct gcno_function *function, const uint64_t *count,
			       struct block_sums *blocks)
{
	for_each(edge, function->edges) {
		struct block_sums *from = &blocks[edge->from], *to = &blocks[edge->to];

		if (!(edge->flags & PROFBUF_EDGE_DERIVED) && *count++)
			to->line_entered |= from->line != to->line || from->line_entered ||
					    edge->to <= edge->from;
	}
}

static bool shows_a_line(const struct block_sums *blocks, size_t count)
{
	for (const struct block_sums *block = blocks; block < blocks + count; block++) {
		if (block->line && block->line_entered)
			return true;
		if (block->spans_lines && block->in && block->out)
			return true;
	}
	return false;
}

/*
 * Gives counts to the fake edges from the entry, which come first and have no counter.
 * GCC makes such an edge to where longjmp() or a computed goto arrives. Its count is whatever
 * leaves that block and did not enter it by another edge.
 *
 * The plugin makes the others, for a task that was in the function before these counts began,
 * such as one asleep at a mark. Its branches would otherwise be taken on a line that never ran,
 * and its lines run in a function that was never called.
 */
static void count_fake_entries(const struct gcno_function *function, uint64_t *counts)
{
	AUTO_FREE struct block_sums *blocks = sum_blocks(function, counts);
	uint64_t calls = blocks[ENTRY_BLOCK].out, *resumed = NULL;
	const struct edge *edges = function->edges.items;

	for (int pass = 0; pass < 2; pass++)
		find_entered_lines(function, counts, blocks);
	for (size_t i = 0; i < function->counter_count && edges[i].from == ENTRY_BLOCK; i++) {
		struct block_sums *to = &blocks[edges[i].to];

		if (!(edges[i].flags & PROFBUF_EDGE_FAKE))
			continue;
		if (edges[i].to == EXIT_BLOCK)
			resumed = &counts[i];
		else if (edges[i].flags & PROFBUF_EDGE_RESUME)
			counts[i] = to->out && to->line && !to->line_entered;
		else
			counts[i] = sub_saturating(to->out, to->in);
		calls += counts[i];
	}
	if (resumed)
		*resumed = !calls && shows_a_line(blocks, function->block_count);
}

uint64_t *gcno_count_edges(const struct gcno *gcno, const uint64_t *counters, bool hits)
{
	const struct gcno_sums *sums = &gcno->sums;
	uint64_t *values = xcalloc(sums->values, sizeof(*values));
	uint64_t *counts = values;

	if (!counters)
		return values;
	memcpy(values, counters, sums->counters * sizeof(*values));
	for_each(addition, sums->additions)
		values[addition->to] += values[addition->from];
	memmove(values, values + sums->counters, sums->edges * sizeof(*values));

	for (size_t i = 0; hits && i < sums->edges; i++)
		values[i] = !!values[i];
	for_each(function, gcno->functions) {
		count_fake_entries(function, counts);
		counts += function->counter_count;
	}
	return values;
}
