// SPDX-License-Identifier: GPL-2.0
/*
 * Lays a profile out for people: coverage by image and by file, the hottest functions with
 * their callers and callees, the timers, and what was not recorded.
 */
#include "lib/write/write.h"

/* The most images that a title names. */
#define TITLE_IMAGES 4

/* Names the images, and the labels that chose the intervals. */
static char *make_title(const struct selection *selection)
{
	const char *separator = ": ";
	struct buffer title = {};
	FILE *out = buffer_open(&title);
	size_t images = 0;

	for_each(build, selection->builds)
		if (build->chosen && build->has_figures && images++ < TITLE_IMAGES)
			fprintf(out, "%s%s", images > 1 ? ", " : "", build->name);
	if (images > TITLE_IMAGES)
		fprintf(out, " and %zu more", images - TITLE_IMAGES);
	for_each_value(label, selection->filter.labels) {
		fprintf(out, "%s%s", separator, label);
		separator = ", ";
	}
	buffer_close(out);
	return (char *)title.data;
}

static void add_headline(struct document *document, struct cell figure, const char *meaning)
{
	if (figure.value > 0 || figure.bar)
		*append(document->headlines) = (struct headline){ figure, meaning };
}

static void add_headlines(struct document *document, const struct profile *profile)
{
	uint64_t on_cpu = costs_time(&profile->stack_costs, SAMPLED);
	const struct hits *hits = &profile->sources.hits;

	for (int kind = 0; kind < POINT_KINDS; kind++)
		add_headline(document, cover_cell(hits->hit[kind], hits->total[kind]),
			     point_plurals[kind]);
	add_headline(document, cover_cell(profile->call_coverage.hit, profile->call_coverage.total),
		     "functions called");
	add_headline(document, count_cell(profile->sum.calls), "calls");
	add_headline(document, time_cell((double)profile->sum.self), "in timed functions");
	/* Those by address leave out the kernel's callees, and would seem to contradict the stacks. */
	add_headline(document, count_cell(on_cpu ? 0 : profile->sum.samples), "samples");
	add_headline(document, time_cell((double)on_cpu), "on a CPU");
	add_headline(document, time_cell((double)costs_time(&profile->stack_costs, WAITING)),
		     "waiting");
	add_headline(document, count_cell(profile->scopes.count), "timers");
}

static void set_hits(struct table *table, const struct sources *sources, const struct hits *hits)
{
	for (int kind = 0; kind < POINT_KINDS; kind++)
		if (sources->hits.total[kind])
			table_set(table, point_plurals[kind],
				  cover_cell(hits->hit[kind], hits->total[kind]));
}

static void add_images(struct document *document, const struct sources *sources, size_t limit)
{
	struct table *table = document_add_table(document, "Coverage by image", "image");
	size_t count = table_fit(table, sources->images.count, limit);

	for (size_t i = 0; i < count; i++) {
		table_add_row(table, sources->images.items[i].name, NULL);
		set_hits(table, sources, &sources->images.items[i].hits);
	}
	if (sources->images.count > 1) {
		table_add_row(table, "(all)", NULL);
		set_hits(table, sources, &sources->hits);
	}
	if (sources->hits.total[POINT_COUNTER])
		table->note = xstrdup(
			"Objects with no .gcno that fits show counters hit, in place of lines.");
}

static uint64_t missed(const struct source *source)
{
	enum point_kind kind = source->bare ? POINT_COUNTER : POINT_LINE;

	return source->hits.total[kind] - source->hits.hit[kind];
}

static int most_missed_first(const void *a, const void *b)
{
	return cmp_int(missed(b), missed(a)) ?: source_compare(a, b);
}

static void add_misses(struct table *table, const struct source *file, size_t limit)
{
	AUTO_FREE struct point_list points = {};

	for_each(point, source_points(file, POINT_LINE))
		if (!point->count)
			*append(points) = point;
	table_add_points(table, points, "miss", limit);
}

