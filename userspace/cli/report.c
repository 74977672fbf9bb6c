// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf report: shows one profile, or what changed between two, in a terminal, as a page,
 * as Markdown or as JSON.
 */
#include "cli/input.h"

static const struct report_limits terminal_limits = { .rows = 15, .detailed = 5, .neighbours = 3 };
static const struct report_limits page_limits = { .rows = 2000,
						  .detailed = 2000,
						  .neighbours = 50 };

static struct words functions;
static bool diff, html, json, markdown, all;
static const char *path, *base;
static uint64_t limit;

static const struct cli_option options[] = {
	{ "--diff", take_flag, &diff, "show what changed from A to B" },
	{ "--base FILE", take_text, &base,
	  "show how coverage has changed since the result that 'export --format json' saved" },
	{ "--html", take_flag, &html,
	  "write one offline page; Graphviz's dot draws its call graph" },
	{ "--json", take_flag, &json, "print all the facts as JSON" },
	{ "--markdown", take_flag, &markdown,
	  "print a summary for a merge request or a CI job's page" },
	{ "-o, --output FILE", take_text, &path, "write there, in place of standard output" },
	{ "-n, --limit N", take_number, &limit,
	  "N rows in each table (default: 15, or 2000 in a page)", .max = INT32_MAX },
	{ "--all", take_flag, &all, "every row, caller and callee" },
	{ "--function PATTERN", take_word, &functions,
	  "only these functions and timers, with all callers and callees; NAME@IMAGE means one image's; can be repeated",
	  .repeats = true },
	{ .help = "\nFor a verdict:" },
	{ .more = verdict_options },
	{ .help = "\nWhich sources count:" },
	{ .more = source_options },
	{ .help = "\nWhat to read:" },
	{ .more = input_options },
	{ .more = actor_options },
	{},
};

/* One side of a comparison. */
struct side_input {
	struct capture capture; /* unless the side is a label of the input's */
	struct selection selection;
	struct profile profile;
};

static struct report_limits choose_limits(void)
{
	struct report_limits limits = html ? page_limits : terminal_limits;

	if (all && limit)
		usage_error("give --all or --limit, not both");
	if (json + html + markdown > 1)
		usage_error("give only one of --json, --html and --markdown");
	if (json && (functions.count || limit))
		usage_error("--json prints everything, so it takes neither --limit nor --function");
	if (html && !path && isatty(STDOUT_FILENO))
		usage_error("--html writes a page; name it with -o FILE");
	limits.functions = functions;
	limits.rows = all ? SIZE_MAX : limit ?: limits.rows;
	if (all || limit || functions.count)
		limits.detailed = SIZE_MAX;
	if (all || functions.count)
		limits.neighbours = SIZE_MAX;
	return limits;
}

/* Exits unless each option matches something in @a or in @b, and they hold anything at all. */
static void require_contents(const struct profile *a, const struct profile *b)
{
	bool matched = source_choice_matched(&input.sources);

	input_require(profiles_have_functions(a, b, functions) && matched);
	if (!profile_is_empty(a) || !profile_is_empty(b))
		return;
	input_finish();
	message("there is nothing to report: no counters, calls, samples or timers were found");
	die("load a module built with 'profbuf build --coverage' after profbuf.ko, or use 'profbuf start'");
}

/* Shows the JSON, or for NULL the document. A file is replaced whole, or stays as it was. */
static int show(json_t *facts, const struct document *document)
{
	struct buffer text = {};
	FILE *out = path ? buffer_open(&text) : stdout;

	if (facts)
		json_print(facts, out);
	else if (html)
		document_write_html(document, out);
	else if (markdown)
		document_write_markdown(document, out);
	else
		document_print(document, out);
	if (path) {
		buffer_close(out);
		save_output(path, &text);
	}
	return input_finish();
}

static int report_one(struct words captures, struct report_limits limits)
{
	struct document document = {};
	struct verdict_report verdict;
	struct profile profile;
	json_t *facts = NULL;

	input.sources.by_test |= html;
	input_profile(&profile, captures, true);
	require_contents(&profile, &profile);
	verdict = verdict_reach(&profile);
	if (json) {
		facts = profile_json(&profile);
		json_add_verdict(facts, &profile.sources, &verdict);
	} else {
		document_add_verdict(&document, &profile.sources, &verdict, &limits);
		if (!functions.count)
			document_add_sources(&document, &profile.sources, verdict.patch);
		document_add_profile(&document, &profile, &limits);
	}
	if (html)
		document_add_graph(&document, &profile, &limits);
	return verdict_status(&verdict, show(facts, &document));
}

