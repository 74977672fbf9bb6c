// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/gcov/differences.h"
#include "lib/gcov/flow.h"

#define MAX_TASKS (1 << 22) /* Linux has no more */

/* Takes over @text. */
static struct difference *add(struct differences *differences, const char *kind,
			      const struct noted_function *function, char *text)
{
	struct difference *difference = append(differences->list, differences->count);

	*difference = (struct difference){ .kind = kind,
					   .severity = FINDING_PARTIAL,
					   .function = function,
					   .line = function ? function->first_line : 0,
					   .text = text };
	return difference;
}

/* Takes over both values. */
static void add_sides(struct differences *differences, const char *kind,
		      const struct noted_function *function, const char *what, char *noted,
		      char *counted)
{
	char *text = xasprintf("%s %s in the .gcno, %s in the profile", what, noted, counted);
	struct difference *difference = add(differences, kind, function, text);

	difference->noted = noted;
	difference->counted = counted;
}

static void compare_words(struct differences *differences, const char *kind,
			  const struct noted_function *function, const char *what, uint32_t noted,
			  uint32_t counted)
{
	if (noted != counted)
		add_sides(differences, kind, function, what, xasprintf("%08x", noted),
			  xasprintf("%08x", counted));
}

static uint32_t block_line(const struct noted_function *function, uint32_t block)
{
	uint32_t line = function->first_line;

	for (size_t i = 0; i < function->place_count; i++)
		if (function->places[i].block == block &&
		    function->places[i].source == function->source)
			line = function->places[i].line;
	return line;
}

static void add_fault(struct differences *differences, const struct noted_function *function,
		      struct flow_fault fault, bool clang)
{
	const char *kind = "flow", *what = "has a derived count of";
	const char *cause = "the snapshot is torn, or a counter is wrong";
	enum severity severity = FINDING_PARTIAL;
	struct difference *difference;

	if (fault.kind == FLOW_EXTRA_RETURNS) {
		kind = "returns";
		what = "has calls less returns of";
		cause = "fork(), setjmp(), or a reset or mark during the call can explain that";
		severity = FINDING_NOTE;
	} else if (fault.kind == FLOW_OVERFLOW) {
		what = "has a counter of";
		cause = "something has overwritten it";
	} else if (clang && fault.count >= -MAX_TASKS && fault.count <= MAX_TASKS) {
		/* With no fake edges, each task that is inside a call leaves the flow one short. */
		cause = "with Clang, as many tasks inside a call can explain that";
		severity = FINDING_WARNING;
	}
	if (fault.kind == FLOW_UNBALANCED)
		what = "has entries less exits of";
	difference = add(
		differences, kind, function,
		xasprintf("block %u %s %" PRId64 "; %s", fault.block, what, fault.count, cause));
	difference->severity = severity;
	difference->line = block_line(function, fault.block);
	difference->counted = xasprintf("%" PRId64, fault.count);
}

static void compare_function(struct differences *differences, const struct notes *notes,
			     const struct noted_function *function,
			     const struct counted_function *counted, bool stale)
{
	size_t before = differences->count;
	struct flow_fault fault = {};
	struct flow flow;

	differences->compared++;
	compare_words(differences, "line_checksum", function, "line checksum",
		      function->line_checksum, counted->line_checksum);
	/* Clang's only repeats the stamp. */
	if (!notes->clang || !stale)
		compare_words(differences, "graph_checksum", function, "graph checksum",
			      function->graph_checksum, counted->graph_checksum);
	if (function->counter_count != counted->count)
		add_sides(differences, "counters", function, "number of counters",
			  xasprintf("%zu", function->counter_count),
			  xasprintf("%" PRIu64, counted->count));
	if (stale || differences->count != before)
		return;

	if (flow_solve(&flow, function, counted))
		fault = flow_judge(&flow);
	else
		add(differences, "graph", function,
		    xasprintf("its flow graph cannot be solved; the .gcno is damaged"));
	/* With the plugin's counters, a task that is part of the way through does no harm. */
	if (notes->direct ? fault.kind == FLOW_OVERFLOW : fault.kind != FLOW_SOUND)
		add_fault(differences, function, fault, notes->clang);
	flow_free(&flow);
}

void differences_init(struct differences *differences, const struct notes *notes,
		      const struct counters *counters)
{
	bool *matched = xcalloc(counters->function_count, sizeof(*matched));
	bool stale = notes->stamp != counters->stamp;
	size_t lacking = 0;

	*differences = (struct differences){};
	compare_words(differences, "version", NULL, "from another compiler: version word",
		      notes->version, counters->version);
	compare_words(differences, "stamp", NULL, "from another build: stamp", notes->stamp,
		      counters->stamp);
	for (size_t i = 0; i < notes->function_count; i++)
		lacking += !counters_find(counters, notes->functions[i].ident);

	for (size_t i = 0; i < notes->function_count; i++) {
		const struct noted_function *function = &notes->functions[i];
		const struct counted_function *counted = counters_find(counters, function->ident);

		if (counted) {
			matched[counted - counters->functions] = true;
			compare_function(differences, notes, function, counted, stale);
		} else if (lacking > counters->absent && !counters->problem) {
			add(differences, "only_in_gcno", function,
			    xasprintf("in the .gcno, but not in the profile"));
		}
	}
	for (size_t i = 0; i < counters->function_count && !notes->problem; i++) {
		uint32_t ident = counters->functions[i].ident;

		if (!matched[i])
			add(differences, "only_in_profile", NULL,
			    xasprintf("function %u is in the profile, but not in the .gcno", ident))
				->counted = xasprintf("%u", ident);
	}
	free(matched);
}

void differences_free(struct differences *differences)
{
	for (size_t i = 0; i < differences->count; i++) {
		free(differences->list[i].text);
		free(differences->list[i].noted);
		free(differences->list[i].counted);
	}
	free(differences->list);
}
