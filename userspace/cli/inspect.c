// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "cli/cost.h"
#include "cli/input.h"
#include "cli/json.h"
#include "lib/gcov/compiler.h"
#include "lib/model/losses.h"
#include "lib/model/survey.h"

#define DEFAULT_BAUD 115200

static uint32_t last_snapshot(const struct recording *recording)
{
	uint32_t last = 0;

	for (size_t i = 0; i < recording->group_count; i++)
		if (recording->groups[i].snapshot > last)
			last = recording->groups[i].snapshot;
	return last;
}

static bool crashed(const struct recording *recording)
{
	return recording->groups->seal.flags & PROFBUF_SEAL_PANIC;
}

static const char *build_state(const struct build *build)
{
	if (build->superseded)
		return "superseded";
	return build->flags & PROFBUF_IMAGE_LOADED ? "loaded" : "unloaded";
}

static void print_recording(const struct recording *recording)
{
	const struct target *target = &recording->target;
	char *system = span_text(target->system);

	print_line(stdout, "recording %016" PRIx64 "%s: snapshot %u, %s, %s%s", recording->id,
		   recording->anonymous ? " (made-up id)" : "", last_snapshot(recording),
		   verdict_name(recording->verdict),
		   recording->consistent ? "consistent" : "not consistent",
		   crashed(recording) ? ", ended by a crash" : "");
	if (target->machine)
		print_line(stdout, "  %s%sELF machine %u, %u-bit, %s-endian", system,
			   *system ? ", " : "", target->machine, 8 * target->word,
			   target->big_endian ? "big" : "little");
	if (recording->folded)
		printf("  intervals folded into the totals %u\n", recording->folded);
	free(system);
}

/* The plugin's counters are, whatever the target said of the moment. */
static bool is_consistent(const struct interval *interval)
{
	return interval->recording->consistent ||
	       interval->group->seal.flags & PROFBUF_SEAL_CONSISTENT;
}

static void print_interval(const struct interval *interval)
{
	const struct group *group = interval->group;
	char *label = span_text(group->seal.label);

	print_line(stdout, "  interval %u '%s': %s, %s%s", group->interval, label,
		   group->seal.flags & PROFBUF_SEAL_CLOSED ? "closed" : "open",
		   verdict_name(group->verdict), is_consistent(interval) ? "" : ", not consistent");
	free(label);
}

static void print_build(const struct survey *survey, const struct build *build)
{
	const struct totals *totals = totals_of(survey, build);

	print_line(stdout, "image %s: build %s, %s, loads %" PRIu64, build->name,
		   *build->id ? build->id : "unknown", build_state(build), build->loads);
	if (totals->objects)
		printf("  objects %zu, counters %zu, not zero %zu\n", totals->objects,
		       totals->counters, totals->hit);
	if (totals->arcs)
		printf("  arcs %zu, calls %" PRIu64 "\n", totals->arcs, totals->calls);
	if (totals->samples)
		printf("  samples %" PRIu64 " at %u Hz\n", totals->samples, survey->rate);
}

static void print_survey(const struct survey *survey, bool objects)
{
	const struct selection *selection = survey->selection;

	for (size_t i = 0, j = 0; i < selection->recording_count; i++) {
		const struct recording *recording = &selection->recordings[i];

		print_recording(recording);
		while (j < survey->interval_count && survey->intervals[j].recording == recording)
			print_interval(&survey->intervals[j++]);
	}
	for (size_t i = 0; i < selection->build_count; i++)
		if (selection->builds[i].chosen || selection->builds[i].superseded)
			print_build(survey, &selection->builds[i]);
	for (size_t i = 0; objects && i < survey->objects.count; i++) {
		const struct object *object = &survey->objects.list[i];
		const struct layout *layout = &object->layout;

		print_line(stdout, "object %s: %s, stamp %08x, counters %zu, not zero %zu",
			   object->path, compiler_name(layout->compiler, layout->version).text,
			   layout->stamp, layout->value_count, survey->hit[i]);
	}
	for (size_t i = 0; i < selection->loss_count; i++)
		printf("%s%s: %" PRIu64 "\n", loss_name(selection->losses[i].cause),
		       loss_extent(&selection->losses[i]), selection->losses[i].count);
}

/* clang-format off */
static json_t *recording_json(const struct recording *recording)
{
	char *system = span_text(recording->target.system);
	json_t *json = json_pack("{so,sb,so,ss,sb,sb,so,so,so,so,sb}",
				 "id", json_sprintf("%016" PRIx64, recording->id),
				 "anonymous", recording->anonymous,
				 "snapshot", count_json(last_snapshot(recording)),
				 "state", verdict_name(recording->verdict),
				 "consistent", recording->consistent,
				 "crashed", crashed(recording),
				 "folded", count_json(recording->folded),
				 "system", text_json(system),
				 "machine", count_json(recording->target.machine),
				 "word", count_json(recording->target.word),
				 "big_endian", recording->target.big_endian);

	free(system);
	return json;
}

static json_t *interval_json(const struct interval *interval)
{
	const struct group *group = interval->group;
	char *label = span_text(group->seal.label);
	json_t *json = json_pack("{so,so,so,sb,ss,sb,so}",
				 "recording", json_sprintf("%016" PRIx64, interval->recording->id),
				 "number", count_json(group->interval),
				 "label", text_json(label),
				 "closed", !!(group->seal.flags & PROFBUF_SEAL_CLOSED),
				 "state", verdict_name(group->verdict),
				 "consistent", is_consistent(interval),
				 "time", count_json(group->seal.time));

	free(label);
	return json;
}

