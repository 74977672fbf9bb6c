// SPDX-License-Identifier: GPL-2.0
/*
 * Shows, for people and as JSON, how long each function's calls took: the total, the part that was
 * spent waiting, the median and the 99th percentile, for all tasks together and for each.
 */
#include "lib/write/write.h"

/* A read can come between the sum of a call's waiting and that of its time. */
static uint64_t waiting_in(uint64_t time, uint64_t waiting)
{
	return MIN(time, waiting);
}

static void set_time(struct table *table, const struct latency *latency, uint64_t time,
		     uint64_t waiting)
{
	table_set(table, "time", time_cell((double)time));
	if (!(latency->flags & PROFBUF_LATENCY_WAITING))
		return;
	table_set(table, "running", time_cell((double)(time - waiting_in(time, waiting))));
	table_set(table, "waiting", time_cell((double)waiting_in(time, waiting)));
}

static void set_figures(struct table *table, const struct latency *latency)
{
	table_set(table, "calls", count_cell(latency->calls));
	set_time(table, latency, latency->total, latency->waiting);
	table_set(table, "median", time_cell((double)latency_percentile(latency, 50)));
	table_set(table, "99%", time_cell((double)latency_percentile(latency, 99)));
}

static int by_octave(const void *left, const void *right)
{
	return cmp_int(((const struct bucket *)left)->number / PROFBUF_OCTAVE,
		       ((const struct bucket *)right)->number / PROFBUF_OCTAVE);
}

/* It has a row for each doubling of the time in which there are calls. */
static void add_histogram(struct table *table, const struct latency *latency)
{
	for_each_run(first, end, latency->buckets, by_octave) {
		uint32_t next = (first->number / PROFBUF_OCTAVE + 1) * PROFBUF_OCTAVE;
		uint64_t calls = 0;

		for (const struct bucket *bucket = first; bucket < end; bucket++)
			calls = add_saturating(calls, bucket->calls);
		table_add_bucket(table, "under", (double)latency_bound(next), calls,
				 latency->calls);
	}
}

static void add_details(struct table *table, const struct call_graph *graph,
			const struct function_latency *latency, const struct report_limits *limits)
{
	const struct latency *sum = &latency->sum;
	size_t shown = MIN(latency->parts.count, limits->neighbours);

	if (sum->method == PROFBUF_METHOD_TIMING && sum->self != sum->total) {
		table_add_row(table, "without its timed callees", NULL)->relation = "self";
		set_time(table, sum, sum->self, sum->self_waiting);
	}
	for (size_t i = 0; i < shown; i++) {
		const struct latency *part = latency->parts.items[i];

		table_add_row(table, graph->actors.items[part->actor].name, NULL)->relation = "in";
		if (latency->parts.count > 1)
			set_figures(table, part);
	}
	if (shown < latency->parts.count) {
		AUTO_FREE char *rest = xasprintf("... and %zu more", latency->parts.count - shown);

		table_add_row(table, rest, NULL)->relation = "in";
	}
	if (sum->method == PROFBUF_METHOD_PROBE || limits->functions.count)
		add_histogram(table, sum);
}

static void add_table(struct document *document, const struct profile *profile,
		      struct function_latencies ranked, enum profbuf_method method,
		      const struct report_limits *limits)
{
	static const char *const titles[] = {
		[PROFBUF_METHOD_PROBE] = "Latency of probed functions",
		[PROFBUF_METHOD_TIMING] = "Latency of timed functions",
	};
	struct table *table = NULL;
	size_t count = 0;

	for_each(latency, ranked) {
		const struct function *function =
			&profile->graph.functions.items[latency->sum.function];
		const char *image = function_image(function);

		if (latency->sum.method != method)
			continue;
		table = table ?: document_add_table(document, titles[method], "function");
		if (!words_mean_function(limits->functions, function->name, image) ||
		    count++ >= limits->rows)
			continue;
		table_add_row(table, demangled(function->name),
			      profile->selection->builds.count > 1 ? image : NULL);
		set_figures(table, &latency->sum);
		if (count <= limits->detailed)
			add_details(table, &profile->graph, latency, limits);
	}
	if (!table)
		return;
	table_fit(table, count, limits->rows);
	if (!count)
		table->note = xstrdup("No function matches --function.");
	else if (method == PROFBUF_METHOD_PROBE)
		table->note = xstrdup("The times include the probes' own cost.");
}

void document_add_latency(struct document *document, const struct profile *profile,
			  const struct report_limits *limits)
{
	struct function_latencies ranked = latencies_rank(&profile->graph);

	for (enum profbuf_method method = 0; method < PROFBUF_METHODS; method++)
		add_table(document, profile, ranked, method, limits);
	latencies_free(&ranked);
}

static void json_add_figures(json_t *json, const struct latency *latency)
{
	uint64_t waiting = waiting_in(latency->total, latency->waiting);
	uint64_t self_waiting = waiting_in(latency->self, latency->self_waiting);
	bool split = latency->flags & PROFBUF_LATENCY_WAITING;

	json_add_count(json, "calls", latency->calls);
	json_add_count(json, "total_ns", latency->total);
	json_add_optional(json, "running_ns", split, latency->total - waiting);
	json_add_optional(json, "waiting_ns", split, waiting);
	json_add_optional(json, "self_ns", latency->method == PROFBUF_METHOD_TIMING, latency->self);
	json_add_optional(json, "self_running_ns", split, latency->self - self_waiting);
	json_add_optional(json, "self_waiting_ns", split, self_waiting);
	json_add_optional(json, "median_ns", latency->calls, latency_percentile(latency, 50));
	json_add_optional(json, "p99_ns", latency->calls, latency_percentile(latency, 99));
}

static void json_add_function(json_t *json, const struct call_graph *graph,
			      const struct function_latency *latency)
{
	const struct latency *sum = &latency->sum;
	const struct function *function = &graph->functions.items[sum->function];
	json_t *list;

	json_add_text(json, "name", function->name);
	json_add_text(json, "image", function_image(function));
	json_add_text(json, "method", sum->method == PROFBUF_METHOD_PROBE ? "probe" : "timing");
	json_add_bool(json, "cost_subtracted", sum->flags & PROFBUF_LATENCY_SUBTRACTED);
	json_add_figures(json, sum);
	list = json_add_array(json, "histogram");
	for_each(bucket, sum->buckets) {
		json_t *item = json_add_object(list, NULL);

		json_add_count(item, "from_ns", latency_bound(bucket->number));
		json_add_count(item, "below_ns", latency_bound(bucket->number + 1));
		json_add_count(item, "calls", bucket->calls);
	}
	list = json_add_array(json, "tasks");
	for_each_value(part, latency->parts) {
		const struct actor *actor = &graph->actors.items[part->actor];
		json_t *item = json_add_object(list, NULL);

		json_add_text(item, "name", actor->name);
		json_add_text(item, "context", context_names[actor->context]);
		json_add_figures(item, part);
	}
}

void json_add_latency(json_t *root, const struct profile *profile)
{
	struct function_latencies ranked = latencies_rank(&profile->graph);
	json_t *list = json_add_array(root, "latency");

	for_each(latency, ranked)
		json_add_function(json_add_object(list, NULL), &profile->graph, latency);
	latencies_free(&ranked);
}
