// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/report/comparison_sheet.h"

#define RANGES_IN_A_ROW 6

static void add_coverage(struct sheet *sheet, const struct comparison *comparison)
{
	struct table *table = NULL;

	for (int kind = 0; kind < POINT_KINDS; kind++) {
		struct tally before = comparison->sides[BEFORE]->sources.tallies[kind];
		struct tally after = comparison->sides[AFTER]->sources.tallies[kind];

		if (!before.total && !after.total)
			continue;
		table = table ?: sheet_add_table(sheet, "Coverage", "kind");
		table_add_row(table, point_plurals[kind], NULL);
		table_set(table, "before", cover_cell(before.hit, before.total));
		table_set(table, "after", cover_cell(after.hit, after.total));
		table_set(table, "gained", count_cell(comparison->gained[kind]));
		table_set(table, "lost", count_cell(comparison->lost[kind]));
	}
}

/* Such as "lines 3-7, 12", of the lines from @at on. Returns where it stopped. */
static size_t add_ranges(struct table *table, const struct difference_set *set, size_t at)
{
	size_t lines = set->counts[POINT_LINE], size;
	char *text;
	FILE *out = must(open_memstream(&text, &size));

	for (int i = 0; i < RANGES_IN_A_ROW && at < lines; i++, at++) {
		size_t first = at;

		/* A range may pass over lines that hold no code, and over no others. */
		while (at + 1 < lines && set->places[at + 1] == set->places[at] + 1)
			at++;
		fprintf(out, "%s %" PRIu32, i ? "," : "lines", set->points[first].line);
		if (at > first)
			fprintf(out, "-%" PRIu32, set->points[at].line);
	}
	fclose(out);
	table_add_row(table, text, NULL);
	free(text);
	return at;
}

/* A set has its lines first, and then its functions. */
static void add_points(struct table *table, const struct difference_set *set, const char *relation,
		       size_t limit)
{
	size_t lines = set->counts[POINT_LINE], end = lines + set->counts[POINT_FUNCTION];

	for (size_t at = 0, rows = 0; at < end; rows++) {
		if (rows == limit) {
			table_add_row(table, "... and more", NULL);
			at = end;
		} else if (at < lines) {
			at = add_ranges(table, set, at);
		} else {
			table_add_row(table, set->points[at++].name, NULL);
		}
		table->rows[table->row_count - 1].relation = relation;
	}
}

static uint64_t changed_points(const struct file_change *file)
{
	uint64_t sum = 0;

	for (int kind = 0; kind < POINT_KINDS; kind++)
		sum += file->gained.counts[kind] + file->lost.counts[kind];
	return sum;
}

static int by_points(const void *a, const void *b)
{
	const struct file_change *x = a, *y = b;

	return compare_numbers(changed_points(y), changed_points(x)) ?:
		       source_compare(x->source, y->source);
}

static void add_files(struct sheet *sheet, const struct comparison *comparison,
		      const struct extent *extent)
{
	struct table *table = sheet_add_table(sheet, "Coverage gained and lost, by file", "file");
	size_t count = table_fit(table, comparison->file_count, extent->rows);
	struct file_change *list = xcalloc(comparison->file_count, sizeof(*list));

	memcpy(list, comparison->files, comparison->file_count * sizeof(*list));
	sort_array(list, comparison->file_count, by_points);
	for (size_t i = 0; i < count; i++) {
		const struct file_change *file = &list[i];

		table_add_path(table, file->source->path, file->source->image);
		for (int kind = 0; kind < POINT_KINDS; kind++) {
			uint64_t gained = file->gained.counts[kind], lost = file->lost.counts[kind];
			struct cell cell = { .value = (double)gained - (double)lost };

			if (gained || lost)
				snprintf(cell.text, sizeof(cell.text), "+%" PRIu64 " -%" PRIu64,
					 gained, lost);
			if (comparison->gained[kind] || comparison->lost[kind])
				table_set(table, point_plurals[kind], cell);
		}
		if (i < extent->detailed) {
			add_points(table, &file->gained, "gain", extent->neighbours);
			add_points(table, &file->lost, "loss", extent->neighbours);
		}
	}
	free(list);
}