static json_t *build_json(const struct build *build, const struct totals *totals)
{
	return json_pack("{so,ss,ss,so,so,so,so,so,so,so}",
			 "name", text_json(build->name),
			 "build_id", build->id,
			 "state", build_state(build),
			 "loads", count_json(build->loads),
			 "objects", count_json(totals->objects),
			 "counters", count_json(totals->counters),
			 "not_zero", count_json(totals->hit),
			 "arcs", count_json(totals->arcs),
			 "calls", count_json(totals->calls),
			 "samples", count_json(totals->samples));
}

static json_t *object_json(const struct object *object, size_t hit)
{
	const struct layout *layout = &object->layout;

	return json_pack("{so,so,so,so,so,so,so}",
			 "path", text_json(object->path),
			 "image", text_json(object->build->name),
			 "compiler", text_json(compiler_name(layout->compiler, layout->version).text),
			 "stamp", json_sprintf("%08x", layout->stamp),
			 "functions", count_json(layout->function_count),
			 "counters", count_json(layout->value_count),
			 "not_zero", count_json(hit));
}
/* clang-format on */

static void add_json(json_t *root, const char *list, json_t *item)
{
	if (json_array_append_new(json_object_get(root, list), item))
		must(NULL);
}

static json_t *survey_json(const struct survey *survey, const struct findings *findings)
{
	const struct selection *selection = survey->selection;
	json_t *root =
		must(json_pack("{s[] s[] s[] s[] so s[] s[]}", "recordings", "intervals", "images",
			       "objects", "rate", count_json(survey->rate), "losses", "findings"));

	for (size_t i = 0; i < selection->recording_count; i++)
		add_json(root, "recordings", recording_json(&selection->recordings[i]));
	for (size_t i = 0; i < survey->interval_count; i++)
		add_json(root, "intervals", interval_json(&survey->intervals[i]));
	for (size_t i = 0; i < selection->build_count; i++)
		if (selection->builds[i].chosen || selection->builds[i].superseded)
			add_json(root, "images",
				 build_json(&selection->builds[i], &survey->totals[i]));
	for (size_t i = 0; i < survey->objects.count; i++)
		add_json(root, "objects", object_json(&survey->objects.list[i], survey->hit[i]));
	for (size_t i = 0; i < selection->loss_count; i++)
		add_json(root, "losses", loss_json(&selection->losses[i]));
	for (size_t i = 0; i < findings->count; i++)
		add_json(root, "findings", finding_json(&findings->list[i]));
	return root;
}

struct request {
	bool json, objects;
	uint32_t baud;
};

static void parse_options(struct input *input, struct request *request, int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "objects", no_argument, NULL, 'O' },
		{ "baud", required_argument, NULL, 'b' },
		ELF_OPTION,
		MEMORY_OPTION,
		FILTER_OPTIONS,
		STRICT_OPTION,
		{},
	};
	int option;

	while ((option = next_option(argc, argv, "", options)) != -1) {
		request->json |= option == 'j';
		request->objects |= option == 'O';
		if (option == 'b')
			request->baud = parse_number("--baud", optarg, 1, UINT32_MAX);
		input_option(input, option);
	}
	input_need_program(input);
	if (request->baud && !input->filter.elf)
		usage_error("--baud needs --elf");
	if (!request->baud)
		request->baud = DEFAULT_BAUD;
}

static int run(int argc, char **argv)
{
	struct request request = {};
	struct input input = {};
	const struct elf_file *elf;
	struct survey survey;
	struct cost cost;

	parse_options(&input, &request, argc, argv);
	elf = input.filter.elf;
	if (!elf || optind < argc || input.memory.count) {
		input_read(&input, argc, argv);
		input_select(&input);
	}
	survey_init(&survey, &input.selection, &input.findings);
	if (elf)
		cost_measure(&cost, elf, &input.findings);

	if (request.json) {
		json_t *root = survey_json(&survey, &input.findings);

		if (elf && json_object_set_new(root, "elf", cost_json(elf, &cost, request.baud)))
			must(NULL);
		print_json(root);
	} else {
		print_survey(&survey, request.objects);
		if (elf)
			print_cost(elf, &cost, request.baud);
	}
	survey_free(&survey);
	return input_finish(&input);
}

/* clang-format off */
const struct command inspect_command = {
	.name = "inspect",
	.summary = "say what captures hold, and whether they are whole",
	.help = "usage: profbuf inspect [OPTION...] [CAPTURE...]\n"
		"\n"
		"Describe the recordings, intervals, images and losses in the captures, or in\n"
		"standard input.\n"
		"\n"
		"  --objects          list each object too\n"
		"  --json             print all the facts as JSON\n"
		"  --elf FILE         say what instrumentation costs this firmware in RAM, flash and\n"
		"                     time to dump; standard input is then read only if named, as -\n"
		"  --baud N           the serial line's rate for that time (default: 115200)\n"
		MEMORY_HELP
		FILTER_HELP
		STRICT_HELP,
	.repeatable = INPUT_REPEATABLE,
	.run = run,
};
/* clang-format on */
