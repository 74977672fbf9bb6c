/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Takes the intact frames of one input, a connection or a serial line, to a store.
 */
#ifndef PROFBUF_INTAKE_H
#define PROFBUF_INTAKE_H

#include "lib/collect/store.h"
#include "lib/stream/decoder.h"
#include "lib/stream/recordings.h"

struct intake {
	struct source source;
	struct decoder decoder;
	const char *name; /* of the input, for messages */

	/* private: */
	struct recording_namer namer;
	struct loose_end *end; /* NULL until a record has come with no recording id */
	bool sealed; /* the last record was a seal */
};

/* The caller attaches @source before it feeds the intake. */
void intake_init(struct intake *intake, const char *name,
		 void (*notify)(void *context, const char *problem), void *context);

/* Returns NULL, or why the input cannot go on. */
const char *intake_feed(struct intake *intake, const void *data, size_t size);

/* Bytes of memory that the input ties up until it sends more. */
size_t intake_held(const struct intake *intake);

/*
 * Ends the input, frees its memory and flushes its store, if it still has one. An
 * unfinished frame is dropped, and stays past the position offered.
 */
void intake_finish(struct intake *intake);

#endif
