// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The pointers by which hooks find their memory, and the steps that the export's sources share.
 */
#include "export_source.h"

struct profbuf_hooks profbuf_hooks;

PROFBUF_HOOK void profbuf_hooks_start(void *member, void *memory)
{
	PROFBUF_STATE_OFFSET(hooks_self, profbuf_hooks, self);
	PROFBUF_STATE_OFFSET(hooks_arcs, profbuf_hooks, arcs);
	PROFBUF_STATE_OFFSET(hooks_samples, profbuf_hooks, samples);
	PROFBUF_STATE_OFFSET(hooks_timing, profbuf_hooks, timing);
	PROFBUF_STATE_OFFSET(hooks_scopes, profbuf_hooks, scopes);
	PROFBUF_STATE_OFFSET(hooks_pool, profbuf_hooks, pool);
	PROFBUF_STATE_OFFSET(next, profbuf_source, next);
	PROFBUF_STATE_OFFSET(step, profbuf_source, step);
	PROFBUF_STATE_OFFSET(clock_rate, profbuf_clock, rate);

	profbuf_hooks.self = &profbuf_hooks;
	profbuf_port_publish(member, (uintptr_t)memory);
}

PROFBUF_HOOK void profbuf_zero(uint64_t *memory, size_t words)
{
	for (size_t i = 0; i < words; i++) {
		memory[i] = 0;
		/* Keeps the loop from becoming a call to memset(), of which there may be none. */
		__asm__("" : : : "memory");
	}
}

void profbuf_source_count(struct profbuf_export *ex, const uint64_t *count)
{
	profbuf_put_uint(&ex->enc, profbuf_port_read(count));
}

bool profbuf_source_loss(struct profbuf_export *ex, enum profbuf_loss cause, const uint64_t *count)
{
	uint64_t lost = profbuf_port_read(count);

	switch (ex->phase++ % PROFBUF_PHASE_LOSS) {
	case 0:
		if (!lost)
			return false;
		profbuf_export_record(ex, PROFBUF_RECORD_LOSSES, ex->position);
		return true;
	case 1:
		profbuf_put_loss(&ex->enc, cause, lost, 0);
		return true;
	default:
		profbuf_record_end(&ex->enc);
		return false;
	}
}
