// SPDX-License-Identifier: GPL-2.0
/*
 * Lays a comparison out for people: the coverage gained and lost in each file, the time on
 * a CPU and waiting, and the functions and timers whose figures changed most.
 */
#include "lib/write/write.h"

enum measure {
	BY_CALLS,
	BY_SELF,
	BY_SAMPLED,
	BY_TOTAL,
	BY_CPU, /* this and the next include the callees */
	BY_WAITING,
};

/* A change, by one measure. */
struct step {
	const struct change *change;
	uint64_t before, after, size;
};

static void add_coverage(struct document *document, const struct comparison *comparison)
{
	const struct hits *before = &comparison->sides[BEFORE]->sources.hits;
	const struct hits *after = &comparison->sides[AFTER]->sources.hits;
	struct table *table = NULL;

	for (int kind = 0; kind < POINT_KINDS; kind++) {
		if (!before->total[kind] && !after->total[kind])
			continue;
		table = table ?: document_add_table(document, "Coverage", "kind");
		table_add_row(table, point_plurals[kind], NULL);
		table_set(table, "before", cover_cell(before->hit[kind], before->total[kind]));
		table_set(table, "after", cover_cell(after->hit[kind], after->total[kind]));
		table_set(table, "gained", count_cell(comparison->gained[kind]));
		table_set(table, "lost", count_cell(comparison->lost[kind]));
	}
}

static int most_changed_first(const void *left, const void *right)
{
	const struct file_change *a = left, *b = right;
	int order = cmp_int(b->gained.points.count + b->lost.points.count,
			    a->gained.points.count + a->lost.points.count);

	return order ?: source_compare(a->source, b->source);
}

static void add_files(struct document *document, const struct comparison *comparison,
		      const struct report_limits *limits)
{
	struct table *table =
		document_add_table(document, "Coverage gained and lost, by file", "file");
	AUTO_FREE ARRAY(struct file_change) files = {};

	array_copy(files, comparison->files);
	array_sort(files, most_changed_first);
	files.count = table_fit(table, files.count, limits->rows);
	for_each(file, files) {
		table_add_path(table, file->source->name, file->source->image);
		for (int kind = 0; kind < POINT_KINDS; kind++) {
			uint64_t gained = file->gained.counts[kind], lost = file->lost.counts[kind];
			struct cell cell = { .value = (double)gained - (double)lost };

			if (gained || lost)
				snprintf(cell.text, sizeof(cell.text), "+%" PRIu64 " -%" PRIu64,
					 gained, lost);
			if (comparison->gained[kind] || comparison->lost[kind])
				table_set(table, point_plurals[kind], cell);
		}
		if ((size_t)(file - files.items) < limits->detailed) {
			table_add_points(table, file->gained.points, "gain", limits->neighbours);
			table_add_points(table, file->lost.points, "loss", limits->neighbours);
		}
	}
}

static uint64_t value_of(enum measure measure, const struct comparison *comparison,
			 const struct change *change, enum side side)
{
	const struct figures *figures = &change->figures[side];

	if (measure == BY_CPU || measure == BY_WAITING)
		return costs_time(&change->inclusive[side], measure == BY_CPU ? SAMPLED : WAITING);
	if (measure == BY_CALLS)
		return figures->calls;
	if (measure == BY_SAMPLED)
		return profile_sampled_time(comparison->sides[side], figures->samples);
	return measure == BY_SELF ? figures->self : figures->total;
}

static int largest_first(const void *left, const void *right)
{
	const struct step *a = left, *b = right;

	return cmp_int(b->size, a->size) ?: cmp_int(a->change, b->change);
}

static struct cell value_cell(enum measure measure, uint64_t value)
{
	return measure == BY_CALLS ? count_cell(value) : time_cell((double)value);
}

static struct step make_step(const struct change *change, uint64_t before, uint64_t after)
{
	return (struct step){ change, before, after, MAX(before, after) - MIN(before, after) };
}

static struct cell change_cell(const struct step *step, enum measure measure)
{
	return signed_cell(value_cell(measure, step->size), step->after < step->before);
}

