// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/seconds.h"
#include "lib/send/netlink.h"
#include "lib/top/reading.h"

#define search(key, array, count, compare) \
	((count) ? bsearch((key), (array), (count), element_size(array), (compare)) : NULL)

static void add_record(void *context, const struct record *record)
{
	struct reading *reading = context;

	reading->recording = record->key.recording;
	if (!record->key.interval)
		capture_add(&reading->capture, record, false);
}

/* The findings would only say that this is live and lacks its intervals, or repeat the losses. */
static void interpret(struct reading *reading)
{
	struct findings findings = {};

	selection_init(&reading->selection, &reading->capture, &(struct filter){}, &findings);
	profile_init(&reading->profile, &reading->selection, &findings);
	survey_init(&reading->survey, &reading->selection, &findings);
	findings_free(&findings);
}

/* A new socket each time finds the family again after profbuf.ko has been reloaded. */
int reading_take(struct reading **reading, const struct reading *last)
{
	struct reading *fresh = xcalloc(1, sizeof(*fresh));
	const struct snapshot_request request = {
		.recording = last ? last->recording : 0,
		.interval = UINT32_MAX,
		.deliver = add_record,
		.context = fresh,
	};
	struct netlink netlink = {};
	int error = netlink_open(&netlink);

	fresh->time = seconds_now();
	if (!error)
		error = netlink_snapshot(&netlink, &request);
	netlink_close(&netlink);
	if (error) {
		capture_free(&fresh->capture);
		free(fresh);
		return error;
	}
	interpret(fresh);
	*reading = fresh;
	return 0;
}

void reading_free(struct reading *reading)
{
	if (!reading)
		return;
	survey_free(&reading->survey);
	profile_free(&reading->profile);
	selection_free(&reading->selection);
	capture_free(&reading->capture);
	free(reading);
}

/* A live snapshot can catch a value half-way, and so show it higher than the next does. */
static uint64_t rise(uint64_t before, uint64_t now)
{
	return now > before ? now - before : 0;
}

static struct figures figures_since(const struct figures *before, struct figures now)
{
	if (before) {
		now.calls = rise(before->calls, now.calls);
		now.samples = rise(before->samples, now.samples);
		now.self = rise(before->self, now.self);
		now.total = rise(before->total, now.total);
	}
	return now;
}

static const struct build *earlier_build(const struct period *period, const struct build *build)
{
	for (size_t i = 0; period->before && i < period->before->selection.build_count; i++) {
		const struct build *earlier = &period->before->selection.builds[i];

		if (!strcmp(earlier->name, build->name) && !strcmp(earlier->id, build->id))
			return earlier;
	}
	return NULL;
}

static int by_start(const void *place, const void *function)
{
	return place_compare(place, &((const struct function *)function)->start);
}

/* Turns the index of a function into the one that it had before, if it had one. */
static bool find_earlier(const struct period *period, size_t *function)
{
	struct place place = period->now->profile.graph.functions[*function].start;
	const struct call_graph *graph;
	const struct function *found;

	if (!period->before)
		return false;
	if (place.build) {
		place.build = earlier_build(period, place.build);
		if (!place.build)
			return false;
	}
	graph = &period->before->profile.graph;
	found = search(&place, graph->functions, graph->function_count, by_start);
	if (found)
		*function = found - graph->functions;
	return found;
}

struct figures period_function(const struct period *period, size_t function)
{
	struct figures now = period->now->profile.functions[function];

	if (!find_earlier(period, &function))
		return now;
	return figures_since(&period->before->profile.functions[function], now);
}

struct figures period_edge(const struct period *period, const struct edge *edge)
{
	const struct edge *found = NULL;
	struct edge key = *edge;

	if (find_earlier(period, &key.caller) && find_earlier(period, &key.callee))
		found = search(&key, period->before->profile.edges,
			       period->before->profile.edge_count, edge_compare);
	return figures_since(found ? &found->figures : NULL, edge->figures);
}

struct totals period_image(const struct period *period, const struct build *build)
{
	const struct build *earlier = earlier_build(period, build);
	struct totals now = *totals_of(&period->now->survey, build);

	if (earlier) {
		const struct totals *before = totals_of(&period->before->survey, earlier);

		now.hit = rise(before->hit, now.hit);
		now.calls = rise(before->calls, now.calls);
		now.samples = rise(before->samples, now.samples);
	}
	return now;
}

uint64_t period_loss(const struct period *period, const struct loss *loss)
{
	for (size_t i = 0; period->before && i < period->before->selection.loss_count; i++) {
		const struct loss *before = &period->before->selection.losses[i];

		if (before->cause == loss->cause && before->detail == loss->detail)
			return rise(before->count, loss->count);
	}
	return loss->count;
}

struct scope period_scope(const struct period *period, const struct scope *scope)
{
	const struct scope *before = NULL;
	struct scope now = *scope;

	if (earlier_build(period, scope->build))
		before = search(scope, period->before->profile.scopes.list,
				period->before->profile.scopes.count, scope_compare);
	if (!before || strcmp(before->build->id, scope->build->id) != 0)
		return now;
	now.calls = rise(before->calls, now.calls);
	now.total = rise(before->total, now.total);
	for (int i = 0; i < PROFBUF_BUCKETS; i++)
		now.buckets[i] = rise(before->buckets[i], now.buckets[i]);
	return now;
}
