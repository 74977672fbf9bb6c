// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <locale.h>
#include <string.h>
#include <unistd.h>

#include "cli/input.h"
#include "cli/report_json.h"
#include "cli/save.h"
#include "lib/base/names.h"
#include "lib/report/comparison_sheet.h"
#include "lib/report/page.h"

static const struct extent terminal_extent = { .rows = 15, .detailed = 5, .neighbours = 3 };
static const struct extent page_extent = { .rows = 2000, .detailed = 2000, .neighbours = 50 };

struct report {
	struct input input;
	struct source_options sources;
	struct extent extent;
	const char *output;
	FILE *out; /* standard output, or what gathers @text for @output */
	char *text;
	size_t size;
	bool json, html, diff;
};

/* One side of a comparison. */
struct operand {
	const char *name;
	struct capture capture; /* unless it is a label of the input's */
	struct selection selection;
	struct summary summary;
};

static void set_extent(struct report *job, size_t limit, struct words functions)
{
	job->extent = job->html ? page_extent : terminal_extent;
	job->extent.functions = functions;
	if (limit)
		job->extent.rows = limit;
	if (limit || functions.count)
		job->extent.detailed = SIZE_MAX;
	if (limit == SIZE_MAX || functions.count)
		job->extent.neighbours = SIZE_MAX;
}

static void parse_options(struct report *job, int argc, char **argv)
{
	enum {
		OPTION_JSON = OPTION_OWN,
		OPTION_HTML,
		OPTION_DIFF,
		OPTION_ALL,
		OPTION_FUNCTION,
		OPTION_INCLUDE
	};
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "limit", required_argument, NULL, 'n' },
		{ "json", no_argument, NULL, OPTION_JSON },
		{ "html", no_argument, NULL, OPTION_HTML },
		{ "diff", no_argument, NULL, OPTION_DIFF },
		{ "all", no_argument, NULL, OPTION_ALL },
		{ "function", required_argument, NULL, OPTION_FUNCTION },
		{ "include", required_argument, NULL, OPTION_INCLUDE },
		TREE_OPTIONS,
		ELF_OPTION,
		MEMORY_OPTION,
		FILTER_OPTIONS,
		STRICT_OPTION,
		{},
	};
	struct words *patterns = &job->sources.patterns;
	struct words functions = {};
	bool all = false;
	size_t limit = 0;
	int option;

	while ((option = next_option(argc, argv, "o:n:", options)) != -1) {
		if (option == 'o')
			job->output = optarg;
		else if (option == 'n')
			limit = parse_number("--limit", optarg, 1, INT32_MAX);
		else if (option == OPTION_JSON)
			job->json = true;
		else if (option == OPTION_HTML)
			job->html = true;
		else if (option == OPTION_DIFF)
			job->diff = true;
		else if (option == OPTION_ALL)
			all = true;
		else if (option == OPTION_FUNCTION)
			*append(functions.list, functions.count) = optarg;
		else if (option == OPTION_INCLUDE)
			*append(patterns->list, patterns->count) = optarg;
		else
			input_option(&job->input, option);
	}
	if (all && limit)
		usage_error("give --all or --limit, not both");
	if (job->json && job->html)
		usage_error("give --json or --html, not both");
	if (job->json && (functions.count || limit))
		usage_error("--json prints everything, so it takes neither --limit nor --function");
	if (job->html && !job->output && isatty(STDOUT_FILENO))
		usage_error("--html writes a page; name it with -o FILE");
	job->sources.remaps = job->input.remaps;
	job->sources.build_dirs = job->input.build_dirs;
	set_extent(job, all ? SIZE_MAX : limit, functions);
}

/* A file is written in one piece, so that a failure leaves an old one as it was. */
static void open_output(struct report *job)
{
	job->out = job->output ? must(open_memstream(&job->text, &job->size)) : stdout;
}

static void close_output(struct report *job)
{
	if (!job->output)
		return;
	if (ferror(job->out) || fclose(job->out))
		must(NULL);
	write_output(job->output,
		     &(struct buffer){ .data = (uint8_t *)job->text, .size = job->size });
	free(job->text);
}

