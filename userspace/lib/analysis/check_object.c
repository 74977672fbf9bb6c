// SPDX-License-Identifier: GPL-2.0
/*
 * Compares one object's counters with its .gcno: the stamps, each function's checksums and
 * number of counters, and whether any run could have given these counts.
 */
#include "lib/analysis/analysis.h"

#define MAX_TASKS (1 << 22) /* Linux has no more */

/* Takes over @text. */
static struct difference *add(struct checked_object *object, const char *kind,
			      const struct gcno_function *function, char *text)
{
	struct difference *difference = append(object->differences);

	*difference = (struct difference){ .kind = kind, .severity = DIAG_ERROR, .text = text };
	if (function) {
		difference->function = xstrdup(function->name);
		difference->source = xstrdup(function->source);
		difference->line = function->first_line;
	}
	return difference;
}

/* Takes over both values. */
static void add_sides(struct checked_object *object, const char *kind,
		      const struct gcno_function *function, const char *what, char *noted,
		      char *counted)
{
	char *text = xasprintf("%s %s in the .gcno, %s in the profile", what, noted, counted);
	struct difference *difference = add(object, kind, function, text);

	difference->noted = noted;
	difference->counted = counted;
}

static void compare_words(struct checked_object *object, const char *kind,
			  const struct gcno_function *function, const char *what, uint32_t noted,
			  uint32_t counted)
{
	if (noted != counted)
		add_sides(object, kind, function, what, xasprintf("%08x", noted),
			  xasprintf("%08x", counted));
}

static void add_fault(struct checked_object *object, const struct gcno_function *function,
		      struct flow_fault fault, bool clang)
{
	const char *kind = "flow", *what = "has a derived count of";
	const char *cause = "the snapshot is torn, or a counter is wrong";
	enum severity severity = DIAG_ERROR;
	struct difference *difference;

	if (fault.kind == FLOW_EXTRA_RETURNS) {
		kind = "returns";
		what = "has calls less returns of";
		cause = "fork(), setjmp(), or a reset or mark during the call can explain that";
		severity = DIAG_NOTE;
	} else if (fault.kind == FLOW_OVERFLOW) {
		what = "has a counter of";
		cause = "something has overwritten it";
	} else if (clang && fault.count >= -MAX_TASKS && fault.count <= MAX_TASKS) {
		/* With no fake edges, each task that is inside a call leaves the flow one short. */
		cause = "with Clang, as many tasks inside a call can explain that";
		severity = DIAG_WARNING;
	}
	if (fault.kind == FLOW_UNBALANCED)
		what = "has entries less exits of";
	difference = add(
		object, kind, function,
		xasprintf("block %u %s %" PRId64 "; %s", fault.block, what, fault.count, cause));
	difference->severity = severity;
	difference->counted = xasprintf("%" PRId64, fault.count);
	for_each(line, function->lines)
		if (line->block == fault.block && line->source == function->source)
			difference->line = line->line;
}

static void compare_function(struct checked_object *object, const struct gcno *gcno,
			     const struct gcno_function *function,
			     const struct gcda_function *counted, bool stale)
{
	CLEANUP(flow_free) struct flow flow = {};
	size_t before = object->differences.count;
	struct flow_fault fault = {};

	object->functions++;
	compare_words(object, "line_checksum", function, "line checksum",
		      function->id.line_checksum, counted->id.line_checksum);
	/* Clang's only repeats the stamp. */
	if (!gcno->clang || !stale)
		compare_words(object, "graph_checksum", function, "graph checksum",
			      function->id.graph_checksum, counted->id.graph_checksum);
	if (function->counter_count != gcda_counters(counted, PROFBUF_GCC_ARCS).count)
		add_sides(object, "counters", function, "number of counters",
			  xasprintf("%zu", function->counter_count),
			  xasprintf("%zu", gcda_counters(counted, PROFBUF_GCC_ARCS).count));
	if (stale || object->differences.count != before)
		return;

	if (flow_solve(&flow, function, counted))
		fault = flow_judge(&flow);
	else
		add(object, "graph", function,
		    xstrdup("its flow graph cannot be solved; the .gcno is damaged"));
	/* With the plugin's counters, a task that is part of the way through does no harm. */
	if (gcno->direct ? fault.kind == FLOW_OVERFLOW : fault.kind != FLOW_SOUND)
		add_fault(object, function, fault, gcno->clang);
}

static void compare_functions(struct checked_object *object, const struct gcno *gcno,
			      const struct gcda *gcda)
{
	AUTO_FREE bool *matched = xcalloc(gcda->functions.count, sizeof(*matched));
	size_t lacking = 0, absent = 0;

	for_each(function, gcno->functions)
		lacking += !gcda_find(gcda, function->id.ident);
	for_each(counted, gcda->functions)
		absent += !counted->present;

	for_each(function, gcno->functions) {
		const struct gcda_function *counted = gcda_find(gcda, function->id.ident);

		if (counted) {
			matched[counted - gcda->functions.items] = true;
			compare_function(object, gcno, function, counted,
					 gcno->stamp != gcda->stamp);
		} else if (lacking > absent && !gcda->problem) {
			add(object, "only_in_gcno", function,
			    xstrdup("in the .gcno, but not in the profile"));
		}
	}
	for_each(counted, gcda->functions) {
		char *text;

		if (!counted->present || matched[counted - gcda->functions.items] || gcno->problem)
			continue;
		text = xasprintf("function %u is in the profile, but not in the .gcno",
				 counted->id.ident);
		add(object, "only_in_profile", NULL, text)->counted =
			xasprintf("%u", counted->id.ident);
	}
}

void check_object(struct checked_object *object, const struct gcno *gcno, struct gcda *gcda)
{
	compare_words(object, "version", NULL, "from another compiler: version word", gcno->version,
		      gcda->version);
	compare_words(object, "stamp", NULL, "from another build: stamp", gcno->stamp, gcda->stamp);
	gcda_sort(gcda);
	compare_functions(object, gcno, gcda);
	object->differs = gcno->problem || gcda->problem;
	for_each(difference, object->differences) {
		object->differs |= difference->severity == DIAG_ERROR;
		if (difference->severity > diagnostics.worst)
			diagnostics.worst = difference->severity;
	}
}

void checked_object_free(struct checked_object *object)
{
	for_each(difference, object->differences) {
		free(difference->function);
		free(difference->source);
		free(difference->text);
		free(difference->noted);
		free(difference->counted);
	}
	free(object->differences.items);
	free(object->path);
	free(object->gcno);
}
