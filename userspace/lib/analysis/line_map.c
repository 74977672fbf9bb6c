// SPDX-License-Identifier: GPL-2.0
/*
 * Follows the lines of a source file through a change, by their checksums. It finds the fewest
 * insertions and deletions with the algorithm of Myers (1986), as diff does.
 */
#include "lib/analysis/verdict.h"

/* The search takes memory in the square of this. Past it, the changed part counts as rewritten. */
#define MAX_EDITS 4096

/* The lines between those that both texts start and end with. */
struct changed_part {
	const struct source *before, *after;
	int skipped, old_count, new_count;
};

static bool is_same(const struct changed_part *part, int old, int new)
{
	return source_line_checksum(part->before, part->skipped + old + 1) ==
	       source_line_checksum(part->after, part->skipped + new + 1);
}

/* After @edits, how many old lines the furthest path on a diagonal (old less new) has passed. */
static int *furthest(int *table, int edits, int diagonal)
{
	return &table[edits * (edits + 1) / 2 + (diagonal + edits) / 2];
}

/* The diagonal that such a path came from. */
static int previous(int *table, int edits, int diagonal)
{
	if (diagonal == -edits)
		return diagonal + 1;
	if (diagonal == edits)
		return diagonal - 1;
	return *furthest(table, edits - 1, diagonal - 1) <
			       *furthest(table, edits - 1, diagonal + 1) ?
		       diagonal + 1 :
		       diagonal - 1;
}

/* Where the path stood after its last edit, before the equal lines that follow that. */
static int after_edit(int *table, int edits, int diagonal)
{
	int from = edits ? previous(table, edits, diagonal) : diagonal;

	return edits ? *furthest(table, edits - 1, from) + (from < diagonal) : 0;
}

static void trace_back(const struct changed_part *part, int *table, int edits, uint32_t *map)
{
	for (int diagonal = part->old_count - part->new_count; edits >= 0; edits--) {
		int end = MIN(*furthest(table, edits, diagonal), part->old_count);

		for (int old = after_edit(table, edits, diagonal); old < end; old++)
			map[part->skipped + old - diagonal + 1] = part->skipped + old + 1;
		diagonal = edits ? previous(table, edits, diagonal) : 0;
	}
}

static void map_part(const struct changed_part *part, uint32_t *map)
{
	int most = MIN(part->old_count + part->new_count, MAX_EDITS);
	AUTO_FREE int *table = xcalloc((size_t)(most + 1) * (most + 2) / 2, sizeof(*table));

	for (int edits = 0; edits <= most; edits++) {
		for (int diagonal = -edits; diagonal <= edits; diagonal += 2) {
			int old = after_edit(table, edits, diagonal);

			while (old < part->old_count && old - diagonal < part->new_count &&
			       is_same(part, old, old - diagonal))
				old++;
			*furthest(table, edits, diagonal) = old;
			if (old == part->old_count && old - diagonal == part->new_count) {
				trace_back(part, table, edits, map);
				return;
			}
		}
	}
}

uint32_t *line_map(const struct source *before, const struct source *after)
{
	struct changed_part part = { before, after, 0, (int)source_line_count(before),
				     (int)source_line_count(after) };
	uint32_t *map = xcalloc(part.new_count + 1UL, sizeof(*map));

	while (part.old_count && part.new_count && is_same(&part, 0, 0)) {
		part.skipped++;
		part.old_count--;
		part.new_count--;
		map[part.skipped] = part.skipped;
	}
	while (part.old_count && part.new_count &&
	       is_same(&part, part.old_count - 1, part.new_count - 1))
		map[part.skipped + part.new_count--] = part.skipped + part.old_count--;
	map_part(&part, map);
	return map;
}
