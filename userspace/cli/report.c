// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf report: shows one profile, or what changed between two, in a terminal, as a page
 * or as JSON.
 */
#include "cli/input.h"

static const struct report_limits terminal_limits = { .rows = 15, .detailed = 5, .neighbours = 3 };
static const struct report_limits page_limits = { .rows = 2000,
						  .detailed = 2000,
						  .neighbours = 50 };

static struct words functions, patterns;
static bool diff, html, json, all;
static const char *path;
static uint64_t limit;

static const struct cli_option options[] = {
	{ "--diff", take_flag, &diff, "show what changed from A to B" },
	{ "--html", take_flag, &html,
	  "write one offline page; Graphviz's dot draws its call graph" },
	{ "--json", take_flag, &json, "print all the facts as JSON" },
	{ "-o, --output FILE", take_text, &path, "write there, in place of standard output" },
	{ "-n, --limit N", take_number, &limit,
	  "N rows in each table (default: 15, or 2000 in a page)", .max = INT32_MAX },
	{ "--all", take_flag, &all, "every row, caller and callee" },
	{ "--function PATTERN", take_word, &functions,
	  "only these functions and timers, with all callers and callees; NAME@IMAGE means one image's; can be repeated",
	  .repeats = true },
	{ "--include PATTERN", take_word, &patterns,
	  "coverage of only these sources, such as 'fat/*'; can be repeated", .repeats = true },
	{ .more = input_options },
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
	if (json && html)
		usage_error("give --json or --html, not both");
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
	bool matched = build_tree_matched(&input.tree);

	input_require(profiles_have_words(a, b, patterns, functions) && matched);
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
	struct profile profile;

	input_select(captures);
	profile_init(&profile, &input.selection, &input.tree, patterns);
	require_contents(&profile, &profile);
	if (json)
		return show(profile_json(&profile), NULL);
	document_add_profile(&document, &profile, &limits);
	if (html)
		document_add_graph(&document, &profile, &limits);
	return show(NULL, &document);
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
		profile_init(&side->profile, &side->selection, &input.tree, patterns);
	diagnostics_end(before, prefix);
	input_require(matched);
}

static int report_two(struct words operands, struct report_limits limits)
{
	const char **names = operands.items;
	bool labels = operands.count > SIDES;
	struct side_input sides[SIDES] = {};
	struct document document = {};
	struct comparison comparison;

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
	input_require(selections_have_modules(&sides[BEFORE].selection, &sides[AFTER].selection));
	require_contents(&sides[BEFORE].profile, &sides[AFTER].profile);

	comparison_init(&comparison, &sides[BEFORE].profile, &sides[AFTER].profile);
	if (json)
		return show(comparison_json(&comparison), NULL);
	document.title = xasprintf("From %s to %s", names[BEFORE], names[AFTER]);
	document_add_comparison(&document, &comparison, &limits);
	return show(NULL, &document);
}

static int run(struct words operands)
{
	return diff ? report_two(operands, choose_limits()) : report_one(operands, choose_limits());
}

const struct command report_command = {
	.name = "report",
	.summary = "show coverage, the hottest functions, timers and losses",
	.usage = "usage: profbuf report [OPTION...] [CAPTURE...]\n"
		 "       profbuf report [OPTION...] --diff CAPTURE_A CAPTURE_B\n"
		 "       profbuf report [OPTION...] --diff LABEL_A LABEL_B CAPTURE...\n"
		 "\n"
		 "Show coverage by image and file, the hottest functions with their callers and\n"
		 "callees, timers and losses. The default is standard input.\n",
	.options = options,
	.notes = EXIT_STATUS_NOTE,
	.max_operands = ANY_NUMBER,
	.run = run,
};
