// SPDX-License-Identifier: GPL-2.0
/*
 * Turns an object's records into counts for each of its functions. The .gcda writer, the line
 * counts of reports and the checks of "profbuf check" all start from those.
 */
#include "lib/profile/coverage.h"

/* The most functions that one message names. */
#define MAX_NAMES 12

static bool compiler_is_known(const struct layout *layout)
{
	if (layout->compiler != PROFBUF_COMPILER_CLANG)
		return (layout->compiler == PROFBUF_COMPILER_GCC || layout_is_direct(layout)) &&
		       profbuf_gcc_release(layout->version);
	return clang_format_version(layout->version) >= 0 && layout->kind_count == 1 &&
	       layout->kinds[0].index == PROFBUF_GCC_ARCS &&
	       layout->kinds[0].rule == PROFBUF_RULE_SUM;
}

static struct gcda gcda_without_functions(const struct object *object)
{
	return (struct gcda){
		.clang = object->layout.compiler == PROFBUF_COMPILER_CLANG,
		.big_endian = object->build->target.big_endian,
		.version = object->layout.version,
		.stamp = object->layout.stamp,
		.checksum = object->layout.checksum,
		.runs = object->runs,
		.sum_max = object->sum_max,
		.opened = true,
	};
}

/* A site is its total, its length and its pairs. This is the one place that cuts a list. */
static void add_entries(struct gcda *gcda, struct value_reader reader,
			const struct counter_run *run)
{
	AUTO_FREE ARRAY(uint64_t) words = {};

	for (uint32_t left = value_entries(run); left; left--) {
		struct value_entry entry = value_reader_next(reader, run->kind);

		entry.list.count = MIN(entry.list.count, PROFBUF_MAX_SITE_VALUES);
		*append(words) = entry.total;
		if (run->kind.rule == PROFBUF_RULE_TOPN)
			*append(words) = entry.list.count;
		for_each(item, entry.list) {
			*append(words) = item->value;
			*append(words) = item->count;
		}
		free(entry.list.items);
	}
	gcda_add_counters(gcda, run->kind.index, words.items, words.count);
}

/* The compiler's own counters are already those of a .gcda. */
static void add_compiler_functions(struct gcda *gcda, const struct object *object,
				   struct records records)
{
	AUTO_FREE uint64_t *values = object_values(object, records);
	AUTO_FREE struct value_reader reader = value_reader_init(records);

	for_each_counter_run(run, &object->layout) {
		if (!run.position)
			*append(gcda->functions) = (struct gcda_function){ run.id, run.present };
		if (run.present && kind_in_counts(run.kind))
			gcda_add_counters(gcda, run.kind.index, values ? values + run.first : NULL,
					  run.count);
		else if (run.present)
			add_entries(gcda, reader, &run);
	}
}

/* The plugin's are one array, which only the .gcno can divide among functions and edges. */
static void add_plugin_functions(struct gcda *gcda, const struct object *object,
				 const struct gcno *gcno)
{
	AUTO_FREE uint64_t *values = object_values(object, object->proven);
	AUTO_FREE uint64_t *counts = gcno_count_edges(gcno, values, object->layout.width == 1);
	const struct gcno_sums *sums = &gcno->sums;
	const struct bit_set *set = sums->bit_sets.items;
	const uint64_t *next = counts;

	for_each(function, gcno->functions) {
		*append(gcda->functions) = (struct gcda_function){ function->id, .present = true };
		gcda_add_counters(gcda, PROFBUF_GCC_ARCS, next, function->counter_count);
		next += function->counter_count;
		for (; set && set < array_end(sums->bit_sets) && set->ident == function->id.ident;
		     set++)
			gcda_add_counters(gcda, set->kind,
					  values ? values + sums->counters + set->first : NULL,
					  set->count);
	}
}

static bool sums_fit(const struct gcno *gcno, const struct layout *layout)
{
	return gcno->direct && layout->edge_counters == gcno->sums.counters &&
	       layout->bit_words == gcno->sums.bit_words;
}

