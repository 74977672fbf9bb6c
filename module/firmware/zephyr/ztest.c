// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Gives each ztest an interval of its own, and sends a dump when the tests have run.
 */
#include "glue.h"

#include <profbuf/format.h>
#include <zephyr/ztest.h>

#ifdef CONFIG_PROFBUF_MARK_TESTS
/* The suite whose test ran last, or NULL before the first test of a run. */
static const char *last_suite;

/*
 * The boot, and each suite's setup and teardown, belong to no test. Between the tests of one
 * suite only ztest itself runs, which is not worth a second mark.
 */
static void before_test(const struct ztest_unit_test *test, void *fixture)
{
	if (!last_suite || strcmp(last_suite, test->test_suite_name))
		profbuf_zephyr_mark("");
	last_suite = test->test_suite_name;
}

static void after_test(const struct ztest_unit_test *test, void *fixture)
{
	static char label[PROFBUF_MAX_LABEL + 1];

	/* If a suite's setup fails or skips it, ztest calls only this rule for its tests. */
	if (!last_suite || strcmp(last_suite, test->test_suite_name))
		return;
	snprintk(label, sizeof(label), "%s.%s", test->test_suite_name, test->name);
	profbuf_zephyr_mark(label);
}

ZTEST_RULE(profbuf, before_test, after_test);
#endif

DECLARE_WRAPPER(z_impl_ztest_run_test_suites);

/* The end of main() is too late, because Twister stops reading at the verdict that comes before. */
int __wrap_z_impl_ztest_run_test_suites(const void *state, bool shuffle, int suite_runs,
					int test_runs)
{
	int suites = __real_z_impl_ztest_run_test_suites(state, shuffle, suite_runs, test_runs);

#ifdef CONFIG_PROFBUF_MARK_TESTS
	last_suite = NULL;
#endif
	if (IS_ENABLED(CONFIG_PROFBUF_DUMP_AT_EXIT))
		profbuf_zephyr_dump();
	return suites;
}
