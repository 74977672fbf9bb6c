// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Tables of arcs for threads. One that ends leaves its table to the next, so
 * memory follows the number that run at once.
 */
#include <errno.h>
#include <sys/mman.h>

#include "tallies.h"

PROFBUF_HOOK struct profbuf_tally *profbuf_tally_acquire(struct profbuf_tally *first)
{
	size_t size = 8 * PROFBUF_TABLE_WORDS((size_t)profbuf_table_slots(&first->table));
	struct profbuf_tally *tally;
	int saved_errno = errno;
	uint64_t *memory;

	for (struct profbuf_source *source = &first->source; source; source = source->next) {
		tally = (struct profbuf_tally *)source;
		if (source->step == first->source.step && !tally->rate &&
		    tally->timed == first->timed &&
		    !__atomic_exchange_n(&tally->in_use, 1, __ATOMIC_ACQUIRE))
			return tally;
	}

	memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	errno = saved_errno;
	if (memory == MAP_FAILED)
		return NULL;
	tally = profbuf_tally_init(memory, size, 0);
	tally->timed = first->timed;
	tally->in_use = 1;
	profbuf_source_add(&tally->source);
	return tally;
}
