/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The export of a statically linked program. It is a series of small steps, so
 * that it can be pulled from an idle task without ever waiting for the sink.
 */
#ifndef PROFBUF_EXPORT_H
#define PROFBUF_EXPORT_H

#include "object.h"

/* No step writes more bytes of a frame than a record's end: a run of zeros, and the trailer. */
#define PROFBUF_STEP_BYTES (1 + PROFBUF_TRAILER_SIZE)

/* The base64 digits of so many bytes, and what a line has besides: marker, check and newline. */
#define PROFBUF_TEXT_DIGITS(bytes) ((4 * (bytes) + 2) / 3)
#define PROFBUF_TEXT_OVERHEAD (PROFBUF_TEXT_LINE - PROFBUF_TEXT_DIGITS(PROFBUF_TEXT_PIECE))

/* The most that a step's bytes take once framed. As text they can touch two lines. */
#define PROFBUF_STEP_ROOM (PROFBUF_TEXT_DIGITS(PROFBUF_STEP_BYTES) + 1 + 2 * PROFBUF_TEXT_OVERHEAD)

_Static_assert(1 + 2 * PROFBUF_STEP_BYTES + 1 <= PROFBUF_STEP_ROOM, "an escaped step must fit too");

/* Room for a step, beside a text line that lacks only its end and so cannot leave yet. */
#ifndef PROFBUF_PORT_BUFFER
#define PROFBUF_PORT_BUFFER (PROFBUF_TEXT_LINE - 1 - PROFBUF_TEXT_CHECK_DIGITS + PROFBUF_STEP_ROOM)
#endif

/* Each source has this many parts to itself, in a type of record that sources share. */
#define PROFBUF_SOURCE_PARTS 16

/* A program has one image. */
#define PROFBUF_OWN_IMAGE 1

/* The compiler puts a pointer to each object's table here, and the linker adds the bounds. */
extern const void *const __start_profbuf_objects[] __attribute__((weak));
extern const void *const __stop_profbuf_objects[] __attribute__((weak));

struct profbuf_export;

/*
 * Something besides counters that a snapshot holds. The export reaches a source's code only
 * through @step, so the linker drops what the application never starts.
 */
struct profbuf_source {
	/* The source that was added after this one, or NULL. */
	struct profbuf_source *next;
	/* Takes one step of writing its records. Returns false when there are no more. */
	bool (*step)(struct profbuf_source *source, struct profbuf_export *ex);
};

/* The recording, and the export in progress. Only one context at a time may use it. */
struct profbuf_export {
	/* This also keeps the recording's id and the last snapshot's number. */
	struct profbuf_encoder enc;
	const char *image;
	struct profbuf_source *sources;
	/* The number of the open interval. */
	uint32_t interval;
	/* The seal of interval 0, whose records never change. They are 0 until those were sent. */
	uint32_t fixed_records;
	uint32_t fixed_digest;
	/* NULL for a dump. */
	const char *label;
	/*
	 * For a mark. It is a pointer so that the linker drops it from a program that makes none.
	 */
	uint64_t (*close_counter)(const struct profbuf_export *ex, void *counter, uint64_t value);
	/* The next object. For a source it is the source's own, and 0 at its first step. */
	uint32_t index;
	union {
		/* The object being written, and the counters that are left at @data. */
		struct {
			struct profbuf_object object;
			struct profbuf_cursor cursor;
			uint32_t counters;
		};
		/* The source being written. */
		struct {
			struct profbuf_source *source;
			/* The first of the parts that its records have. */
			uint32_t position;
			/* The source's own, and 0 at its first step. */
			uint32_t phase;
		};
	};
	/* The rest of the counters, or of a string, whose @left bytes come before the next step. */
	const void *data;
	uint16_t left;
	/* What comes next, and what comes after the end of a record. */
	uint8_t step;
	uint8_t then;
	uint8_t buffer[PROFBUF_PORT_BUFFER];
};

/* Safe in any context. A source stays for good. */
void profbuf_source_add(struct profbuf_source *source);

/* Begins a record of the open interval. */
void profbuf_export_record(struct profbuf_export *ex, unsigned int type, uint32_t part);

/* Ends a step by beginning a string, which must stay valid. */
void profbuf_export_string(struct profbuf_export *ex, const char *text);

/*
 * retain.c, which is linked only if counters are retained. _resume() turns a new recording into
 * that of the last boot, if it can. _export() comes before any count is sent, and again
 * before each source.
 */
void profbuf_retain_resume(struct profbuf_export *ex);
void profbuf_retain_export(struct profbuf_export *ex);

/* Abandons any export in progress, and writes a snapshot. */
int profbuf_export_in_fault(const struct profbuf_sink *sink);

/* Each is a step that writes a whole record, for the object before @ex->index. */
void profbuf_export_clang_layout(struct profbuf_export *ex, const void *table);
void profbuf_export_clang_counts(struct profbuf_export *ex, const void *table);

#endif
