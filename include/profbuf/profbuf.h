/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * profbuf for firmware and for processes: no libc, no heap, no constructors.
 *
 * Compile the code to cover with
 *
 *	--coverage -fprofile-info-section=profbuf_objects
 *
 * link without --coverage, call profbuf_init() once and profbuf_dump() at will.
 * The functions here must not be called from two contexts at once.
 */
#ifndef PROFBUF_PROFBUF_H
#define PROFBUF_PROFBUF_H

#ifdef __KERNEL__
#include <linux/types.h>
#else
#include <stddef.h>
#include <stdint.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Functions return 0 or a positive value on success, and one of these on failure. */
enum profbuf_error {
	PROFBUF_ERR_SINK = -1, /* the sink failed */
	PROFBUF_ERR_BUSY = -2, /* an export is in progress */
	PROFBUF_ERR_INVALID = -3, /* an argument is out of range */
};

enum profbuf_form {
	PROFBUF_BINARY,
	PROFBUF_TEXT, /* short printable lines that can share a console */
};

/**
 * struct profbuf_sink - where a stream goes
 * @write: takes up to @size bytes and returns how many it took: 0 if it is busy,
 *	or a negative value to end the export. What it leaves is offered again.
 *	In the text form it is offered one line, or the rest of one, at a time.
 * @context: passed to @write
 * @form: binary or text
 */
struct profbuf_sink {
	long (*write)(void *context, const void *data, size_t size);
	void *context;
	enum profbuf_form form;
};

/**
 * profbuf_init() - start a recording
 * @image: the program's name; the string must stay valid
 * @recording: an id that differs at each boot and on each board, from a random
 *	source or a counter that survives reset. With 0 the host cannot tell a
 *	capture that it was given twice from two runs.
 *
 * Counters run from the first instruction, and this leaves them as they are.
 */
void profbuf_init(const char *image, uint64_t recording);

/* The caller vouches that no instrumented code is running, or preempted, during the export. */
#define PROFBUF_QUIESCENT 0x1

/**
 * profbuf_dump() - write one snapshot
 * @sink: where to; it is offered its bytes until it has taken them all
 * @flags: PROFBUF_QUIESCENT or 0
 *
 * Return: 0, or a negative enum profbuf_error.
 */
int profbuf_dump(const struct profbuf_sink *sink, unsigned int flags);

/**
 * profbuf_dump_begin() - start a snapshot that profbuf_pull() will write
 * @sink: where to; it must stay valid until the export ends
 * @flags: PROFBUF_QUIESCENT or 0
 *
 * Return: 0, or a negative enum profbuf_error.
 */
int profbuf_dump_begin(const struct profbuf_sink *sink, unsigned int flags);

/**
 * profbuf_pull() - do a little of the export in progress
 *
 * It calls the sink at most once and never waits, so an idle task can call it.
 *
 * Return: 1 while there is more to do, 0 at the end or with no export in
 * progress, or a negative enum profbuf_error, which ends the export.
 */
int profbuf_pull(void);

#ifdef __cplusplus
}
#endif

#endif
