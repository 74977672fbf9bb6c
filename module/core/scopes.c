// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * PROFBUF_SCOPE() in a statically linked program. A site's timer joins a list when
 * it first runs, and its place there is its part in the stream.
 */
#define PROFBUF_SCOPES

#include "export_source.h"
#include "timing.h"

/* What a scope holds if it began before profbuf_scopes_start(). */
#define NOT_STARTED (~0ULL)

/* In the application's memory. */
struct profbuf_scopes_state {
	struct profbuf_source source;
	struct profbuf_clock *clock;
	const struct profbuf_callbacks *callbacks;
	struct profbuf_timer *first;
	struct profbuf_timer *written;
	uint32_t cost;
	struct profbuf_site site; /* with @timer it measures @cost, and stays out of the list */
	struct profbuf_timer timer;
};

_Static_assert(sizeof(struct profbuf_scopes_state) <= sizeof(uint64_t) * PROFBUF_SCOPES_WORDS,
	       "too few words");

PROFBUF_HOOK static uint64_t now(void)
{
	return profbuf_clock_read(profbuf_hooks.scopes->clock);
}

PROFBUF_HOOK uint64_t profbuf_scope_enter(const struct profbuf_site *site)
{
	struct profbuf_timer *timer = site->timer;
	struct profbuf_scopes_state *state = profbuf_hooks.scopes;
	const struct profbuf_callbacks *callbacks;

	if (!profbuf_hooks_valid() || !state)
		return NOT_STARTED;
	if (!timer->site && profbuf_port_claim((uintptr_t *)&timer->site, (uintptr_t)site)) {
		struct profbuf_timer **link = &state->first;

		while (*link || !profbuf_port_claim((uintptr_t *)link, (uintptr_t)timer))
			link = &(*link)->next;
	}
	callbacks = state->callbacks;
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
	callbacks = profbuf_hooks.scopes->callbacks;
	if (callbacks && callbacks->exit)
		callbacks->exit(site->name, &site->timer->data, ticks);
}

void profbuf_scope_callbacks(const struct profbuf_callbacks *callbacks)
{
	if (profbuf_hooks.scopes)
		profbuf_hooks.scopes->callbacks = callbacks;
}

/* A step for each field of a SCOPE record. From TOTAL on, they are the words of the timer. */
enum phase {
	HEAD,
	RATE,
	NAME,
	FILE_NAME,
	LINE,
	TOTAL,
	MIN,
	MAX,
	BUCKETS,
	OVERALL_MIN = BUCKETS + PROFBUF_BUCKETS,
	OVERALL_MAX,
	END,
};

_Static_assert(offsetof(struct profbuf_timer, data) == sizeof(uint64_t) * (END - TOTAL),
	       "a phase for each count");

/* Extremes cannot be subtracted, so a mark moves the interval's into the recording's. */
static uint64_t read_field(const struct profbuf_export *ex, uint64_t *field, unsigned int phase)
{
	bool extreme = phase == MIN || phase == MAX;
	uint64_t value = extreme && ex->label ? profbuf_port_take(field) : profbuf_port_read(field);

	if (extreme)
		profbuf_port_raise(field + (OVERALL_MIN - MIN), value);
	return phase == MIN || phase == OVERALL_MIN ? ~value : value;
}

static void put_field(struct profbuf_export *ex, const struct profbuf_scopes_state *state,
		      unsigned int phase)
{
	struct profbuf_timer *timer = state->written;
	const struct profbuf_site *site = timer->site;

	if (phase == RATE) {
		profbuf_put_clock(&ex->enc, state->clock->rate, state->cost);
	} else if (phase < LINE) {
		profbuf_export_string(ex, phase == NAME ? site->name : site->file);
	} else if (phase == LINE) {
		profbuf_put_word(&ex->enc, site->line);
	} else {
		profbuf_put_uint(&ex->enc,
				 read_field(ex, (uint64_t *)timer + (phase - TOTAL), phase));
	}
}

static bool scopes_source_step(struct profbuf_source *source, struct profbuf_export *ex)
{
	struct profbuf_scopes_state *state = (struct profbuf_scopes_state *)source;
	unsigned int phase = ex->phase++;

	if (phase == HEAD) {
		state->written = ex->index++ ? state->written->next : state->first;
		if (!state->written)
			return false;
		profbuf_export_record(ex, PROFBUF_RECORD_SCOPE, ex->position + ex->index);
	} else if (phase == END) {
		profbuf_record_end(&ex->enc);
		ex->phase = HEAD;
	} else {
		put_field(ex, state, phase);
	}
	return true;
}

PROFBUF_HOOK static void empty_scope(void)
{
	const struct profbuf_site *site = &profbuf_hooks.scopes->site;
	const struct profbuf_scope scope = { site, profbuf_scope_enter(site) };

	profbuf_scope_exit(&scope);
}

/* For the host, which can read the timers straight from RAM. */
PROFBUF_INLINE void state_scopes_layout(void)
{
	PROFBUF_STATE_OFFSET(scopes_clock, profbuf_scopes_state, clock);
	PROFBUF_STATE_OFFSET(scopes_first, profbuf_scopes_state, first);
	PROFBUF_STATE_OFFSET(scopes_cost, profbuf_scopes_state, cost);
	PROFBUF_STATE_OFFSET(timer_site, profbuf_timer, site);
	PROFBUF_STATE_OFFSET(timer_next, profbuf_timer, next);
	PROFBUF_STATE_LAYOUT(timer_size, sizeof(struct profbuf_timer));
}

int profbuf_scopes_start(uint64_t *memory, struct profbuf_clock *clock)
{
	struct profbuf_scopes_state *state = (struct profbuf_scopes_state *)memory;

	if (profbuf_hooks.scopes)
		return PROFBUF_ERR_BUSY;
	if (!profbuf_clock_start(clock))
		return PROFBUF_ERR_INVALID;
	state_scopes_layout();
	profbuf_zero(memory, PROFBUF_SCOPES_WORDS);
	state->source.step = scopes_source_step;
	state->clock = clock;
	state->site.timer = &state->timer;
	state->timer.site = &state->site;
	profbuf_hooks_start(&profbuf_hooks.scopes, state);
	state->cost = profbuf_cost_of(empty_scope, now);
	profbuf_source_add(&state->source);
	return 0;
}
