/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Brings the records of a selection into memory, a few recordings at a time. Whatever adds
 * them up does so batch by batch. A capture that is all in memory is a single batch.
 */
#ifndef PROFBUF_BATCH_H
#define PROFBUF_BATCH_H

#include "lib/model/selection.h"

/* Starts as all zeros. */
struct batch {
	/* The selection with only these recordings. Their groups have slots until the next batch. */
	struct selection part;
	bool fleeting; /* its records are freed then too */

	/* private: */
	size_t next;
	struct capture capture, deltas;
};

/* Frees the last batch and loads the next. Call it until it returns false. */
bool batch_next(struct batch *batch, const struct selection *selection);

/* The same, and lists the batch's records in their builds, or in @batch->part.orphans. */
bool batch_next_by_build(struct batch *batch, const struct selection *selection);

/* Writes each group to the spool, and takes its slots away. @capture holds only @recording. */
void batch_store(struct selection *selection, struct recording *recording, struct capture *capture);

#endif
