// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Tables of arcs for threads. One that ends leaves its table to the next, so
 * memory follows the number that run at once.
 */
#include <errno.h>
#include <sys/mman.h>

#include "thread_tables.h"

PROFBUF_HOOK struct profbuf_table_source *profbuf_table_acquire(struct profbuf_table_source *first)
{
	size_t size =
		sizeof(uint64_t) * PROFBUF_TABLE_WORDS((size_t)profbuf_table_slots(&first->table));
	struct profbuf_table_source *arcs;
	int saved_errno = errno;
	uint64_t *memory;

	for (struct profbuf_source *source = &first->source; source; source = source->next) {
		arcs = (struct profbuf_table_source *)source;
		if (source->step == first->source.step && !arcs->rate &&
		    arcs->timed == first->timed &&
		    !__atomic_exchange_n(&arcs->in_use, 1, __ATOMIC_ACQUIRE))
			return arcs;
	}

	memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	errno = saved_errno;
	if (memory == MAP_FAILED)
		return NULL;
	arcs = profbuf_table_init(memory, size, 0);
	arcs->timed = first->timed;
	arcs->in_use = 1;
	profbuf_source_add(&arcs->source);
	return arcs;
}
