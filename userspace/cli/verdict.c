// SPDX-License-Identifier: GPL-2.0
/*
 * The options by which "profbuf report" gives a verdict: thresholds, a patch, and questions
 * about the tests.
 */
#include "cli/input.h"

static double percents[MEASURES] = { [0 ... MEASURES - 1] = -1 };
static const char *revision;
static struct words reaching;
static bool tests;

static void take_percent(const struct cli_option *option, char *value)
{
	char *end;
	double percent = strtod(value, &end);

	if (!isdigit((unsigned char)*value) || (*end && !streq(end, "%")) || percent > 100)
		usage_error("%s takes a percentage from 0 to 100, not '%s'", option_name(option),
			    value);
	*(double *)option->target = percent;
}

const struct cli_option verdict_options[] = {
	{ "--fail-under PERCENT", take_percent, &percents[POINT_LINE],
	  "exit with status 4 if a smaller share of the lines ran" },
	{ "--fail-under-functions PERCENT", take_percent, &percents[POINT_FUNCTION],
	  "the same for functions" },
	{ "--fail-under-branches PERCENT", take_percent, &percents[POINT_BRANCH],
	  "the same for branches" },
	{ "--fail-under-conditions PERCENT", take_percent, &percents[POINT_CONDITION],
	  "the same for the outcomes of conditions (MC/DC)" },
	{ "--patch REV", take_text, &revision,
	  "show the coverage of the lines that have changed since the branch left REV; with -, of those in the diff on standard input" },
	{ "--fail-under-patch PERCENT", take_percent, &percents[MEASURE_PATCH],
	  "a threshold for those lines" },
	{ "--tests", take_flag, &tests,
	  "show the fewest tests that reach all that ran, or the patch, and those that add nothing" },
	{ "--reaching PLACE", take_word, &reaching,
	  "show the tests that reach FILE:LINE or a FUNCTION; can be repeated", .repeats = true },
	{},
};

bool verdict_prepare(struct words captures)
{
	bool wanted = revision || tests || reaching.count;
	bool reads_input = !captures.count && !input.memory.count && !input.sources.saved.count;

	if (percents[MEASURE_PATCH] >= 0 && !revision)
		usage_error("--fail-under-patch needs --patch");
	for_each_value(path, captures)
		reads_input |= streq(path, "-");
	if (revision && streq(revision, "-") && reads_input)
		usage_error(
			"--patch - takes the diff from standard input, so name the capture's file");
	input.sources.by_test |= tests || reaching.count;
	for (int i = 0; i < MEASURES; i++)
		wanted |= percents[i] >= 0;
	return wanted;
}

static void read_standard_input(struct buffer *text)
{
	char block[65536];

	for (size_t size; (size = fread(block, 1, sizeof(block), stdin));) {
		if (text->size + size > MAX_DIFF_BYTES)
			die("the diff on standard input is over 1 GiB");
		buffer_add(text, block, size);
	}
	if (ferror(stdin))
		die("cannot read the diff on standard input: %s", strerror(errno));
}

static const struct patch *read_patch(const struct sources *sources)
{
	CLEANUP(diff_free) struct diff diff = {};
	AUTO_FREE struct buffer text = {};
	const char *problem = NULL;
	static struct patch patch;

	if (streq(revision, "-"))
		read_standard_input(&text);
	else
		problem = patch_from_git(sources->root, revision, &text);
	if (problem)
		die("cannot get the changes since '%s' from git in %s: %s; a shallow clone must fetch back to that commit",
		    revision, sources->root, problem);
	problem = diff_parse(&diff, buffer_span(&text));
	if (problem)
		die("cannot use the diff: %s", problem);
	patch_init(&patch, sources, &diff);
	return &patch;
}

struct verdict_report verdict_reach(const struct profile *profile)
{
	const struct sources *sources = &profile->sources;
	struct verdict_report verdict = { revision ? read_patch(sources) : NULL };
	bool found = true;

	verdict.thresholds = thresholds_judge(percents, profile, verdict.patch);
	if ((tests || reaching.count) && !sources->tests.count) {
		diag_error(
			"the capture has no coverage of single tests; run each with 'profbuf run --label NAME'");
		found = false;
	}
	for_each_value(word, reaching)
		found &= points_find(&verdict.reaching, sources, word);
	input_require(found);
	if (tests)
		verdict.tests = test_choice(sources, verdict.patch);
	return verdict;
}

int verdict_status(const struct verdict_report *verdict, int status)
{
	for_each(one, verdict->thresholds) {
		if (one->met)
			continue;
		if (one->total)
			message("%" PRIu64 " of %" PRIu64 " %s ran, which is under %g%%", one->hit,
				one->total, one->measure, one->percent);
		else
			message("there are no %s to compare with %g%%", one->measure, one->percent);
		status = EXIT_UNDER_THRESHOLD;
	}
	return status;
}
