// SPDX-License-Identifier: GPL-2.0
/*
 * Counts how much a selection holds: for each build its objects, counters, calls and samples.
 * Unlike a profile, this needs no .gcno file.
 */
#include "lib/analysis/analysis.h"

static void count_objects(struct totals *totals)
{
	totals->hit = xcalloc(totals->objects.count, sizeof(*totals->hit));
	for_each(object, totals->objects) {
		AUTO_FREE uint64_t *values = object_values(object, object->proven);
		struct build_totals *build = totals_of(totals, object->build);
		size_t *hit = &totals->hit[object - totals->objects.items];

		for (size_t i = 0; values && i < object->layout.value_count; i++)
			*hit += values[i] != 0;
		build->objects++;
		build->counters += object->layout.value_count;
		build->hit += *hit;
	}
}

static void count_calls(struct totals *totals)
{
	CLEANUP(call_graph_free) struct call_graph graph = {};
	const struct function *functions;

	call_graph_init(&graph, totals->selection);
	functions = graph.functions.items;
	for_each(arc, graph.arcs) {
		struct build_totals *build = totals_of(totals, functions[arc->callee].start.build);

		build->arcs++;
		build->calls += arc->figures.calls;
	}
	for_each(sample, graph.samples)
		totals_of(totals, functions[sample->function].start.build)->samples +=
			sample->count;
	totals->rate = graph.rate;
}

void totals_init(struct totals *totals, const struct selection *selection)
{
	*totals = (struct totals){ .selection = selection };
	totals->builds = xcalloc(selection->builds.count, sizeof(*totals->builds));
	objects_init(&totals->objects, selection, &(struct remaps){});
	count_objects(totals);
	count_calls(totals);
}

void totals_free(struct totals *totals)
{
	objects_free(&totals->objects);
	free(totals->hit);
	free(totals->builds);
}
