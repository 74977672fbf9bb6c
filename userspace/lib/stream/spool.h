/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A temporary file for the recordings of a large input. Any later frame may continue or repeat
 * a recording, so none can be added up before the input ends. They wait here, and not in memory.
 */
#ifndef PROFBUF_SPOOL_H
#define PROFBUF_SPOOL_H

#include "lib/stream/capture.h"

/* Bytes of the file that hold whole records. */
struct stretch {
	uint64_t start, size;
};

/* What loading does with a slot that was written. */
enum spooled {
	SPOOLED_WINNER, /* adds it to the capture */
	SPOOLED_PROOF, /* adds it to the capture's proofs */
	SPOOLED_DELTA, /* adds it to a second capture */
	SPOOLED_FRAME, /* treats it as one that has just been read */
};

/*
 * Takes a record that has just been read. Once @capture has reached its @spool_at, the recordings
 * that it holds move to the file, if they are many or another begins. Their later records follow.
 */
void spool_take(struct capture *capture, const struct record *record, bool anonymous);

/* The bytes in the file. With 0, all of @capture is in memory and the rest of this is not used. */
uint64_t spool_size(const struct capture *capture);

/* Calls @visit with a sorted capture of each recording in turn, by id. */
void spool_visit(struct capture *capture, void (*visit)(void *context, struct capture *recording),
		 void *context);

/* Writes @slot at the end of the file, where @stretch must end unless it is empty. */
void spool_write(struct spool *spool, struct stretch *stretch, enum spooled kind,
		 const struct slot *slot);

void spool_load(struct spool *spool, struct stretch stretch, struct capture *capture,
		struct capture *deltas);

void spool_free(struct spool *spool);

#endif
