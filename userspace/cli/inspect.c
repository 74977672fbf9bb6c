// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "cli/input.h"
#include "cli/json.h"
#include "lib/calls.h"
#include "lib/gcda.h"
#include "lib/losses.h"

/* What one build has, if it is chosen. */
struct totals {
	size_t objects, counters, hit, arcs;
	uint64_t calls, samples;
};

struct survey {
	const struct selection *selection;
	struct objects objects;
	size_t *hit; /* counters that are not zero, for each object */
	struct totals *totals; /* for each build */
	uint32_t rate;
};

static struct totals *totals_of(const struct survey *survey, const struct build *build)
{
	return &survey->totals[build - survey->selection->builds];
}

static void survey_objects(struct survey *survey)
{
	survey->hit = xcalloc(survey->objects.count, sizeof(*survey->hit));
	for (size_t i = 0; i < survey->objects.count; i++) {
		const struct object *object = &survey->objects.list[i];
		struct totals *totals = totals_of(survey, object->build);
		uint64_t *values = object_values(object);

		for (size_t j = 0; values && j < object->layout.value_count; j++)
			survey->hit[i] += values[j] != 0;
		free(values);
		totals->objects++;
		totals->counters += object->layout.value_count;
		totals->hit += survey->hit[i];
	}
}

static void survey_calls(struct survey *survey, struct findings *findings)
{
	struct call_graph graph;

	calls_fold(&graph, survey->selection, NULL, findings);
	for (size_t i = 0; i < graph.arc_count; i++) {
		struct totals *totals =
			totals_of(survey, graph.functions[graph.arcs[i].callee].start.build);

		totals->arcs++;
		totals->calls += graph.arcs[i].count;
	}
	for (size_t i = 0; i < graph.sample_count; i++) {
		const struct sample *sample = &graph.samples[i];

		totals_of(survey, graph.functions[sample->function].start.build)->samples +=
			sample->count;
	}
	survey->rate = graph.rate;
	calls_free(&graph);
}

static uint32_t last_snapshot(const struct recording *recording)
{
	uint32_t last = 0;

	for (size_t i = 0; i < recording->group_count; i++) {
		const struct record *seal = recording->groups[i].sealed_by;

		if (seal && seal->snapshot > last)
			last = seal->snapshot;
	}
	return last;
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

	print_line(stdout, "recording %016" PRIx64 "%s: snapshot %u, %s, %s", recording->id,
		   recording->anonymous ? " (made-up id)" : "", last_snapshot(recording),
		   verdict_name(recording->verdict),
		   recording->consistent ? "consistent" : "not consistent");
	if (target->machine)
		print_line(stdout, "  %s%sELF machine %u, %u-bit, %s-endian", system,
			   *system ? ", " : "", target->machine, 8 * target->word,
			   target->big_endian ? "big" : "little");
	free(system);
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

	for (size_t i = 0; i < selection->recording_count; i++)
		print_recording(&selection->recordings[i]);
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
		printf("%s: %" PRIu64 "\n", loss_name(selection->losses[i].cause),
		       selection->losses[i].count);
}

/* clang-format off */
static json_t *recording_json(const struct recording *recording)
{
	char *system = span_text(recording->target.system);
	json_t *json = json_pack("{so sb so ss sb so so so sb}",
				 "id", json_sprintf("%016" PRIx64, recording->id),
				 "anonymous", recording->anonymous,
				 "snapshot", count_json(last_snapshot(recording)),
				 "state", verdict_name(recording->verdict),
				 "consistent", recording->consistent,
				 "system", text_json(system),
				 "machine", count_json(recording->target.machine),
				 "word", count_json(recording->target.word),
				 "big_endian", recording->target.big_endian);

	free(system);
	return json;
}

static json_t *build_json(const struct build *build, const struct totals *totals)
{
	return json_pack("{so ss ss so so so so so so so}",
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

	return json_pack("{so so so so so so so}",
			 "path", text_json(object->path),
			 "image", text_json(object->build->name),
			 "compiler", text_json(compiler_name(layout->compiler, layout->version).text),
			 "stamp", json_sprintf("%08x", layout->stamp),
			 "functions", count_json(layout->function_count),
			 "counters", count_json(layout->value_count),
			 "not_zero", count_json(hit));
}

static json_t *loss_json(const struct loss *loss)
{
	return json_pack("{so ss so}",
			 "cause", count_json(loss->cause),
			 "what", loss_name(loss->cause),
			 "count", count_json(loss->count));
}
/* clang-format on */

static json_t *finding_json(const struct finding *finding)
{
	static const char *const names[] = {
		[FINDING_NOTE] = "note",
		[FINDING_WARNING] = "warning",
		[FINDING_PARTIAL] = "partial",
	};

	return json_pack("{ss so}", "severity", names[finding->severity], "text",
			 text_json(finding->text));
}

static void add_json(json_t *root, const char *list, json_t *item)
{
	if (json_array_append_new(json_object_get(root, list), item))
		must(NULL);
}

static json_t *survey_json(const struct survey *survey, const struct findings *findings)
{
	const struct selection *selection = survey->selection;
	json_t *root = must(json_pack("{s[] s[] s[] so s[] s[]}", "recordings", "images", "objects",
				      "rate", count_json(survey->rate), "losses", "findings"));

	for (size_t i = 0; i < selection->recording_count; i++)
		add_json(root, "recordings", recording_json(&selection->recordings[i]));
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

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "objects", no_argument, NULL, 'O' },
		FILTER_OPTIONS,
		STRICT_OPTION,
		{},
	};
	struct input input = {};
	struct survey survey = { .selection = &input.selection };
	bool json = false, objects = false;
	int option;

	while ((option = next_option(argc, argv, "", options)) != -1) {
		json |= option == 'j';
		objects |= option == 'O';
		input_option(&input, option);
	}
	input_read(&input, argc, argv);
	input_select(&input);

	survey.totals = xcalloc(input.selection.build_count, sizeof(*survey.totals));
	objects_init(&survey.objects, &input.selection, &(struct remaps){}, &input.findings);
	survey_objects(&survey);
	survey_calls(&survey, &input.findings);
	if (json)
		print_json(survey_json(&survey, &input.findings));
	else
		print_survey(&survey, objects);

	objects_free(&survey.objects);
	free(survey.hit);
	free(survey.totals);
	return input_finish(&input);
}

/* clang-format off */
const struct command inspect_command = {
	.name = "inspect",
	.summary = "say what captures hold, and whether they are whole",
	.help = "usage: profbuf inspect [OPTION...] [CAPTURE...]\n"
		"\n"
		"Describe the recordings, images and losses in the captures, or in standard input.\n"
		"\n"
		"  --objects          list each object too\n"
		"  --json             print all the facts as JSON\n"
		FILTER_HELP
		STRICT_HELP,
	.run = run,
};
/* clang-format on */