static int show_comparison(const struct profile *before, const struct profile *after, char *title,
			   struct report_limits limits)
{
	struct document document = { .title = title };
	struct comparison comparison;

	require_contents(before, after);
	comparison_init(&comparison, before, after);
	if (json)
		return show(comparison_json(&comparison), NULL);
	document_add_comparison(&document, &comparison, &limits);
	return show(NULL, &document);
}

static int report_since_base(struct words captures, struct report_limits limits)
{
	struct source_choice choice = input.sources;
	struct selection nothing = {};
	struct profile before, after;

	input_profile(&after, captures, true);
	choice.saved = (struct words){ &base, 1 };
	choice.root = after.sources.root;
	choice.past = true;
	profile_init(&before, &nothing, &choice);
	return show_comparison(&before, &after, xasprintf("Since %s", base), limits);
}

/* Moves the input's capture to @side, so that the input can read the next. */
static void read_capture(struct side_input *side, const char **name)
{
	if (!streq(*name, "-") && access(*name, F_OK))
		die("cannot open %s: %s; for two labels, use --diff A B CAPTURE", *name,
		    strerror(errno));
	input_read((struct words){ name, 1 });
	side->capture = input.capture;
	input.capture = (struct capture){};
}

static void select_side(struct side_input *side, const char **name, bool label)
{
	AUTO_FREE char *prefix = label ? xstrdup("") : xasprintf("%s: ", *name);
	struct diagnostics before = diagnostics_begin();
	struct filter filter = input.filter;
	bool matched;

	if (label)
		filter.labels = (struct words){ name, 1 };
	matched =
		selection_init(&side->selection, label ? &input.capture : &side->capture, &filter);
	if (matched)
		profile_init(&side->profile, &side->selection, &input.sources);
	diagnostics_end(before, prefix);
	input_require(matched);
}

static int report_two(struct words operands, struct report_limits limits)
{
	const char **names = operands.items;
	bool labels = operands.count > SIDES;
	struct side_input sides[SIDES] = {};

	if (input.sources.saved.count)
		usage_error("--diff compares captures; to compare with a saved result, use --base");
	if (operands.count < SIDES)
		usage_error("--diff takes two captures, or two labels and their captures");
	if (labels && input.filter.labels.count)
		usage_error(
			"--diff A B CAPTURE compares the labels A and B, so it takes no --label");
	if (input.memory.count)
		usage_error("--diff compares captures, so it takes no --memory");
	if (labels)
		input_read((struct words){ names + SIDES, operands.count - SIDES });
	for (int i = 0; i < SIDES && !labels; i++)
		read_capture(&sides[i], &names[i]);
	for (int i = 0; i < SIDES; i++)
		select_side(&sides[i], &names[i], labels);
	input_require(selections_have_files(&sides[BEFORE].selection, &sides[AFTER].selection));
	return show_comparison(&sides[BEFORE].profile, &sides[AFTER].profile,
			       xasprintf("From %s to %s", names[BEFORE], names[AFTER]), limits);
}

static int run(struct words operands)
{
	struct report_limits limits = choose_limits();

	if (verdict_prepare(operands) && (diff || base))
		usage_error(
			"thresholds, --patch, --tests and --reaching are for one result, so they do not go with --diff or --base");
	if (base)
		return report_since_base(operands, limits);
	return diff ? report_two(operands, limits) : report_one(operands, limits);
}

const struct command report_command = {
	.name = "report",
	.summary = "show coverage, where the time goes, and losses",
	.usage = "usage: profbuf report [OPTION...] [CAPTURE...]\n"
		 "       profbuf report [OPTION...] --diff CAPTURE_A CAPTURE_B\n"
		 "       profbuf report [OPTION...] --diff LABEL_A LABEL_B CAPTURE...\n"
		 "\n"
		 "Show coverage by image and file, the hottest functions with their callers and\n"
		 "callees, stacks, waits, latency, timers and losses. The default is standard\n"
		 "input.\n",
	.options = options,
	.notes = EXIT_STATUS_NOTE "The status is 4 if coverage is under a threshold.\n",
	.max_operands = ANY_NUMBER,
	.run = run,
};
