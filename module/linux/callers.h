/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_CALLERS_H
#define PROFBUF_CALLERS_H

#include "tables.h"

#ifdef PROFBUF_READS_CODE

/* Must have seen all of a table's slots before the callers of any are asked for. */
void profbuf_callers_learn(enum profbuf_source source, const struct profbuf_slot *slot,
			   bool may_sleep);

/* Returns an address just after the call or jump that made the arc, or 0 if that is unknown. */
unsigned long profbuf_callers_find(enum profbuf_source source, const struct profbuf_slot *slot);

/* To be called when code has come or gone, and when calls have been started. */
void profbuf_callers_update(void);

void profbuf_callers_uninit(void);

#else

static inline void profbuf_callers_learn(enum profbuf_source source,
					 const struct profbuf_slot *slot, bool may_sleep)
{
}

static inline unsigned long profbuf_callers_find(enum profbuf_source source,
						 const struct profbuf_slot *slot)
{
	return slot->from;
}

static inline void profbuf_callers_update(void)
{
}

static inline void profbuf_callers_uninit(void)
{
}

#endif

#endif
