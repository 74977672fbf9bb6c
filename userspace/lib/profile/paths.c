// SPDX-License-Identifier: GPL-2.0
/*
 * Turns the tree of frames, which tells call sites apart, into a tree of functions. That is what a
 * flame graph draws, and what a list of the hottest paths is taken from.
 */
#include "lib/profile/profile.h"

struct path_builder {
	struct paths *paths;
	struct set known;
};

static size_t find_path(struct path_builder *builder, struct path path)
{
	const uintptr_t key[] = { path.parent, (uintptr_t)path.function, (uintptr_t)path.actor };
	size_t index = set_intern(&builder->known, span_of_value(key))->index;

	if (index == builder->paths->count)
		*append(*builder->paths) = path;
	return index;
}

static bool is_foreign(const struct function *function)
{
	return !function || !is_profiled_code(function->start.build);
}

struct paths paths_find(const struct call_graph *graph, unsigned int form)
{
	AUTO_FREE size_t *path_of = xcalloc(graph->frames.count, sizeof(*path_of));
	struct paths paths = {};
	struct path_builder builder = { &paths };

	for (size_t i = 0; i < graph->frames.count; i++) {
		const struct frame *frame = &graph->frames.items[i];
		const struct function *function = &graph->functions.items[frame->function];
		size_t parent = frame->parent == NO_FRAME ? NO_PATH : path_of[frame->parent];

		if (frame->parent == NO_FRAME && form & PATHS_BY_ACTOR)
			parent = find_path(
				&builder,
				(struct path){ NO_PATH,
					       .actor = &graph->actors.items[frame->actor] });
		if (form & PATHS_BRIEF && is_foreign(function) &&
		    (parent >= paths.count || is_foreign(paths.items[parent].function)))
			path_of[i] = parent;
		else
			path_of[i] = find_path(&builder, (struct path){ parent, function });
		if (path_of[i] != NO_PATH)
			costs_add(&paths.items[path_of[i]].innermost, &frame->costs);
	}
	for (size_t i = paths.count; i--;) {
		struct path *path = &paths.items[i];

		costs_add(&path->inclusive, &path->innermost);
		if (path->parent != NO_PATH)
			costs_add(&paths.items[path->parent].inclusive, &path->inclusive);
	}
	set_free(&builder.known);
	return paths;
}

const char *path_name(const struct path *path)
{
	return path->function ? demangled(path->function->name) : path->actor->name;
}

struct path_list path_steps(struct paths paths, const struct path *path)
{
	struct path_list steps = {};
	size_t depth = 0;

	for (size_t at = path - paths.items; at != NO_PATH; at = paths.items[at].parent)
		depth++;
	array_alloc(steps, depth);
	for (size_t at = path - paths.items; at != NO_PATH; at = paths.items[at].parent)
		steps.items[--depth] = &paths.items[at];
	return steps;
}

char *path_text(struct paths paths, const struct path *path, size_t limit)
{
	AUTO_FREE struct path_list steps = path_steps(paths, path);
	size_t first = steps.count > limit ? steps.count - limit : 0;
	struct buffer text = {};
	FILE *out = buffer_open(&text);

	fputs(first ? "..." : "", out);
	for (size_t i = first; i < steps.count; i++)
		fprintf(out, "%s%s", i ? " > " : "", path_name(steps.items[i]));
	buffer_close(out);
	return (char *)text.data;
}

struct weighed_path {
	uint64_t time;
	const struct path *path;
};

static int heaviest_first(const void *left, const void *right)
{
	const struct weighed_path *a = left, *b = right;

	return cmp_int(b->time, a->time) ?: cmp_int(a->path, b->path);
}

struct path_list paths_rank(struct paths paths, unsigned int measures)
{
	AUTO_FREE ARRAY(struct weighed_path) order = {};
	struct path_list ranked = {};

	for_each(path, paths)
		if (costs_time(&path->innermost, measures))
			*append(order) =
				(struct weighed_path){ costs_time(&path->innermost, measures),
						       path };
	array_sort(order, heaviest_first);
	for_each(item, order)
		*append(ranked) = item->path;
	return ranked;
}