/* @summary, if not NULL, gives a page its call graph. */
static void show(struct report *job, struct sheet *sheet, const struct summary *summary)
{
	struct drawing drawing = {};

	if (job->html) {
		/* A page is UTF-8, whatever the terminal is. */
		char *terminal = must(strdup(setlocale(LC_CTYPE, NULL)));

		setlocale(LC_CTYPE, "C.UTF-8");
		if (summary)
			drawing_init(&drawing, summary, &job->extent, &job->input.findings);
		page_write(job->out, sheet, &drawing, &job->input.findings);
		setlocale(LC_CTYPE, terminal);
		free(terminal);
	} else {
		sheet_print(sheet, job->out);
	}
	drawing_free(&drawing);
	sheet_free(sheet);
}

static _Noreturn void give_up_empty(struct report *job)
{
	input_finish(&job->input);
	message("there is nothing to report: no counters, calls, samples or timers were found");
	die("load a module built with 'profbuf build --coverage' after profbuf.ko, or use 'profbuf start'");
}

static bool has_source(const struct summary *summary, const char *word)
{
	for (size_t i = 0; i < summary->sources.count; i++)
		if (means_file(word, summary->sources.list[i].path))
			return true;
	return false;
}

static bool has_function(const struct summary *summary, const char *word)
{
	for (size_t i = 0; i < summary->count; i++)
		if (means_function(word, summary->functions[i].name, summary->functions[i].image))
			return true;
	for (size_t i = 0; i < summary->profile.scopes.count; i++)
		if (means_function(word, summary->timers[i]->name, summary->timers[i]->build->name))
			return true;
	return false;
}

/* Exits unless each option matches something in @a or in @b. */
static void require_matches(struct report *job, const struct summary *a, const struct summary *b)
{
	const struct {
		const char *noun;
		const struct words *words;
		bool (*has)(const struct summary *summary, const char *word);
	} kinds[] = {
		{ "source", &job->sources.patterns, has_source },
		{ "recorded function or timer", &job->extent.functions, has_function },
	};
	bool matched = input_tree_matched(&job->input);

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		for (size_t k = 0; k < kinds[i].words->count; k++) {
			const char *word = kinds[i].words->list[k];

			if (kinds[i].has(a, word) || kinds[i].has(b, word))
				continue;
			findings_add(&job->input.findings, FINDING_PARTIAL,
				     "no %s matches '%s'; 'profbuf report --all' lists them",
				     kinds[i].noun, word);
			matched = false;
		}
	}
	if (!matched)
		input_give_up(&job->input);
}

static void report_one(struct report *job, int argc, char **argv)
{
	struct input *input = &job->input;
	struct sheet sheet = {};
	struct summary summary;

	input_read(input, argc, argv);
	input_select(input);
	summary_init(&summary, &input->selection, &job->sources, &input->findings);
	require_matches(job, &summary, &summary);
	if (summary_is_empty(&summary))
		give_up_empty(job);
	open_output(job);
	if (job->json) {
		write_json(summary_json(&summary, &input->findings), job->out);
	} else {
		sheet.title = summary_title(&summary, &input->filter.labels);
		sheet_add_summary(&sheet, &summary, &job->extent);
		show(job, &sheet, &summary);
	}
	summary_free(&summary);
}

/* Moves the input's capture to @side, so that the input can read the next. */
static void read_capture(struct input *input, struct operand *side, char **argv)
{
	if (strcmp(side->name, "-") != 0 && access(side->name, F_OK))
		die("cannot open %s: %s; for two labels, use --diff A B CAPTURE", side->name,
		    strerror(errno));
	input_read(input, optind + 1, argv);
	side->capture = input->capture;
	input->capture = (struct capture){};
}

static void summarise_side(struct report *job, struct operand *side, bool label)
{
	struct input *input = &job->input;
	struct filter filter = input->filter;
	struct findings findings = {};
	bool matched;

	if (label)
		filter.labels = (struct words){ &side->name, 1 };
	matched = selection_init(&side->selection, label ? &input->capture : &side->capture,
				 &filter, &findings);
	if (matched)
		summary_init(&side->summary, &side->selection, &job->sources, &findings);
	for (size_t i = 0; i < findings.count; i++)
		findings_add(&input->findings, findings.list[i].severity, "%s%s%s",
			     label ? "" : side->name, label ? "" : ": ", findings.list[i].text);
	if (findings.worst > input->findings.worst)
		input->findings.worst = findings.worst;
	findings_free(&findings);
	if (!matched)
		input_give_up(input);
}

