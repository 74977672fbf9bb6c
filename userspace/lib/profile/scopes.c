// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the named timers of a selection. A timer in a header has a copy in each source file,
 * and another in each interval and recording, which are all combined here.
 */
#include "lib/profile/profile.h"

double scope_bound(const struct scope *scope, unsigned int bucket)
{
	return scope->tick * (double)(4ULL << 2 * bucket);
}

static void add_scope(struct scopes *scopes, const struct build *build, const struct record *record)
{
	struct cursor cursor = cursor_of(record->payload);
	struct clock clock = clock_parse(&cursor);
	struct span name = cursor_string(&cursor), file = cursor_string(&cursor);
	struct scope scope = { .build = build,
			       .cost = clock.cost,
			       .tick = 1e9 / (double)clock.rate };

	scope.line = cursor_uint(&cursor);
	scope.total = clock_nanoseconds(&clock, cursor_uint(&cursor));
	scope.min = clock_nanoseconds(&clock, cursor_uint(&cursor));
	scope.max = clock_nanoseconds(&clock, cursor_uint(&cursor));
	for (int i = 0; i < PROFBUF_BUCKETS; i++) {
		scope.buckets[i] = cursor_uint(&cursor);
		scope.calls = add_saturating(scope.calls, scope.buckets[i]);
	}
	if (cursor.bad) {
		diag_error("%s: a malformed record of a scope is left out", build->name);
		return;
	}
	scope.name = span_text(name);
	scope.file = span_text(file);
	*append(*scopes) = scope;
}

static void scope_free(struct scope *scope)
{
	free(scope->name);
	free(scope->file);
}

/* Each source file may reach a header by another path. */
int scope_compare(const void *left, const void *right)
{
	const struct scope *a = left, *b = right;
	int order = strcmp(a->build->name, b->build->name) ?: strcmp(a->name, b->name);

	if (!order)
		order = strcmp(path_base_name(a->file), path_base_name(b->file));
	return order ?: cmp_int(a->line, b->line);
}

/* With another clock, a bucket goes to the one whose bound is nearest. */
static void absorb(void *kept, void *other)
{
	struct scope *scope = kept, *copy = other;

	for (unsigned int from = 0; from < PROFBUF_BUCKETS; from++) {
		unsigned int to = 0;

		while (to < PROFBUF_BUCKETS - 1 &&
		       2 * scope_bound(scope, to) < scope_bound(copy, from))
			to++;
		scope->buckets[to] = add_saturating(scope->buckets[to], copy->buckets[from]);
	}
	scope->calls = add_saturating(scope->calls, copy->calls);
	scope->total = add_saturating(scope->total, copy->total);
	scope->min = MIN(scope->min, copy->min);
	scope->max = MAX(scope->max, copy->max);
	scope_free(copy);
}

void scopes_init(struct scopes *scopes, const struct selection *selection)
{
	AUTO_FREE struct scopes all = {};

	for_each_batch(batch, selection) {
		for_each(build, selection->builds)
			for_each_value(record, build->records)
				if (build->profiled && record->key.type == PROFBUF_RECORD_SCOPE)
					add_scope(&all, build, record);
		array_merge(all, scope_compare, absorb);
	}
	*scopes = (struct scopes){};
	for_each(scope, all) {
		/* A read can come between a scope's count and its extremes. */
		scope->min = MIN(scope->min, scope->max);
		/* Firmware sends every scope that has ever begun. */
		if (scope->calls)
			*append(*scopes) = *scope;
		else
			scope_free(scope);
	}
}

void scopes_free(struct scopes *scopes)
{
	for_each(scope, *scopes)
		scope_free(scope);
	free(scopes->items);
}
