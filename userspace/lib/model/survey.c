// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/model/calls.h"
#include "lib/model/survey.h"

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

	calls_fold(&graph, survey->selection, findings);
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

void survey_init(struct survey *survey, const struct selection *selection,
		 struct findings *findings)
{
	*survey = (struct survey){
		.selection = selection,
		.totals = xcalloc(selection->build_count, sizeof(*survey->totals)),
	};
	survey->intervals = selection_intervals(selection, &survey->interval_count);
	objects_init(&survey->objects, selection, &(struct remaps){}, findings);
	survey_objects(survey);
	survey_calls(survey, findings);
}

void survey_free(struct survey *survey)
{
	objects_free(&survey->objects);
	free(survey->intervals);
	free(survey->hit);
	free(survey->totals);
}
