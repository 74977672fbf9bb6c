// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * PROFBUF_SCOPE() in a statically linked program. A site's timer joins a list when
 * it first runs, and its place there is its part in the stream.
 */
#define PROFBUF_SCOPES

#include "clock.h"
#include "export.h"
#include "times.h"

/* What a scope holds if it began before profbuf_scopes_start(). */
#define NOT_STARTED (~0ULL)

/* In the application's memory. */
struct scopes {
	struct profbuf_source source;
	struct profbuf_clock *clock;
	const struct profbuf_callbacks *callbacks;
	struct profbuf_timer *first;
	struct profbuf_timer *written;
	uint64_t cost;
	struct profbuf_timer probe; /* measures @cost, and stays out of the list */
};

_Static_assert(sizeof(struct scopes) <= 8 * PROFBUF_SCOPES_WORDS, "too few words");

static struct scopes *scopes;

PROFBUF_HOOK static uint64_t now(void)
{
	return profbuf_clock_read(scopes->clock);
}

PROFBUF_HOOK uint64_t profbuf_scope_enter(const struct profbuf_site *site)
{
	struct profbuf_timer *timer = site->timer;
	const struct profbuf_callbacks *callbacks;

	if (!scopes)
		return NOT_STARTED;
	if (!timer->site && profbuf_port_claim((uintptr_t *)&timer->site, (uintptr_t)site)) {
		struct profbuf_timer **link = &scopes->first;

		while (*link || !profbuf_port_claim((uintptr_t *)link, (uintptr_t)timer))
			link = &(*link)->next;
	}
	callbacks = scopes->callbacks;
	if (callbacks && callbacks->enter)
		callbacks->enter(site->name, &timer->data);
	return now();
}

PROFBUF_HOOK void profbuf_scope_exit(const struct profbuf_scope *scope)
{
	const struct profbuf_site *site = scope->site;
	const struct profbuf_callbacks *callbacks;
	uint64_t ticks;

	if (scope->start == NOT_STARTED)
		return;
	ticks = profbuf_ticks_since(scope->start, now());
	profbuf_times_add(&site->timer->times, ticks);
	callbacks = scopes->callbacks;
	if (callbacks && callbacks->exit)
		callbacks->exit(site->name, &site->timer->data, ticks);
}

void profbuf_scope_callbacks(const struct profbuf_callbacks *callbacks)
{
	if (scopes)
		scopes->callbacks = callbacks;
}

enum phase {
	FIRST,
	HEAD,
	RATE,
	NAME,
	FILE_NAME,
	LINE,
	TOTAL,
	LEAST,
	GREATEST,
	BUCKETS,
	END = BUCKETS + PROFBUF_BUCKETS,
	NEXT,
};

static void put_field(struct profbuf_export *ex, struct profbuf_timer *timer, unsigned int phase)
{
	struct profbuf_times *times = &timer->times;
	uint64_t value;

	switch (phase) {
	case RATE:
		profbuf_put_uint(&ex->enc, scopes->clock->rate);
		value = scopes->cost;
		break;
	case NAME:
	case FILE_NAME:
		profbuf_export_string(ex, phase == NAME ? timer->site->name : timer->site->file);
		return;
	case LINE:
		value = timer->site->line;
		break;
	case TOTAL:
		value = profbuf_export_count(ex, &times->total);
		break;
	case LEAST:
		value = ~profbuf_export_count(ex, &times->least_inverted);
		break;
	case GREATEST:
		value = profbuf_export_count(ex, &times->greatest);
		break;
	default:
		value = profbuf_export_count(ex, &times->buckets[phase - BUCKETS]);
	}
	profbuf_put_uint(&ex->enc, value);
}

static bool step(struct profbuf_source *source, struct profbuf_export *ex)
{
	struct profbuf_timer *timer = scopes->written;
	unsigned int phase = ex->phase++;

	(void)source;
	if (phase == FIRST || phase == NEXT) {
		scopes->written = phase == FIRST ? scopes->first : timer->next;
		ex->index++;
		ex->phase = HEAD;
		return scopes->written;
	}
	if (phase == END)
		profbuf_record_end(&ex->enc);
	else if (phase != HEAD)
		put_field(ex, timer, phase);
	else if (profbuf_times_any(&timer->times))
		profbuf_record_begin(&ex->enc, PROFBUF_RECORD_SCOPE, PROFBUF_OWN_IMAGE,
				     ex->interval, ex->index);
	else
		ex->phase = NEXT;
	return true;
}

static void empty_scope(void)
{
	const struct profbuf_site site = { .timer = &scopes->probe };
	const struct profbuf_scope scope = { &site, profbuf_scope_enter(&site) };

	profbuf_scope_exit(&scope);
}

int profbuf_scopes_start(uint64_t *memory, struct profbuf_clock *clock)
{
	struct scopes *new = (struct scopes *)memory;

	if (scopes)
		return PROFBUF_ERR_BUSY;
	if (!profbuf_clock_start(clock))
		return PROFBUF_ERR_INVALID;
	profbuf_zero(memory, PROFBUF_SCOPES_WORDS);
	new->source.step = step;
	new->clock = clock;
	new->probe.site = (const void *)new;
	profbuf_port_claim((uintptr_t *)&scopes, (uintptr_t) new);
	new->cost = profbuf_cost_of(empty_scope, now);
	profbuf_source_add(&new->source);
	return 0;
}