static void add_files(struct document *document, const struct sources *sources,
		      const struct report_limits *limits)
{
	struct table *table =
		document_add_table(document, "Coverage by file, most missed first", "file");
	AUTO_FREE struct source_list files = {};

	array_copy(files, sources->files);
	array_sort(files, most_missed_first);
	files.count = table_fit(table, files.count, limits->rows);
	for_each(file, files) {
		table_add_path(table, file->name, sources->images.count > 1 ? file->image : NULL);
		set_hits(table, sources, &file->hits);
		if ((size_t)(file - files.items) < limits->detailed)
			add_misses(table, file, limits->neighbours);
	}
}

static void add_unrun(struct document *document, const struct sources *sources, size_t limit)
{
	struct table *table = document_add_table(document, "Functions that never ran", "function");
	size_t count = 0;

	for_each(file, sources->merged) {
		for_each(function, source_points(file, POINT_FUNCTION)) {
			AUTO_FREE char *place = NULL;

			if (function->count || count++ >= limit)
				continue;
			place = xasprintf("%s:%u%s", file->name, function->line,
					  function->unlinked ? ", not linked" : "");
			table_add_row(table, demangled(function->name), place);
		}
	}
	table_fit(table, count, limit);
}

/* An empty cell still makes its column, so that the columns keep their order. */
static struct cell only_if(bool known, struct cell cell)
{
	return known ? cell : (struct cell){};
}

/* The figures of a call from one function to another have no samples, and are no share. */
static void set_figures(struct table *table, const struct profile *profile,
			const struct figures *figures, bool of_function)
{
	const struct figures *sum = &profile->sum;
	struct cell share =
		share_cell(figures_heat(figures, profile->heat), figures_heat(sum, profile->heat));

	table_set(table, "share", only_if(of_function, share));
	if (sum->timed) {
		table_set(table, "self", only_if(figures->timed, time_cell((double)figures->self)));
		table_set(table, "total",
			  only_if(figures->timed, time_cell((double)figures->total)));
	}
	if (sum->samples)
		table_set(table, "samples", only_if(of_function, count_cell(figures->samples)));
	if (sum->calls)
		table_set(table, "calls", count_cell(figures->calls));
}

static void add_neighbours(struct table *table, const struct profile *profile,
			   struct call_list calls, bool callers, size_t limit)
{
	for (size_t i = 0; i < calls.count && i <= limit; i++) {
		const struct function *other =
			callers ? calls.items[i]->caller : calls.items[i]->callee;
		struct row *row = table_add_row(table, demangled(other->name), NULL);

		row->relation = callers ? "from" : "calls";
		if (i == limit && i + 1 < calls.count) {
			free(row->name);
			row->name = xasprintf("... and %zu more", calls.count - i);
		} else {
			row->function = other->rank + 1;
			set_figures(table, profile, &calls.items[i]->figures, false);
		}
	}
}

static char *cost_note(const struct profile *profile)
{
	static const char *const verdicts[] = {
		[SUBTRACTED_NONE] = "The times include that.",
		[SUBTRACTED_SOME] = "Only some of the recordings have that subtracted.",
		[SUBTRACTED_ALL] = "That has been subtracted.",
	};

	if (profile->sum.timed)
		return xasprintf(
			"The hooks cost %s a call: about %s for %s timed calls. %s",
			time_cell(profile->graph.timing_cost).text,
			time_cell(profile->graph.timing_cost * (double)profile->timed_calls).text,
			count_cell(profile->timed_calls).text, verdicts[profile->graph.subtracted]);
	if (profile->sum.samples)
		return xasprintf("One sample stands for %s%s.",
				 time_cell((double)profile_sampled_time(profile, 1)).text,
				 profile->graph.rate_unchecked ? ", if the declared rate is right" :
								 "");
	return NULL;
}

