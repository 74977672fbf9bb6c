// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/names.h"
#include "lib/base/paths.h"
#include "lib/model/losses.h"
#include "lib/report/summary_sheet.h"

#define TITLE_IMAGES 4

bool extent_includes(const struct extent *extent, const char *name, const char *image)
{
	for (size_t i = 0; i < extent->functions.count; i++)
		if (means_function(extent->functions.list[i], name, image))
			return true;
	return !extent->functions.count;
}

static void add_headline(struct sheet *sheet, struct cell figure, const char *meaning)
{
	if (figure.value > 0 || figure.bar)
		*append(sheet->headlines, sheet->headline_count) =
			(struct headline){ figure, meaning };
}

static void add_headlines(struct sheet *sheet, const struct summary *summary)
{
	const struct tally *tallies = summary->sources.tallies;
	const struct figures *sum = &summary->profile.sum;

	for (int kind = 0; kind < POINT_KINDS; kind++)
		add_headline(sheet, cover_cell(tallies[kind].hit, tallies[kind].total),
			     point_plurals[kind]);
	add_headline(sheet, count_cell(sum->calls), "calls");
	add_headline(sheet, time_cell((double)sum->self), "in timed functions");
	add_headline(sheet, count_cell(sum->samples), "samples");
	add_headline(sheet, count_cell(summary->profile.scopes.count), "timers");
}

static void set_tallies(struct table *table, const struct sources *sources,
			const struct tally *tallies)
{
	for (int kind = 0; kind < POINT_KINDS; kind++)
		if (sources->tallies[kind].total)
			table_set(table, point_plurals[kind],
				  cover_cell(tallies[kind].hit, tallies[kind].total));
}

static void add_images(struct sheet *sheet, const struct sources *sources, size_t limit)
{
	struct table *table = sheet_add_table(sheet, "Coverage by image", "image");
	size_t count = table_fit(table, sources->image_count, limit);

	for (size_t i = 0; i < count; i++) {
		table_add_row(table, sources->images[i].name, NULL);
		set_tallies(table, sources, sources->images[i].tallies);
	}
	if (sources->image_count > 1) {
		table_add_row(table, "(all)", NULL);
		set_tallies(table, sources, sources->tallies);
	}
	if (sources->tallies[POINT_COUNTER].total)
		table->note = xasprintf(
			"Objects with no .gcno that fits show counters hit, in place of lines.");
}

static uint64_t missed(const struct source *source)
{
	const struct tally *tally = &source->tallies[source->bare ? POINT_COUNTER : POINT_LINE];

	return tally->total - tally->hit;
}

static int by_missed(const void *a, const void *b)
{
	return compare_numbers(missed(b), missed(a)) ?: source_compare(a, b);
}

static void add_files(struct sheet *sheet, const struct sources *sources, size_t limit)
{
	struct table *table = sheet_add_table(sheet, "Coverage by file, most missed first", "file");
	struct source *list = xcalloc(sources->count, sizeof(*list));
	size_t count = table_fit(table, sources->count, limit);

	memcpy(list, sources->list, sources->count * sizeof(*list));
	sort_array(list, sources->count, by_missed);
	for (size_t i = 0; i < count; i++) {
		table_add_path(table, list[i].path,
			       sources->image_count > 1 ? list[i].image : NULL);
		set_tallies(table, sources, list[i].tallies);
	}
	free(list);
}

/* An empty cell still makes its column, so that the columns keep their order. */
static struct cell only_if(bool known, struct cell cell)
{
	return known ? cell : (struct cell){};
}

static void set_figures(struct table *table, const struct summary *summary,
			const struct figures *figures, bool edge)
{
	const struct figures *sum = &summary->profile.sum;

	table_set(table, "share",
		  only_if(!edge, share_cell(rank_weight(summary->rank, figures),
					    rank_weight(summary->rank, sum))));
	if (sum->timed) {
		table_set(table, "self", only_if(figures->timed, time_cell((double)figures->self)));
		table_set(table, "total",
			  only_if(figures->timed, time_cell((double)figures->total)));
	}
	if (sum->samples)
		table_set(table, "samples", only_if(!edge, count_cell(figures->samples)));
	if (sum->calls)
		table_set(table, "calls", count_cell(figures->calls));
}

static void add_neighbours(struct table *table, const struct summary *summary,
			   const struct neighbours *neighbours, bool callers, size_t limit)
{
	for (size_t i = 0; i < neighbours->count && i <= limit; i++) {
		const struct edge *edge = neighbours->list[i];
		const struct ranked *other =
			&summary->functions[callers ? edge->caller : edge->callee];
		struct row *row = table_add_row(table, other->name, NULL);

		row->relation = callers ? "from" : "calls";
		if (i == limit && i + 1 < neighbours->count) {
			free(row->name);
			row->name = xasprintf("... and %zu more", neighbours->count - i);
		} else {
			row->function = other->position + 1;
			set_figures(table, summary, &edge->figures, true);
		}
	}
}

static char *cost_note(const struct summary *summary)
{
	const struct profile *profile = &summary->profile;

	if (profile->sum.timed)
		return xasprintf("The hooks cost %s a call: about %s for %s timed calls.",
				 time_cell(profile->graph.timing_cost).text,
				 time_cell((double)summary->hooks_time).text,
				 count_cell(summary->timed_calls).text);
	if (profile->sum.samples)
		return xasprintf("One sample stands for %s.",
				 time_cell((double)profile_sampled_time(profile, 1)).text);
	return NULL;
}