static void set_step(struct table *table, const struct step *step, enum measure measure)
{
	struct cell percent = { .text = "new", .value = 1e300 };
	bool fall = step->after < step->before;

	if (step->before)
		percent = signed_cell(share_cell(step->size, step->before), fall);
	table_set(table, "before", value_cell(measure, step->before));
	table_set(table, "after", value_cell(measure, step->after));
	table_set(table, "change", change_cell(step, measure));
	table_set(table, "by", percent);
}

static void add_time_totals(struct document *document, const struct comparison *comparison)
{
	static const char *const names[PROFBUF_MEASURES] = {
		[PROFBUF_MEASURE_SAMPLED] = "on a CPU",
		[PROFBUF_MEASURE_BLOCKED] = "blocked",
		[PROFBUF_MEASURE_RUNNABLE] = "runnable",
		[PROFBUF_MEASURE_TIMED] = "in timed functions",
	};
	struct table *table = NULL;

	for (int i = 0; i < PROFBUF_MEASURES; i++) {
		struct step step = make_step(NULL, comparison->sides[BEFORE]->stack_costs.time[i],
					     comparison->sides[AFTER]->stack_costs.time[i]);

		if (!step.size || !(comparison->measures >> i & 1))
			continue;
		table = table ?: document_add_table(document, "Changes in total time", "time");
		table_add_row(table, names[i], NULL);
		set_step(table, &step, BY_TOTAL);
		*append(document->headlines) =
			(struct headline){ change_cell(&step, BY_TOTAL), names[i] };
	}
}

/* The kernel's outer functions are on every stack, and would crowd out the user's. */
static bool is_listed(const struct change *change, enum measure measure, struct words functions)
{
	if (functions.count)
		return words_mean_function(functions, change->name, change->image);
	return change->own || (measure != BY_CPU && measure != BY_WAITING);
}

static void add_steps(struct document *document, const char *title,
		      const struct comparison *comparison, bool timers, enum measure measure,
		      const struct report_limits *limits)
{
	AUTO_FREE ARRAY(struct step) steps = {};
	struct table *table;

	for_each(change, timers ? comparison->timers : comparison->functions) {
		struct step step = make_step(change, value_of(measure, comparison, change, BEFORE),
					     value_of(measure, comparison, change, AFTER));

		if (step.size && is_listed(change, measure, limits->functions))
			*append(steps) = step;
	}
	if (!steps.count)
		return;
	array_sort(steps, largest_first);
	table = document_add_table(document, title, timers ? "timer" : "function");
	steps.count = table_fit(table, steps.count, limits->rows);
	for_each(step, steps) {
		table_add_row(table, demangled(step->change->name), step->change->image);
		set_step(table, step, measure);
	}
}

/* Both sides must be timed, but one on which nothing ran fits any measure. */
static bool both_timed(const struct profile *a, const struct profile *b)
{
	return (a->sum.timed && (b->sum.timed || !b->ranked.count)) ||
	       (b->sum.timed && !a->ranked.count);
}

void document_add_comparison(struct document *document, const struct comparison *comparison,
			     const struct report_limits *limits)
{
	document->flame = (struct flame){ { comparison->sides[BEFORE], comparison->sides[AFTER] },
					  SIDES,
					  comparison->measures };
	if (!limits->functions.count)
		add_coverage(document, comparison);
	if (!limits->functions.count && comparison->files.count)
		add_files(document, comparison, limits);
	if (!limits->functions.count)
		add_time_totals(document, comparison);
	if (comparison->measures & SAMPLED)
		add_steps(document, "Greatest changes in CPU time, with callees", comparison, false,
			  BY_CPU, limits);
	if (comparison->measures & WAITING)
		add_steps(document, "Greatest changes in waiting, with callees", comparison, false,
			  BY_WAITING, limits);
	if (both_timed(comparison->sides[BEFORE], comparison->sides[AFTER]))
		add_steps(document, "Greatest changes in self time", comparison, false, BY_SELF,
			  limits);
	else
		add_steps(document, "Greatest changes in sampled time", comparison, false,
			  BY_SAMPLED, limits);
	add_steps(document, "Greatest changes in calls", comparison, false, BY_CALLS, limits);
	add_steps(document, "Greatest changes in timers' total time", comparison, true, BY_TOTAL,
		  limits);
	add_steps(document, "Greatest changes in timers' calls", comparison, true, BY_CALLS,
		  limits);
	if (!document->tables.count)
		document_add_table(document, "No calls or times changed", "");
}
