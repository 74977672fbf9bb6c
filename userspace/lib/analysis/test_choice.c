// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the fewest tests that reach as much as all tests do. That is the set cover problem, so
 * a greedy choice comes first, and then a search for a smaller one, for a bounded time.
 */
#include "lib/analysis/verdict.h"

#define SEARCH_STEPS 50000000
#define MAX_SEARCH_DEPTH 1000

struct set_cover {
	struct test_choice *choice;
	size_t test_count;
	ARRAY(struct reaches) demands; /* of each, at least one test must be chosen */
	struct set known; /* the demands' tests, to keep each only once */
	bool *chosen; /* for each test */
	int64_t steps; /* left */
};

static void add_demand(struct set_cover *cover, const struct source *source,
		       const struct point *point)
{
	struct reaches reaches = source_reaches(source, point);
	AUTO_FREE struct buffer key = {};

	for_each(reach, reaches) {
		struct test_figures *figures = &cover->choice->tests[reach->test];

		figures->lines += point->kind == POINT_LINE;
		figures->only += point->kind == POINT_LINE && reaches.count == 1;
		buffer_add(&key, &reach->test, sizeof(reach->test));
	}
	if (reaches.count && set_add(&cover->known, buffer_span(&key)))
		*append(cover->demands) = reaches;
}

static bool is_met(struct set_cover *cover, const struct reaches *demand)
{
	cover->steps -= (int64_t)demand->count;
	for_each(reach, *demand)
		if (cover->chosen[reach->test])
			return true;
	return false;
}

/* The demands are sorted, so this is also the one with the fewest tests to try. */
static const struct reaches *first_unmet(struct set_cover *cover, const struct reaches *from)
{
	for (; from && from < array_end(cover->demands); from++)
		if (!is_met(cover, from))
			return from;
	return NULL;
}

static void keep_choice(struct set_cover *cover)
{
	cover->choice->needed = 0;
	for (size_t test = 0; test < cover->test_count; test++) {
		cover->choice->tests[test].needed = cover->chosen[test];
		cover->choice->needed += cover->chosen[test];
	}
}

/* For each demand that is still unmet, takes its test that reaches the most lines. */
static void choose_greedily(struct set_cover *cover)
{
	const struct test_figures *figures = cover->choice->tests;

	for_each(demand, cover->demands) {
		uint32_t best = demand->items->test;

		if (is_met(cover, demand))
			continue;
		for_each(reach, *demand)
			if (figures[reach->test].lines > figures[best].lines)
				best = reach->test;
		cover->chosen[best] = true;
	}
	keep_choice(cover);
	memset(cover->chosen, 0, cover->test_count * sizeof(*cover->chosen));
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_SEARCH_DEPTH */
static void search_smaller(struct set_cover *cover, const struct reaches *from, size_t count)
{
	const struct reaches *demand = first_unmet(cover, from);

	if (!demand) {
		keep_choice(cover);
		return;
	}
	if (count == MAX_SEARCH_DEPTH)
		cover->steps = 0;
	for_each(reach, *demand) {
		if (count + 1 >= cover->choice->needed || cover->steps <= 0)
			return;
		cover->chosen[reach->test] = true;
		search_smaller(cover, demand + 1, count + 1);
		cover->chosen[reach->test] = false;
	}
}

static int fewest_tests_first(const void *left, const void *right)
{
	const struct reaches *a = left, *b = right;

	return cmp_int(a->count, b->count) ?: cmp_int(a->items->test, b->items->test);
}

struct test_choice test_choice(const struct sources *sources, const struct patch *patch)
{
	struct test_choice choice = { xcalloc(sources->tests.count, sizeof(*choice.tests)) };
	AUTO_FREE bool *chosen = xcalloc(sources->tests.count, sizeof(*chosen));
	struct set_cover cover = { &choice, sources->tests.count, .chosen = chosen };

	if (patch) {
		for_each(file, patch->files)
			for_each_value(point, file->lines)
				add_demand(&cover, file->source, point);
	} else {
		for_each(file, sources->merged)
			for_each(point, file->points)
				add_demand(&cover, file, point);
	}
	array_sort(cover.demands, fewest_tests_first);
	choose_greedily(&cover);
	cover.steps = SEARCH_STEPS;
	search_smaller(&cover, cover.demands.items, 0);
	choice.smallest = cover.steps > 0;
	free(cover.demands.items);
	set_free(&cover.known);
	return choice;
}

bool points_find(struct named_points *found, const struct sources *sources, const char *word)
{
	const char *colon = strrchr(word, ':');
	bool is_line = colon && colon[1] && !colon[1 + strspn(colon + 1, "0123456789")];
	AUTO_FREE char *glob = is_line ? xstrndup(word, colon - word) : NULL;
	uint32_t line = is_line ? MIN(strtoul(colon + 1, NULL, 10), UINT32_MAX) : 0;
	size_t before = found->count;

	for_each(file, sources->merged) {
		struct points points = is_line ? source_points_at(file, POINT_LINE, line) :
						 source_points(file, POINT_FUNCTION);

		for_each(point, points)
			if (is_line ? means_file(glob, file->path) :
				      means_function(word, point->name, file->image))
				*append(*found) = (struct named_point){ file, point };
	}
	if (found->count == before)
		diag_error(is_line ? "no source has code at '%s'" :
				     "no function matches '%s'; give a line as FILE:LINE",
			   word);
	return found->count > before;
}
