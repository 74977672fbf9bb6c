/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef PROFBUF_TALLIES_H
#define PROFBUF_TALLIES_H

#include "tally.h"

/* A table like @first that no other thread uses, or NULL if there is no memory. Keeps errno. */
struct profbuf_tally *profbuf_tally_acquire(struct profbuf_tally *first);

PROFBUF_INLINE void profbuf_tally_release(struct profbuf_tally *tally)
{
	__atomic_store_n(&tally->in_use, 0, __ATOMIC_RELEASE);
}

#endif
