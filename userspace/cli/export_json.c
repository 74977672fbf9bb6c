// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "cli/export_json.h"

/* As text, because many readers round a number past 2^53. */
static json_t *offset_json(const struct function *function, uint64_t offset)
{
	return function->start.build ? json_sprintf("0x%" PRIx64, offset) : json_null();
}

/* Frees @origin. */
static json_t *origin_json(struct origin origin)
{
	json_t *list = json_array();

	for (size_t i = 0; i < origin.count; i++) {
		const struct source_line *line = &origin.lines[i];

		if (line->file || origin.count > 1)
			json_array_append_new(list,
					      json_pack("{so so? so}", "function",
							text_json(line->function), "file",
							line->file ? text_json(line->file) : NULL,
							"line", count_json(line->line)));
	}
	origin_free(&origin);
	return list;
}

static json_t *images_json(const struct selection *selection)
{
	json_t *list = json_array();

	for (size_t i = 0; i < selection->build_count; i++) {
		const struct build *build = &selection->builds[i];

		if (build->chosen)
			json_array_append_new(list,
					      json_pack("{so ss}", "name", text_json(build->name),
							"build_id", build->id));
	}
	return list;
}

static json_t *extent_json(const struct export *export, const struct function *function)
{
	const struct place *start = &function->start;
	const char *section = start->section == PROFBUF_SECTION_INIT ? "init" : "text";

	return json_pack("{ss? so so so}", "section", start->build ? section : NULL, "offset",
			 offset_json(function, start->offset), "size",
			 start->build ? count_json(function->size) : json_null(), "source",
			 origin_json(locator_definition(export->locator, function)));
}

static json_t *arc_json(const struct export *export, const struct arc *arc)
{
	const struct function *functions = export->profile->graph.functions;
	const struct function *caller = &functions[arc->caller];

	return json_pack("{so so so so so? so? so}", "caller", text_json(caller->name), "callee",
			 text_json(functions[arc->callee].name), "offset",
			 offset_json(caller, arc->site), "calls", count_json(arc->count), "self_ns",
			 arc->timed ? count_json(arc->self) : NULL, "total_ns",
			 arc->timed ? count_json(arc->total) : NULL, "source",
			 origin_json(locator_find(export->locator, caller, arc->site)));
}

static json_t *sample_json(const struct export *export, const struct sample *sample)
{
	const struct function *function = &export->profile->graph.functions[sample->function];

	return json_pack("{so so so so}", "function", text_json(function->name), "offset",
			 offset_json(function, sample->offset), "samples",
			 count_json(sample->count), "source",
			 origin_json(locator_find(export->locator, function, sample->offset)));
}

json_t *export_json(const struct export *export, const struct summary *summary)
{
	const struct call_graph *graph = &export->profile->graph;
	json_t *root = summary_json(summary, export->findings);
	json_t *functions = json_object_get(root, "functions");
	json_t *arcs = json_array(), *samples = json_array();

	for (size_t i = 0; i < graph->function_count; i++)
		json_object_update_new(json_array_get(functions, summary->functions[i].position),
				       extent_json(export, &graph->functions[i]));
	for (size_t i = 0; i < graph->arc_count; i++)
		json_array_append_new(arcs, arc_json(export, &graph->arcs[i]));
	for (size_t i = 0; i < graph->sample_count; i++)
		json_array_append_new(samples, sample_json(export, &graph->samples[i]));
	json_object_update_new(
		root, must(json_pack("{so so so}", "images", images_json(export->selection), "arcs",
				     arcs, "samples", samples)));
	return root;
}