static void read_sides(struct report *job, struct operand *sides, int argc, char **argv)
{
	const struct selection *selections[] = { &sides[BEFORE].selection,
						 &sides[AFTER].selection };
	bool labels = argc - optind > SIDES;

	if (argc - optind < SIDES)
		usage_error("--diff takes two captures, or two labels and their captures");
	if (labels && job->input.filter.labels.count)
		usage_error(
			"--diff A B CAPTURE compares the labels A and B, so it takes no --label");
	if (job->input.memory.count)
		usage_error("--diff compares captures, so it takes no --memory");
	for (int i = 0; i < SIDES; i++, optind++) {
		sides[i].name = argv[optind];
		if (!labels)
			read_capture(&job->input, &sides[i], argv);
	}
	if (labels)
		input_read(&job->input, argc, argv);
	for (int i = 0; i < SIDES; i++)
		summarise_side(job, &sides[i], labels);
	if (!modules_all_used(&job->input.filter, selections, SIDES, &job->input.findings))
		input_give_up(&job->input);
}

static void report_two(struct report *job, int argc, char **argv)
{
	struct findings *findings = &job->input.findings;
	struct operand sides[SIDES] = {};
	struct comparison comparison;
	struct sheet sheet = {};

	read_sides(job, sides, argc, argv);
	require_matches(job, &sides[BEFORE].summary, &sides[AFTER].summary);
	if (summary_is_empty(&sides[BEFORE].summary) && summary_is_empty(&sides[AFTER].summary))
		give_up_empty(job);
	comparison_init(&comparison, &sides[BEFORE].summary, &sides[AFTER].summary, findings);
	open_output(job);
	if (job->json) {
		write_json(comparison_json(&comparison, findings), job->out);
	} else {
		sheet.title = xasprintf("From %s to %s", sides[BEFORE].name, sides[AFTER].name);
		sheet_add_comparison(&sheet, &comparison, &job->extent);
		show(job, &sheet, NULL);
	}
	comparison_free(&comparison);
	for (int i = 0; i < SIDES; i++) {
		summary_free(&sides[i].summary);
		selection_free(&sides[i].selection);
		capture_free(&sides[i].capture);
	}
}

static int run(int argc, char **argv)
{
	struct report job = {};

	parse_options(&job, argc, argv);
	if (job.diff)
		report_two(&job, argc, argv);
	else
		report_one(&job, argc, argv);
	close_output(&job);
	free(job.extent.functions.list);
	free(job.sources.patterns.list);
	return input_finish(&job.input);
}

/* clang-format off */
const struct command report_command = {
	.name = "report",
	.summary = "show coverage, the hottest functions, timers and losses",
	.help = "usage: profbuf report [OPTION...] [CAPTURE...]\n"
		"       profbuf report [OPTION...] --diff CAPTURE_A CAPTURE_B\n"
		"       profbuf report [OPTION...] --diff LABEL_A LABEL_B CAPTURE...\n"
		"\n"
		"Show coverage by image and file, the hottest functions with their callers and\n"
		"callees, timers and losses. The default is standard input.\n"
		"\n"
		"  --diff             show what changed from A to B\n"
		"  --html             write one offline page; Graphviz's dot draws its call graph\n"
		"  --json             print all the facts as JSON\n"
		"  -o, --output FILE  write there, in place of standard output\n"
		"  -n, --limit N      N rows in each table (default: 15, or 2000 in a page)\n"
		"  --all              every row, caller and callee\n"
		"  --function PATTERN only these functions and timers, with all callers and callees;\n"
		"                     NAME@IMAGE means one image's; can be repeated\n"
		"  --include PATTERN  coverage of only these sources, such as 'fat/*'; can be repeated\n"
		TREE_HELP
		ELF_HELP
		MEMORY_HELP
		FILTER_HELP
		STRICT_HELP
		"\n"
		"Exit status: 0 done, 1 failed, 2 wrong usage, 3 partial (the rest is named).\n",
	.repeatable = INPUT_REPEATABLE "function include ",
	.run = run,
};
/* clang-format on */
