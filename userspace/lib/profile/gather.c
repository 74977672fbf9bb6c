// SPDX-License-Identifier: GPL-2.0
/*
 * Adds the lines, functions, branches and conditions of each object to its source files, as lcov
 * does. An object whose .gcno is missing stands for itself, with its bare counters.
 */
#include "lib/profile/gather.h"

/* One object, while its counts are being added. */
struct adding {
	struct gathering *gathering;
	struct source key; /* what its files have in common */
	const struct gcno *gcno;
	const bool *unlinked; /* for each of its functions; may be NULL */
	const char *last_name; /* the source that it named last, as @gcno has it */
	struct source *last;
};

struct source *gather_file(struct gathering *gathering, struct source key)
{
	AUTO_FREE char *text = xasprintf("%d %x %zu %s%s", key.origin, key.checksum,
					 strlen(key.image), key.image, key.path);
	size_t index = set_intern(&gathering->keys, span_of(text))->index;
	struct source *source;

	if (index == gathering->files.count) {
		key.image = lasting(gathering, key.image);
		key.path = lasting(gathering, key.path);
		*append(gathering->files) = key;
	}
	source = &gathering->files.items[index];
	if (is_earlier(key.built, source->built))
		source->built = key.built;
	return source;
}

/* gcov can derive a negative @count, which means none. */
static void add_point(struct adding *adding, const char *name, struct point point, int64_t count)
{
	if (!adding->last || name != adding->last_name) {
		AUTO_FREE char *path = path_of_source(adding->gcno->folder, name);
		struct source key = adding->key;

		key.path = path;
		key.checksum = gcno_checksum(adding->gcno, name);
		adding->last = gather_file(adding->gathering, key);
		adding->last_name = name;
	}
	point.count = MAX(count, 0);
	source_add_point(adding->last, point);
}

static void add_conditions(struct adding *adding, const struct line_count *line, uint32_t decision,
			   const struct outcome *outcome)
{
	struct point point = { POINT_CONDITION, line->number };

	for (uint32_t term = 0; term < outcome->terms; term++) {
		point.index = CONDITION_INDEX(decision, outcome->terms, term, false);
		add_point(adding, line->source, point, outcome->when_true >> term & 1);
		point.index = CONDITION_INDEX(decision, outcome->terms, term, true);
		add_point(adding, line->source, point, outcome->when_false >> term & 1);
	}
}

static void add_counts(struct adding *adding, const struct line_counts *counts)
{
	for_each(flow, counts->functions) {
		const struct gcno_function *function = flow->function;
		struct point point = { POINT_FUNCTION, function->first_line,
				       .last_line = function->last_line,
				       .name = lasting(adding->gathering, function->name) };

		point.unlinked = adding->unlinked &&
				 adding->unlinked[function - adding->gcno->functions.items];
		add_point(adding, function->source, point, flow->blocks.items[ENTRY_BLOCK].count);
	}
	for_each(line, counts->lines) {
		struct point point = { POINT_LINE, line->number };

		add_point(adding, line->source, point, line->count);
		for (point.kind = POINT_BRANCH; point.index < line->branch_count; point.index++)
			add_point(adding, line->source, point,
				  counts->branches.items[line->first_branch + point.index]);
		for (uint32_t i = 0; i < line->outcome_count; i++)
			add_conditions(adding, line, i,
				       &counts->outcomes.items[line->first_outcome + i]);
	}
}

/* Returns NULL, or why the .gcno at @path cannot be used. */
static const char *add_lines(struct adding *adding, const char *path, const struct gcda *gcda)
{
	CLEANUP(line_counts_free) struct line_counts counts = {};
	const char *problem =
		adding->gcno->problem ?: line_counts_init(&counts, adding->gcno, gcda);
	struct stat status = {};

	stat(path, &status);
	adding->key.built = status.st_mtim;
	if (!problem)
		add_counts(adding, &counts);
	return problem;
}