static void add_functions(struct document *document, const struct profile *profile,
			  const struct report_limits *limits)
{
	static const char *const titles[] = {
		[HEAT_SELF] = "Functions by self time",
		[HEAT_SAMPLES] = "Functions by samples",
		[HEAT_CALLS] = "Functions by calls",
	};
	struct table *table = document_add_table(document, titles[profile->heat], "function");
	size_t count = 0;

	for_each_value(function, profile->ranked) {
		const char *image = function_image(function);
		const char *aside = profile->selection->builds.count > 1 ? image : NULL;

		if (is_only_on_stacks(function) ||
		    !words_mean_function(limits->functions, function->name, image) ||
		    count++ >= limits->rows)
			continue;
		table_add_row(table, demangled(function->name), aside)->function =
			function->rank + 1;
		set_figures(table, profile, &function->figures, true);
		if (count > limits->detailed)
			continue;
		add_neighbours(table, profile, function->callers, true, limits->neighbours);
		add_neighbours(table, profile, function->callees, false, limits->neighbours);
	}
	table_fit(table, count, limits->rows);
	table->note = count ? cost_note(profile) : xstrdup("No function matches --function.");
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

		table_add_bucket(table, last ? "over" : "under", scope_bound(scope, i - last),
				 scope->buckets[i], scope->calls);
	}
}

static void add_timer(struct table *table, const struct scope *scope)
{
	AUTO_FREE char *site = xasprintf("%s, %s:%" PRIu64, scope->build->name,
					 path_base_name(scope->file), scope->line);

	table_add_row(table, scope->name, site);
	table_set(table, "calls", count_cell(scope->calls));
	table_set(table, "total", time_cell((double)scope->total));
	table_set(table, "least", time_cell((double)scope->min));
	table_set(table, "mean", time_cell((double)scope->total / (double)scope->calls));
	table_set(table, "greatest", time_cell((double)scope->max));
}

static void add_timers(struct document *document, const struct profile *profile,
		       const struct report_limits *limits)
{
	struct table *table = document_add_table(document, "Timers by total time", "timer");
	size_t count = 0;
	double cost = 0;

	for_each_value(scope, profile->timers) {
		if (!words_mean_function(limits->functions, scope->name, scope->build->name) ||
		    count++ >= limits->rows)
			continue;
		add_timer(table, scope);
		if (count <= limits->detailed)
			add_histogram(table, scope);
		cost = MAX(cost, scope->cost);
	}
	table_fit(table, count, limits->rows);
	table->note = count ? xasprintf("A timer costs %s a call.", time_cell(cost).text) :
			      xstrdup("No timer matches --function.");
}

static void add_losses(struct document *document, const struct selection *selection)
{
	struct table *table = document_add_table(document, "Not recorded", "cause");

	for_each(loss, selection->losses) {
		AUTO_FREE char *name = xasprintf("%s%s", loss_name(loss->cause), loss_extent(loss));

		table_add_row(table, name, NULL);
		table_set(table, "count", count_cell(loss->count));
	}
}

void document_add_profile(struct document *document, const struct profile *profile,
			  const struct report_limits *limits)
{
	const struct hits *hits = &profile->sources.hits;

	document->title = make_title(profile->selection);
	add_headlines(document, profile);
	if (profile->sources.files.count && !limits->functions.count) {
		add_images(document, &profile->sources, limits->rows);
		add_files(document, &profile->sources, limits);
		if (hits->hit[POINT_FUNCTION] < hits->total[POINT_FUNCTION])
			add_unrun(document, &profile->sources, limits->rows);
	}
	if (!limits->functions.count)
		document_add_call_coverage(document, &profile->call_coverage, limits->rows);
	if (profile->tasks.count && !limits->functions.count)
		document_add_tasks(document, profile, limits->rows);
	document_add_stacks(document, profile, limits);
	if (profile->graph.arcs.count || profile->graph.samples.count)
		add_functions(document, profile, limits);
	document_add_latency(document, profile, limits);
	if (profile->scopes.count)
		add_timers(document, profile, limits);
	if (profile->selection->losses.count)
		add_losses(document, profile->selection);
}
