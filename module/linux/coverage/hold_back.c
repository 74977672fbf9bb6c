// SPDX-License-Identifier: GPL-2.0
/*
 * Without the plugin, a function's counters are "torn" if they are copied while it runs: they
 * disagree with each other, and gcov derives wrong counts from them. This file holds a function's
 * counts back until a copy of them is consistent, and torn.c says when that is.
 * The totals keep the last consistent values, so no mark, reset or panic ever sees torn ones.
 */
#include "coverage/coverage.h"

#define for_each_hold(hold, coverage)                       \
	for (struct profbuf_hold *hold = (coverage)->holds; \
	     hold && hold < (coverage)->holds + (coverage)->nr_arrays; hold++)

/* Counters that have not moved since their last consistent copy need no new check. */
static bool has_changed(const struct profbuf_coverage *coverage, size_t array, size_t index)
{
	const struct profbuf_array *counters = &coverage->map->arrays[array];

	for (size_t i = 0; i < counters->count; i++) {
		if (coverage->total[index + i] != coverage->base[index + i] + counters->copy[i])
			return true;
	}
	return coverage->holds[array].held_back;
}

bool profbuf_holds_changed(const struct profbuf_coverage *coverage)
{
	if (!coverage->holds || !coverage->map)
		return false;
	for (size_t array = 0, index = 0; array < coverage->nr_arrays; array++) {
		if (coverage->holds[array].can_tear && has_changed(coverage, array, index))
			return true;
		index += coverage->map->arrays[array].count;
	}
	return false;
}

void profbuf_holds_set_consistent(struct profbuf_coverage *coverage, bool consistent)
{
	for_each_hold(hold, coverage)
		hold->consistent = consistent;
}

/* Marks as torn the function that has a counter at this address, if any has. */
void profbuf_holds_set_torn(struct profbuf_coverage *coverage, unsigned long counter)
{
	const struct profbuf_counter_map *map = coverage->map;

	if (!profbuf_map_may_hold(map, counter))
		return;
	for (size_t array = 0; array < map->nr_arrays; array++) {
		unsigned long offset = counter - (unsigned long)map->arrays[array].values;

		if (offset < map->arrays[array].count * sizeof(u64))
			coverage->holds[array].consistent = false;
	}
}

/* Commits the copy of an @array whose counters start at @index. A panic can do this again. */
void profbuf_hold_commit(struct profbuf_coverage *coverage, size_t array, size_t index)
{
	const struct profbuf_array *counters = &coverage->map->arrays[array];
	struct profbuf_hold *hold = &coverage->holds[array];

	WRITE_ONCE(hold->held_back, !hold->consistent && has_changed(coverage, array, index));
	barrier();
	if (hold->held_back && !hold->training)
		return;
	for (size_t i = 0; i < counters->count; i++, index++) {
		if (hold->awaits_reset)
			coverage->base[index] = -counters->copy[i];
		coverage->total[index] = coverage->base[index] + counters->copy[i];
		if (hold->awaits_mark)
			coverage->marked[index] = coverage->total[index];
	}
	barrier();
	hold->awaits_reset = false;
	hold->awaits_mark = false;
}

/* What was held back happened before the mark, so it must not show in the next interval. */
void profbuf_holds_mark(struct profbuf_coverage *coverage)
{
	for_each_hold(hold, coverage) {
		hold->awaits_mark = hold->held_back && !hold->training;
		hold->missed_mark = hold->held_back;
	}
}

void profbuf_holds_reset(struct profbuf_coverage *coverage)
{
	profbuf_holds_mark(coverage);
	for_each_hold(hold, coverage) {
		hold->awaits_reset = hold->awaits_mark;
		hold->missed_reset = hold->missed_mark;
	}
}
