// SPDX-License-Identifier: GPL-2.0
/*
 * Writes the stacks of one profile, or of the two sides of a comparison, into a page as JSON.
 * html_flame_tree.js reads it, and joins the sides by the names of their functions.
 */
#include "lib/write/write.h"

/* Each is its name, its image, whether it is the user's code, its calls, and its row's number. */
static void put_functions(FILE *out, const struct call_graph *graph)
{
	fputs("\"functions\":[", out);
	for_each(function, graph->functions) {
		AUTO_FREE char *name = function_plain_name(function);

		fputs(function > graph->functions.items ? ",\n[" : "[", out);
		html_put_string(out, demangled(name));
		fputc(',', out);
		html_put_string(out, function_image(function) ?: "");
		fprintf(out, ",%d,%" PRIu64 ",%zu]", is_profiled_code(function->start.build),
			function->figures.calls, function->rank + 1);
	}
	fputc(']', out);
}

/* Each is its name, and whether it is a task. */
static void put_actors(FILE *out, const struct call_graph *graph)
{
	fputs(",\n\"actors\":[", out);
	for_each(actor, graph->actors) {
		fputs(actor > graph->actors.items ? ",[" : "[", out);
		html_put_string(out, actor->name);
		fprintf(out, ",%d]", actor->context == PROFBUF_CONTEXT_TASK);
	}
	fputc(']', out);
}

/* Each is a caller, a callee and a count. */
static void put_calls(FILE *out, const struct profile *profile)
{
	const struct function *functions = profile->graph.functions.items;

	fputs(",\n\"calls\":[", out);
	for_each(call, profile->calls)
		fprintf(out, "%s[%td,%td,%" PRIu64 "]", call > profile->calls.items ? "," : "",
			call->caller - functions, call->callee - functions, call->figures.calls);
	fputc(']', out);
}

/* Each is how far back its parent is, and its function; or else 0, and its actor. */
static void put_paths(FILE *out, const struct call_graph *graph, struct paths paths)
{
	fputs(",\n\"paths\":[", out);
	for (size_t i = 0; i < paths.count; i++) {
		const struct path *path = &paths.items[i];

		fputs(i ? "," : "", out);
		if (path->function)
			fprintf(out, "[%zu,%td]", i - path->parent,
				path->function - graph->functions.items);
		else
			fprintf(out, "[0,%td]", path->actor - graph->actors.items);
	}
	fputc(']', out);
}

/* A list for each measure. Each item is a path, and the count and time of the stacks that end there. */
static void put_costs(FILE *out, struct paths paths, unsigned int measures)
{
	fputs(",\n\"costs\":[", out);
	for (int measure = 0; measure < PROFBUF_MEASURES; measure++) {
		const char *separator = "";

		fputs(measure ? ",\n[" : "[", out);
		for_each(path, paths) {
			const struct costs *costs = &path->innermost;

			if (!(measures >> measure & 1) ||
			    (!costs->count[measure] && !costs->time[measure]))
				continue;
			fprintf(out, "%s[%td,%" PRIu64 ",%" PRIu64 "]", separator,
				path - paths.items, costs->count[measure], costs->time[measure]);
			separator = ",";
		}
		fputc(']', out);
	}
	fputc(']', out);
}

bool flame_has_time(const struct flame *flame)
{
	for (size_t side = 0; side < flame->count; side++)
		if (costs_time(&flame->sides[side]->stack_costs, flame->measures))
			return true;
	return false;
}

void html_write_flame(const struct flame *flame, FILE *out)
{
	fputs("<script type=application/json id=stacks>[", out);
	for (size_t side = 0; side < flame->count; side++) {
		const struct profile *profile = flame->sides[side];
		AUTO_FREE struct paths paths = paths_find(&profile->graph, PATHS_BY_ACTOR);

		fputs(side ? ",\n{" : "{", out);
		put_functions(out, &profile->graph);
		put_actors(out, &profile->graph);
		put_calls(out, profile);
		put_paths(out, &profile->graph, paths);
		put_costs(out, paths, flame->measures);
		fputc('}', out);
	}
	fputs("]</script>\n", out);
}