static void add_functions(struct sheet *sheet, const struct summary *summary,
			  const struct extent *extent)
{
	static const char *const titles[] = {
		[RANK_SELF] = "Functions by self time",
		[RANK_SAMPLES] = "Functions by samples",
		[RANK_CALLS] = "Functions by calls",
	};
	struct table *table = sheet_add_table(sheet, titles[summary->rank], "function");
	size_t count = 0;

	for (size_t i = 0; i < summary->count; i++) {
		const struct ranked *function = summary->order[i];
		const char *image = summary->selection->build_count > 1 ? function->image : NULL;

		if (!extent_includes(extent, function->name, function->image) ||
		    count++ >= extent->rows)
			continue;
		table_add_row(table, function->name, image)->function = i + 1;
		set_figures(table, summary, function->figures, false);
		if (count > extent->detailed)
			continue;
		add_neighbours(table, summary, &function->callers, true, extent->neighbours);
		add_neighbours(table, summary, &function->callees, false, extent->neighbours);
	}
	table_fit(table, count, extent->rows);
	table->note = count ? cost_note(summary) : xasprintf("No function matches --function.");
}

/* From the first bucket that holds a call to the last. */
static void add_histogram(struct table *table, const struct scope *scope)
{
	unsigned int first = 0, end = PROFBUF_BUCKETS;

	while (first < end && !scope->buckets[first])
		first++;
	while (first < end && !scope->buckets[end - 1])
		end--;
	for (unsigned int i = first; i < end; i++) {
		bool last = i == PROFBUF_BUCKETS - 1;
		struct cell calls = count_cell(scope->buckets[i]);

		calls.share = (double)scope->buckets[i] / (double)scope->calls;
		calls.bar = BAR_HEAT;
		table_add_row(table, time_cell(scope_bound(scope, i - last)).text, NULL)->relation =
			last ? "over" : "under";
		table_set(table, "calls", calls);
	}
}

static void add_timer(struct table *table, const struct scope *scope)
{
	char *site = xasprintf("%s, %s:%llu", scope->build->name, path_base_name(scope->file),
			       (unsigned long long)scope->line);
	double mean = scope->calls ? (double)scope->total / (double)scope->calls : 0;

	table_add_row(table, scope->name, site);
	table_set(table, "calls", count_cell(scope->calls));
	table_set(table, "total", time_cell((double)scope->total));
	table_set(table, "least", time_cell((double)scope->least));
	table_set(table, "mean", time_cell(mean));
	table_set(table, "greatest", time_cell((double)scope->greatest));
	free(site);
}

static void add_timers(struct sheet *sheet, const struct summary *summary,
		       const struct extent *extent)
{
	struct table *table = sheet_add_table(sheet, "Timers by total time", "timer");
	size_t count = 0;
	double cost = 0;

	for (size_t i = 0; i < summary->profile.scopes.count; i++) {
		const struct scope *scope = summary->timers[i];

		if (!extent_includes(extent, scope->name, scope->build->name) ||
		    count++ >= extent->rows)
			continue;
		add_timer(table, scope);
		if (count <= extent->detailed)
			add_histogram(table, scope);
		cost = scope->cost > cost ? scope->cost : cost;
	}
	table_fit(table, count, extent->rows);
	table->note = count ? xasprintf("A timer costs %s a call.", time_cell(cost).text) :
			      xasprintf("No timer matches --function.");
}

static void add_losses(struct sheet *sheet, const struct selection *selection)
{
	struct table *table = sheet_add_table(sheet, "Not recorded", "cause");

	for (size_t i = 0; i < selection->loss_count; i++) {
		const struct loss *loss = &selection->losses[i];
		char *name = xasprintf("%s%s", loss_name(loss->cause), loss_extent(loss));

		table_add_row(table, name, NULL);
		table_set(table, "count", count_cell(loss->count));
		free(name);
	}
}

void sheet_add_summary(struct sheet *sheet, const struct summary *summary,
		       const struct extent *extent)
{
	add_headlines(sheet, summary);
	if (summary->sources.count && !extent->functions.count) {
		add_images(sheet, &summary->sources, extent->rows);
		add_files(sheet, &summary->sources, extent->rows);
	}
	if (summary->count)
		add_functions(sheet, summary, extent);
	if (summary->profile.scopes.count)
		add_timers(sheet, summary, extent);
	if (summary->selection->loss_count)
		add_losses(sheet, summary->selection);
}

char *summary_title(const struct summary *summary, const struct words *labels)
{
	const struct selection *selection = summary->selection;
	size_t size, images = 0;
	char *title;
	FILE *out = must(open_memstream(&title, &size));

	for (size_t i = 0; i < selection->build_count; i++)
		if (selection->builds[i].chosen && selection->builds[i].has_figures &&
		    images++ < TITLE_IMAGES)
			fprintf(out, "%s%s", images > 1 ? ", " : "", selection->builds[i].name);
	if (images > TITLE_IMAGES)
		fprintf(out, " and %zu more", images - TITLE_IMAGES);
	for (size_t i = 0; i < labels->count; i++)
		fprintf(out, "%s%s", i ? ", " : ": ", labels->list[i]);
	fclose(out);
	return title;
}
