// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/paths.h"
#include "lib/model/batch.h"
#include "lib/model/scopes.h"
#include "lib/model/ticks.h"

double scope_bound(const struct scope *scope, unsigned int bucket)
{
	return scope->tick * (double)(4ULL << 2 * bucket);
}

static bool parse(const struct record *record, struct scope *scope)
{
	struct cursor cursor = record_cursor(record);
	struct clock clock = clock_parse(&cursor);
	struct span name = cursor_string(&cursor), file = cursor_string(&cursor);

	scope->line = cursor_uint(&cursor);
	scope->total = clock_nanoseconds(&clock, cursor_uint(&cursor));
	scope->least = clock_nanoseconds(&clock, cursor_uint(&cursor));
	scope->greatest = clock_nanoseconds(&clock, cursor_uint(&cursor));
	scope->cost = clock.cost;
	scope->tick = 1e9 / (double)clock.rate;
	for (int i = 0; i < PROFBUF_BUCKETS; i++) {
		scope->buckets[i] = cursor_uint(&cursor);
		scope->calls = add_counts(scope->calls, scope->buckets[i]);
	}
	if (cursor.bad)
		return false;
	scope->name = span_text(name);
	scope->file = span_text(file);
	return true;
}

/* Each source file may reach a header by another path. */
int scope_compare(const void *a, const void *b)
{
	const struct scope *x = a, *y = b;
	int order = strcmp(x->build->name, y->build->name);

	if (!order)
		order = strcmp(x->name, y->name);
	if (!order)
		order = strcmp(path_base_name(x->file), path_base_name(y->file));
	return order ? order : compare_numbers(x->line, y->line);
}

/* With another clock, a bucket goes to the one whose bound is nearest. */
static void absorb(struct scope *scope, struct scope *copy)
{
	for (unsigned int from = 0; from < PROFBUF_BUCKETS; from++) {
		unsigned int to = 0;

		while (to < PROFBUF_BUCKETS - 1 &&
		       2 * scope_bound(scope, to) < scope_bound(copy, from))
			to++;
		scope->buckets[to] = add_counts(scope->buckets[to], copy->buckets[from]);
	}
	scope->calls = add_counts(scope->calls, copy->calls);
	scope->total = add_counts(scope->total, copy->total);
	if (copy->least < scope->least)
		scope->least = copy->least;
	if (copy->greatest > scope->greatest)
		scope->greatest = copy->greatest;
	free(copy->name);
	free(copy->file);
}

static void gather(struct scopes *scopes, const struct build *build, struct findings *findings)
{
	for (size_t i = 0; i < build->record_count; i++) {
		struct scope scope = { .build = build };

		if (build->records[i]->key.type != PROFBUF_RECORD_SCOPE)
			continue;
		if (parse(build->records[i], &scope))
			*append(scopes->list, scopes->count) = scope;
		else
			findings_add(findings, FINDING_PARTIAL,
				     "%s: a malformed record of a scope is left out", build->name);
	}
}

/* Firmware sends every scope that has ever begun. */
static void drop_idle(struct scopes *scopes)
{
	size_t kept = 0;

	for (size_t i = 0; i < scopes->count; i++) {
		struct scope *scope = &scopes->list[i];

		/* A read can come between a scope's count and its extremes. */
		if (scope->least > scope->greatest)
			scope->least = scope->greatest;
		if (scope->calls) {
			scopes->list[kept++] = *scope;
		} else {
			free(scope->name);
			free(scope->file);
		}
	}
	scopes->count = kept;
}

static void combine(struct scopes *scopes)
{
	size_t kept = 0;

	sort_array(scopes->list, scopes->count, scope_compare);
	for (size_t i = 0; i < scopes->count; i++) {
		if (kept && !scope_compare(&scopes->list[kept - 1], &scopes->list[i]))
			absorb(&scopes->list[kept - 1], &scopes->list[i]);
		else
			scopes->list[kept++] = scopes->list[i];
	}
	scopes->count = kept;
}

void scopes_init(struct scopes *scopes, const struct selection *selection,
		 struct findings *findings)
{
	*scopes = (struct scopes){};
	for (struct batch batch = {}; batch_next_by_build(&batch, selection);) {
		for (size_t i = 0; i < selection->build_count; i++)
			if (selection->builds[i].profiled)
				gather(scopes, &selection->builds[i], findings);
		combine(scopes);
	}
	drop_idle(scopes);
}

void scopes_free(struct scopes *scopes)
{
	for (size_t i = 0; i < scopes->count; i++) {
		free(scopes->list[i].name);
		free(scopes->list[i].file);
	}
	free(scopes->list);
}
