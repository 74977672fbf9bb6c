// SPDX-License-Identifier: GPL-2.0
/*
 * Takes snapshots of the running kernel for top, and subtracts the figures of one from the next.
 * A snapshot can catch a value half updated, so that the next shows less. That counts as 0.
 */
#include "cli/top/top.h"

static void add_record(void *context, const struct record *record)
{
	struct snapshot *snapshot = context;

	snapshot->recording = record->key.recording;
	if (!record->key.interval)
		capture_add(&snapshot->capture, record);
}

static void snapshot_free(struct snapshot *snapshot)
{
	if (!snapshot)
		return;
	totals_free(&snapshot->totals);
	profile_free(&snapshot->profile);
	selection_free(&snapshot->selection);
	capture_free(&snapshot->capture);
	free(snapshot);
}

int delta_advance(struct delta *delta)
{
	struct snapshot *fresh = xcalloc(1, sizeof(*fresh));
	const struct snapshot_request request = {
		.recording = delta->now ? delta->now->recording : 0,
		.interval = UINT32_MAX,
		.deliver = add_record,
		.context = fresh,
	};
	int error;

	fresh->time = seconds_now();
	/* A new socket each time finds the family again after profbuf.ko has been reloaded. */
	error = netlink_snapshot_once(&request);
	if (error) {
		snapshot_free(fresh);
		return error;
	}
	selection_init(&fresh->selection, &fresh->capture, &(struct filter){});
	profile_init(&fresh->profile, &fresh->selection, NULL);
	totals_init(&fresh->totals, &fresh->selection);
	/* The diagnostics would only say that the intervals are missing, or repeat the losses. */
	diagnostics_clear();

	snapshot_free(delta->before);
	*delta = (struct delta){ delta->now, fresh };
	if (delta->before && delta->before->recording != fresh->recording) {
		snapshot_free(delta->before);
		delta->before = NULL;
	}
	return 0;
}

static struct figures figures_since(const struct figures *before, struct figures now)
{
	if (before) {
		now.calls = sub_saturating(now.calls, before->calls);
		now.samples = sub_saturating(now.samples, before->samples);
		now.self = sub_saturating(now.self, before->self);
		now.total = sub_saturating(now.total, before->total);
	}
	return now;
}

static const struct build *earlier_build(const struct delta *delta, const struct build *build)
{
	if (delta->before && build)
		for_each(earlier, delta->before->selection.builds)
			if (streq(earlier->name, build->name) && streq(earlier->id, build->id))
				return earlier;
	return NULL;
}

static int by_start(const void *location, const void *function)
{
	return location_compare(location, &((const struct function *)function)->start);
}

static struct function *earlier_function(const struct delta *delta, const struct function *function)
{
	struct location start = function->start;

	start.build = earlier_build(delta, start.build);
	if (!delta->before || (function->start.build && !start.build))
		return NULL;
	return array_find(delta->before->profile.graph.functions, &start, by_start);
}

struct figures delta_function(const struct delta *delta, const struct function *function)
{
	const struct function *before = earlier_function(delta, function);

	return figures_since(before ? &before->figures : NULL, function->figures);
}

struct figures delta_call(const struct delta *delta, const struct call *call)
{
	const struct call key = { earlier_function(delta, call->caller),
				  earlier_function(delta, call->callee) };
	const struct call *before = NULL;

	if (key.caller && key.callee)
		before = array_find(delta->before->profile.calls, &key, call_compare);
	return figures_since(before ? &before->figures : NULL, call->figures);
}

struct build_totals delta_build(const struct delta *delta, const struct build *build)
{
	struct build_totals now = *totals_of(&delta->now->totals, build);
	const struct build *earlier = earlier_build(delta, build);

	if (earlier) {
		const struct build_totals *before = totals_of(&delta->before->totals, earlier);

		now.hit = sub_saturating(now.hit, before->hit);
		now.calls = sub_saturating(now.calls, before->calls);
		now.samples = sub_saturating(now.samples, before->samples);
	}
	return now;
}

uint64_t delta_loss(const struct delta *delta, const struct loss *loss)
{
	if (delta->before)
		for_each(before, delta->before->selection.losses)
			if (before->cause == loss->cause && before->detail == loss->detail)
				return sub_saturating(loss->count, before->count);
	return loss->count;
}

struct scope delta_scope(const struct delta *delta, const struct scope *scope)
{
	const struct scope *before = NULL;
	struct scope now = *scope;

	if (earlier_build(delta, scope->build))
		before = array_find(delta->before->profile.scopes, scope, scope_compare);
	if (!before || !streq(before->build->id, scope->build->id))
		return now;
	now.calls = sub_saturating(now.calls, before->calls);
	now.total = sub_saturating(now.total, before->total);
	for (int i = 0; i < PROFBUF_BUCKETS; i++)
		now.buckets[i] = sub_saturating(now.buckets[i], before->buckets[i]);
	return now;
}
