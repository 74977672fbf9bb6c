// SPDX-License-Identifier: GPL-2.0
/*
 * What "profbuf export --format json" writes: the report's JSON, with the address and the
 * source line of every function, call site, sample and frame.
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

/* All that lib/profile/saved.c needs to use the file's coverage again. */
static json_t *counts_json(const struct source *source)
{
	json_t *json = json_object(), *lists[POINT_COUNTER];
	AUTO_FREE struct buffer hex = {};
	FILE *out = buffer_open(&hex);

	for (size_t line = 1; line <= source_line_count(source); line++)
		fprintf(out, "%08x", source_line_checksum(source, line));
	buffer_close(out);
	json_add_count(json, "checksum", source->checksum);
	json_add_text(json, "line_checksums", (char *)hex.data);
	for (int kind = 0; kind < POINT_COUNTER; kind++)
		lists[kind] = json_add_array(json, point_plurals[kind]);
	for_each(point, source->points) {
		json_t *item = json_add_array(lists[point->kind], NULL);

		json_add_count(item, NULL, point->line);
		if (point->kind != POINT_LINE)
			json_add_count(item, NULL, point->index);
		json_add_count(item, NULL, point->count);
		if (point->name)
			json_add_text(item, NULL, point->name);
	}
	return json;
}

static void add_counts(json_t *images, const struct sources *sources)
{
	for_each(image, sources->images) {
		json_t *files = json_object_get(
			json_array_get(images, image - sources->images.items), "files");

		for_each(source, image->files)
			json_add(json_array_get(files, source - image->files.items), "counts",
				 source->bare ? json_null() : counts_json(source));
	}
}

static void add_frames(json_t *list, const struct call_graph *graph, const struct locator *locator)
{
	for_each(frame, graph->frames) {
		const struct function *function = &graph->functions.items[frame->function];
		const struct actor *actor = &graph->actors.items[frame->actor];
		json_t *json = json_add_object(list, NULL);

		json_add_optional(json, "parent", frame->parent != NO_FRAME, frame->parent);
		json_add_text(json, "task", actor->name);
		json_add_text(json, "context", context_names[actor->context]);
		json_add_text(json, "function", function->name);
		add_offset(json, function, frame->offset);
		json_add_costs(json, &frame->costs);
		add_source(json, locator_find(locator, function, frame->offset));
	}
}

void export_json_write(const struct profile *profile, const struct locator *locator, FILE *out)
{
	const struct function *functions = profile->graph.functions.items;
	json_t *root = profile_json(profile), *list = json_object_get(root, "functions"), *json;

	add_counts(json_object_get(json_object_get(root, "coverage"), "images"), &profile->sources);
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
	add_frames(json_add_array(root, "frames"), &profile->graph, locator);
	json_print(root, out);
}
