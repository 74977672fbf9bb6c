/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Gives each thread a table of arcs of its own.
 */
#ifndef PROFBUF_THREAD_TABLES_H
#define PROFBUF_THREAD_TABLES_H

#include "export_source.h"

/* A table like @first that no other thread uses, or NULL if there is no memory. Keeps errno. */
struct profbuf_table_source *profbuf_table_acquire(struct profbuf_table_source *first);

PROFBUF_INLINE void profbuf_table_release(struct profbuf_table_source *arcs)
{
	__atomic_store_n(&arcs->in_use, 0, __ATOMIC_RELEASE);
}

#endif
