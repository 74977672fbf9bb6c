// SPDX-License-Identifier: GPL-2.0
/*
 * Seeded properties of the two searches behind a verdict. Each is judged by brute force.
 */
#include <kselftest_harness.h>

#include "lib/analysis/verdict.h"

#define ROUNDS 2000
#define LINES 24
#define TESTS 8

static struct source random_text(uint32_t *sums, unsigned int *seed)
{
	size_t count = rand_r(seed) % (LINES + 1);

	for (size_t i = 0; i < count; i++)
		sums[i] = 1 + rand_r(seed) % 4;
	return (struct source){ .line_checksums = { (uint8_t *)sums, count * sizeof(*sums) } };
}

static int longest_common(const struct source *a, const struct source *b)
{
	int table[LINES + 1][LINES + 1] = {};

	for (size_t i = 1; i <= source_line_count(a); i++)
		for (size_t j = 1; j <= source_line_count(b); j++)
			table[i][j] = source_line_checksum(a, i) == source_line_checksum(b, j) ?
					      table[i - 1][j - 1] + 1 :
					      MAX(table[i - 1][j], table[i][j - 1]);
	return table[source_line_count(a)][source_line_count(b)];
}

TEST(a_line_map_is_a_longest_common_subsequence)
{
	unsigned int seed = 1;

	for (int round = 0; round < ROUNDS; round++) {
		uint32_t old[LINES], new[LINES], last = 0;
		struct source before = random_text(old, &seed), after = random_text(new, &seed);
		AUTO_FREE uint32_t *map = line_map(&before, &after);
		int followed = 0;

		for (size_t line = 1; line <= source_line_count(&after); line++) {
			if (!map[line])
				continue;
			ASSERT_GT(map[line], last);
			ASSERT_EQ(source_line_checksum(&before, map[line]), new[line - 1]);
			last = map[line];
			followed++;
		}
		ASSERT_EQ(followed, longest_common(&before, &after));
	}
}

static bool covers(unsigned int chosen, const unsigned int *reached_by)
{
	for (int line = 0; line < LINES; line++)
		if (reached_by[line] && !(reached_by[line] & chosen))
			return false;
	return true;
}

TEST(the_needed_tests_are_the_fewest)
{
	unsigned int seed = 1;

	for (int round = 0; round < ROUNDS; round++) {
		struct point points[LINES] = {};
		struct source file = { .points = { points, LINES } };
		struct sources sources = { .merged = { &file, 1 }, .tests.count = TESTS };
		unsigned int reached_by[LINES] = {}, chosen = 0;
		struct test_choice choice;
		int fewest = TESTS;

		for (int i = 0; i < LINES * TESTS; i++) {
			if (rand_r(&seed) % (2 + round % 5))
				continue;
			reached_by[i / TESTS] |= 1 << i % TESTS;
			*append(file.reaches) = (struct reach){ i / TESTS, i % TESTS, 1 };
		}
		for (unsigned int set = 0; set < 1 << TESTS; set++)
			if (covers(set, reached_by))
				fewest = MIN(fewest, __builtin_popcount(set));
		choice = test_choice(&sources, NULL);
		for (int test = 0; test < TESTS; test++)
			chosen |= choice.tests[test].needed << test;
		free(choice.tests);
		free(file.reaches.items);
		ASSERT_TRUE(choice.smallest && covers(chosen, reached_by));
		ASSERT_EQ(__builtin_popcount(chosen), fewest);
	}
}

TEST_HARNESS_MAIN