enum measure {
	MEASURE_CALLS,
	MEASURE_SELF,
	MEASURE_SAMPLED,
	MEASURE_TOTAL,
};

struct step {
	const struct change *change;
	uint64_t values[SIDES];
	uint64_t size;
};

static uint64_t value_of(enum measure measure, const struct summary *summary,
			 const struct figures *figures)
{
	if (measure == MEASURE_CALLS)
		return figures->calls;
	if (measure == MEASURE_SAMPLED)
		return profile_sampled_time(&summary->profile, figures->samples);
	return measure == MEASURE_SELF ? figures->self : figures->total;
}

static int by_size(const void *a, const void *b)
{
	const struct step *x = a, *y = b;

	return compare_numbers(y->size, x->size) ?: compare_numbers(x->change, y->change);
}

static struct cell value_cell(enum measure measure, uint64_t value)
{
	return measure == MEASURE_CALLS ? count_cell(value) : time_cell((double)value);
}

static void add_step(struct table *table, const struct step *step, enum measure measure)
{
	bool fall = step->values[AFTER] < step->values[BEFORE];
	struct cell percent = { .text = "new", .value = 1e300 };

	if (step->values[BEFORE]) {
		percent = share_cell(step->size, step->values[BEFORE]);
		percent = signed_cell(percent, fall);
	}
	table_add_row(table, step->change->name, step->change->image);
	table_set(table, "before", value_cell(measure, step->values[BEFORE]));
	table_set(table, "after", value_cell(measure, step->values[AFTER]));
	table_set(table, "change", signed_cell(value_cell(measure, step->size), fall));
	table_set(table, "by", percent);
}

static void add_steps(struct sheet *sheet, const char *title, const struct comparison *comparison,
		      const struct changes *changes, enum measure measure,
		      const struct extent *extent)
{
	struct step *steps = NULL;
	struct table *table;
	size_t count = 0;

	for (size_t i = 0; i < changes->count; i++) {
		const struct change *change = &changes->list[i];
		uint64_t old =
			value_of(measure, comparison->sides[BEFORE], &change->figures[BEFORE]);
		uint64_t new = value_of(measure, comparison->sides[AFTER], &change->figures[AFTER]);

		if (new != old && extent_includes(extent, change->name, change->image))
			*append(steps, count) = (struct step){ change,
							       { old, new },
							       old > new ? old - new : new - old };
	}
	if (!count)
		return;
	sort_array(steps, count, by_size);
	table = sheet_add_table(sheet, title,
				changes == &comparison->timers ? "timer" : "function");
	count = table_fit(table, count, extent->rows);
	for (size_t i = 0; i < count; i++)
		add_step(table, &steps[i], measure);
	free(steps);
}

/* Both sides must be timed, but one on which nothing ran fits any measure. */
static bool by_self_time(const struct summary *a, const struct summary *b)
{
	return (a->profile.sum.timed && (b->profile.sum.timed || !b->count)) ||
	       (b->profile.sum.timed && !a->count);
}

void sheet_add_comparison(struct sheet *sheet, const struct comparison *comparison,
			  const struct extent *extent)
{
	const struct changes *functions = &comparison->functions, *timers = &comparison->timers;
	bool timed = by_self_time(comparison->sides[BEFORE], comparison->sides[AFTER]);

	if (!extent->functions.count)
		add_coverage(sheet, comparison);
	if (!extent->functions.count && comparison->file_count)
		add_files(sheet, comparison, extent);
	add_steps(sheet,
		  timed ? "Greatest changes in self time" : "Greatest changes in sampled time",
		  comparison, functions, timed ? MEASURE_SELF : MEASURE_SAMPLED, extent);
	add_steps(sheet, "Greatest changes in calls", comparison, functions, MEASURE_CALLS, extent);
	add_steps(sheet, "Greatest changes in timers' total time", comparison, timers,
		  MEASURE_TOTAL, extent);
	add_steps(sheet, "Greatest changes in timers' calls", comparison, timers, MEASURE_CALLS,
		  extent);
	if (!sheet->table_count)
		sheet_add_table(sheet, "No calls or times changed", "");
}