/* Adds the counters of the flow graph, which come first in each function. */
static void add_bare_counters(struct gathering *gathering, const struct object *object)
{
	const struct source key = { object->build->name, object->path, .bare = true,
				    .stamp = object->layout.stamp };
	struct source *source = gather_file(gathering, key);
	AUTO_FREE uint64_t *values = object_values(object, object->proven);
	struct point point = { POINT_COUNTER };

	gathering->any_bare = true;
	for_each_counter_run(run, &object->layout) {
		for (uint32_t i = run.first; !run.position && i < run.end; i++, point.index++) {
			point.count = values ? values[i] : 0;
			if (point.count)
				*append(source->points) = point;
			else
				source->zero_counters++;
		}
	}
}

/*
 * Only the plugin's stamp covers the text. Any other .gcno that two builds share may describe
 * newer text than the older build ran.
 */
static bool claim_gcno(struct gathering *gathering, const struct gcno *gcno, enum origin origin)
{
	AUTO_FREE char *real = realpath(gathering->finder.path, NULL);

	if (!real)
		return true;
	if (origin != FROM_NEWEST_BUILD)
		return gcno->checksums.count || !set_has(&gathering->gcno_set, span_of(real));
	if (set_add(&gathering->gcno_set, span_of(real)))
		*append(gathering->gcnos) = lasting(gathering, real);
	return true;
}

/* Returns false, with a diagnostic, if only its bare counters can be shown. */
static bool add_object(struct gathering *gathering, const struct object *object, enum origin origin)
{
	struct adding adding = { gathering,
				 { object->build->name, .origin = origin,
				   .of_kernel = !is_firmware(object->build) } };
	struct gcno_finder *finder = &gathering->finder;
	CLEANUP(gcda_free) struct gcda gcda = {};
	AUTO_FREE bool *unlinked = NULL;
	const char *problem;

	if (!object_gcda(&gcda, object, finder))
		return !layout_is_direct(&object->layout);
	if (!object_find_gcno(object, finder))
		return false;
	adding.gcno = gcno_found(finder);
	if (!claim_gcno(gathering, adding.gcno, origin))
		return true;
	gcda_sort(&gcda);
	unlinked = object_unlinked(object, adding.gcno);
	adding.unlinked = unlinked;
	problem = add_lines(&adding, finder->path, &gcda);
	if (problem)
		diag_error("cannot use %s for %s: %s", finder->path, object->path, problem);
	return !problem;
}

static bool has_run(const struct object *object)
{
	AUTO_FREE uint64_t *values = object_values(object, object->proven);

	for (size_t i = 0; values && i < object->layout.value_count; i++)
		if (values[i])
			return true;
	return false;
}

void gather_objects(struct gathering *gathering, const struct selection *selection,
		    enum origin origin, bool only_run)
{
	struct objects objects;

	objects_init(&objects, selection, &gathering->choice->tree->remaps);
	for_each(object, objects) {
		progress("counting lines: object %zu of %zu", object - objects.items + 1,
			 objects.count);
		if (only_run && !has_run(object))
			continue;
		if (!add_object(gathering, object, origin) && origin == FROM_NEWEST_BUILD &&
		    !only_run)
			add_bare_counters(gathering, object);
	}
	objects_free(&objects);
}

void gather_unrun(struct gathering *gathering, const char *image, const char *path)
{
	CLEANUP(gcno_free) struct gcno gcno = {};
	struct adding adding = { gathering, { image, .of_kernel = true }, &gcno };
	AUTO_FREE struct buffer bytes = {};
	const char *problem = read_file(path, &bytes);

	if (!problem) {
		protect_path(path);
		gcno_parse(&gcno, buffer_span(&bytes));
		problem = add_lines(&adding, path, &(struct gcda){});
	}
	if (problem)
		diag_error("cannot use %s: %s", path, problem);
}
