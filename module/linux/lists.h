/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_LISTS_H
#define PROFBUF_LISTS_H

#include "values.h"

struct profbuf_entry;
struct profbuf_load;

/**
 * struct profbuf_lists - the top-N lists and time order of one build of a module
 * @pool: the nodes of all lists
 * @targets: the loaded module's functions that can be called indirectly, by address
 * @nr_targets: in @targets
 * @entries: those of each object's VALUES record, in order
 * @nr_entries: in @entries
 * @paused: hooks keep out, from when a reset empties the lists until it reads the counters
 * @carries: the counters were read before the pause, so events in it are the new recording's
 *
 * The hooks count straight into this, so it outlives the module and needs no more
 * memory for a reload. All but the hooks hold profbuf_lock.
 */
struct profbuf_lists {
	struct profbuf_pool pool;
	struct profbuf_call_target *targets;
	size_t nr_targets;
	struct profbuf_entry *entries;
	size_t nr_entries;
	bool paused;
	bool carries;
};

/* Returns NULL for a module with no value profiles. All the others accept that. */
struct profbuf_lists *profbuf_lists_alloc(const struct profbuf_load *load);
void profbuf_lists_free(struct profbuf_lists *lists);

void profbuf_lists_resume(struct profbuf_lists *lists, struct profbuf_lists *reloaded);
void profbuf_lists_retire(struct profbuf_lists *lists);
void profbuf_lists_empty(struct profbuf_lists *lists, bool carry);
void profbuf_lists_unpause(struct profbuf_lists *lists);
void profbuf_lists_put(struct profbuf_encoder *enc, struct profbuf_lists *lists, u32 image);

#endif
