// SPDX-License-Identifier: GPL-2.0
/*
 * What "profbuf export --format json" writes: the report's JSON, with the address and the
 * source line of every function, call site and sample.
 */
#include "lib/write/write.h"

/* As text, because many readers round a number past 2^53. */
static void add_offset(json_t *json, const struct function *function, uint64_t offset)
{
	json_add(json, "offset",
		 function->start.build ? json_sprintf("0x%" PRIx64, offset) : json_null());
}

/* Frees @stack. */
static void add_source(json_t *parent, struct inline_stack stack)
{
	json_t *list = json_add_array(parent, "source");

	for_each(line, stack) {
		json_t *json;

		if (!line->file && stack.count == 1)
			break;
		json = json_add_object(list, NULL);
		json_add_text(json, "function", line->function);
		json_add_text(json, "file", line->file);
		json_add_count(json, "line", line->line);
	}
	inline_stack_free(&stack);
}

static void add_extent(json_t *json, const struct locator *locator, const struct function *function)
{
	const struct location *start = &function->start;
	const char *section = start->section == PROFBUF_SECTION_INIT ? "init" : "text";

	json_add_text(json, "section", start->build ? section : NULL);
	add_offset(json, function, start->offset);
	json_add_optional(json, "size", start->build, function->size);
	add_source(json, locator_definition(locator, function));
}

void export_json_write(const struct profile *profile, const struct locator *locator, FILE *out)
{
	const struct function *functions = profile->graph.functions.items;
	json_t *root = profile_json(profile), *list = json_object_get(root, "functions"), *json;

	for_each(function, profile->graph.functions)
		add_extent(json_array_get(list, function->rank), locator, function);

	list = json_add_array(root, "images");
	for_each(build, profile->selection->builds) {
		if (!build->chosen)
			continue;
		json = json_add_object(list, NULL);
		json_add_text(json, "name", build->name);
		json_add_text(json, "build_id", build->id);
	}
	list = json_add_array(root, "arcs");
	for_each(arc, profile->graph.arcs) {
		json = json_add_object(list, NULL);
		json_add_text(json, "caller", functions[arc->caller].name);
		json_add_text(json, "callee", functions[arc->callee].name);
		add_offset(json, &functions[arc->caller], arc->site);
		json_add_count(json, "calls", arc->figures.calls);
		json_add_optional(json, "self_ns", arc->figures.timed, arc->figures.self);
		json_add_optional(json, "total_ns", arc->figures.timed, arc->figures.total);
		add_source(json, locator_find(locator, &functions[arc->caller], arc->site));
	}
	list = json_add_array(root, "samples");
	for_each(sample, profile->graph.samples) {
		json = json_add_object(list, NULL);
		json_add_text(json, "function", functions[sample->function].name);
		add_offset(json, &functions[sample->function], sample->offset);
		json_add_count(json, "samples", sample->count);
		add_source(json,
			   locator_find(locator, &functions[sample->function], sample->offset));
	}
	json_print(root, out);
}