/* If every counter that was linked had counted, only such functions would have no count. */
bool *object_unlinked(const struct object *object, const struct gcno *gcno)
{
	AUTO_FREE uint64_t *values = NULL;
	AUTO_FREE uint64_t *counts = NULL;
	const uint64_t *count;
	bool *unlinked;

	if (!object->linked)
		return NULL;
	values = xcalloc(object->layout.edge_counters, sizeof(*values));
	for (uint32_t i = 0; i < object->layout.edge_counters; i++)
		values[i] = object->linked[i];
	counts = gcno_count_edges(gcno, values, true);
	count = counts;
	unlinked = xcalloc(gcno->functions.count, sizeof(*unlinked));
	for (size_t i = 0; i < gcno->functions.count; i++) {
		unlinked[i] = true;
		for (size_t left = gcno->functions.items[i].counter_count; left; left--)
			unlinked[i] &= !*count++;
	}
	return unlinked;
}

static bool require_gcno(const struct object *object, struct gcno_finder *finder)
{
	AUTO_FREE char *path = path_to_gcno(object->path);

	return gcno_require(finder, path ?: object->path, object->layout.stamp);
}

bool object_find_gcno(const struct object *object, struct gcno_finder *finder)
{
	return layout_is_direct(&object->layout) || require_gcno(object, finder);
}

static void put_function_name(FILE *out, const struct gcno *gcno, uint32_t ident)
{
	for_each(function, gcno->functions) {
		if (function->id.ident == ident) {
			fprintf(out, "%.200s", demangled(function->name));
			return;
		}
	}
	fprintf(out, "function %u", ident);
}

/* Text such as "probe, remove and 12 more", which the caller frees; or NULL if there is none. */
static char *unproven_names(const struct object *object, struct gcno_finder *finder)
{
	AUTO_FREE bool *lacking = object_unproven(object);
	AUTO_FREE char *path = lacking ? path_to_gcno(object->path) : NULL;
	bool found = path && gcno_find(finder, path, object->layout.stamp);
	struct buffer text = {};
	size_t count = 0;
	FILE *out;

	if (!lacking)
		return NULL;
	out = buffer_open(&text);
	for_each_counter_run(run, &object->layout) {
		if (run.position || !lacking[run.entry] || count++ >= MAX_NAMES)
			continue;
		fputs(count > 1 ? ", " : "", out);
		put_function_name(out, found ? gcno_found(finder) : &(struct gcno){}, run.id.ident);
	}
	if (count > MAX_NAMES)
		fprintf(out, " and %zu more", count - MAX_NAMES);
	buffer_close(out);
	return (char *)text.data;
}

static bool plugin_gcda(struct gcda *gcda, const struct object *object, struct gcno_finder *finder)
{
	const struct gcno *gcno;

	if (!require_gcno(object, finder))
		return false;
	gcno = gcno_found(finder);
	if (gcno->problem || !sums_fit(gcno, &object->layout)) {
		diag_error("cannot use %s for %s: %s", finder->path, object->path,
			   gcno->problem ?: "it describes other counters");
		return false;
	}
	add_plugin_functions(gcda, object, gcno);
	return true;
}

bool object_gcda(struct gcda *gcda, const struct object *object, struct gcno_finder *finder)
{
	const struct layout *layout = &object->layout;
	AUTO_FREE char *names = NULL;

	*gcda = gcda_without_functions(object);
	if (!compiler_is_known(layout)) {
		diag_error("%s is from %s, which this profbuf does not know; use a newer one",
			   object->path, compiler_name(layout->compiler, layout->version).text);
		return false;
	}
	if (layout_is_direct(layout))
		return plugin_gcda(gcda, object, finder);
	add_compiler_functions(gcda, object, object->proven);
	names = unproven_names(object, finder);
	if (names) {
		diag_error("%s: only the last proven counts of %s", object->path, names);
		diag_note(
			"without the GCC plugin, counts are proven only while no task is in the function; read, mark and reset while the code is idle");
	}
	return true;
}

bool object_gcda_for_compiler(struct gcda *gcda, const struct object *object,
			      struct gcno_finder *finder)
{
	AUTO_FREE char *names = object->training ? unproven_names(object, finder) : NULL;

	if (!names || !compiler_is_known(&object->layout) || layout_is_direct(&object->layout))
		return false;
	*gcda = gcda_without_functions(object);
	add_compiler_functions(gcda, object, object->latest);
	/* gcov refuses a stamp that is not its .gcno's, and GCC does not look at it. */
	gcda->stamp = ~gcda->stamp;
	diag_warning(
		"%s is for -fprofile-use only, and gcov cannot read it: nothing proves the counts of %s",
		object->path, names);
	return true;
}
