/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The export of a statically linked program. It is a series of small steps, so
 * that it can be pulled from an idle task without ever waiting for the sink.
 */
#ifndef PROFBUF_EXPORT_H
#define PROFBUF_EXPORT_H

#include "clang.h"
#include "object.h"

/*
 * A step writes at most this many bytes of a frame, or ends a record. Once framed
 * they fit in PROFBUF_STEP_ROOM, and so does the part of a text line that waits.
 */
#define PROFBUF_STEP_BYTES 17
#define PROFBUF_STEP_ROOM 40

#ifndef PROFBUF_PORT_BUFFER
#define PROFBUF_PORT_BUFFER (PROFBUF_TEXT_LINE - 1 - PROFBUF_TEXT_CHECK_DIGITS + PROFBUF_STEP_ROOM)
#endif

/* A program has one image. */
#define PROFBUF_OWN_IMAGE 1

struct profbuf_export;

/**
 * struct profbuf_source - something besides counters that a snapshot holds
 * @next: the source that was added after this one, or NULL
 * @step: takes one step of writing its records. Returns false when there are no more.
 *
 * The export reaches a source's code only through @step, so the linker drops what
 * the application never starts.
 */
struct profbuf_source {
	struct profbuf_source *next;
	bool (*step)(struct profbuf_source *source, struct profbuf_export *ex);
};

/**
 * struct profbuf_export - the recording, and the export in progress
 * @enc: also keeps the recording's id and the last snapshot's number
 * @image: the program's name
 * @sources: in the order they were added
 * @interval: the number of the open interval
 * @fixed_records: those of interval 0, which never change; 0 until they have been sent
 * @fixed_digest: their digest
 * @label: for a mark; NULL for a dump
 * @close_counter: for a mark. The linker drops its code from a program that makes none.
 * @index: of the object being written; a source's own, and 0 at its first step
 * @object: that object
 * @cursor: the place in it
 * @counters: left at @data
 * @source: the source being written
 * @position: its place in the list, which never changes, for it to make parts from
 * @phase: a source's own, and 0 at its first step
 * @data: the rest of the string or the counters being written
 * @left: bytes left in the string, which are written before the next step
 * @step: what comes next
 * @then: what comes after the end of a record
 * @buffer: the encoder's
 */
struct profbuf_export {
	struct profbuf_encoder enc;
	const char *image;
	struct profbuf_source *sources;
	uint32_t interval;
	uint32_t fixed_records;
	uint32_t fixed_digest;
	const char *label;
	uint64_t (*close_counter)(const struct profbuf_export *ex, void *counter, uint64_t value);
	uint32_t index;
	union {
		struct {
			struct profbuf_object object;
			struct profbuf_cursor cursor;
			uint32_t counters;
		};
		struct {
			struct profbuf_source *source;
			uint32_t position;
			uint32_t phase;
		};
	};
	const void *data;
	uint16_t left;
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

/* Each is a step that writes a whole record, for the object before @ex->index. */
void profbuf_export_clang_layout(struct profbuf_export *ex, const void *table);
void profbuf_export_clang_counts(struct profbuf_export *ex, const void *table);

/* The rest is for sources, and is in source.c. */
void profbuf_zero(uint64_t *memory, size_t words);

/* Reads a count whole, and writes it. */
void profbuf_source_count(struct profbuf_export *ex, const uint64_t *count);

/*
 * A source's last steps, which write its one loss if there is any. They begin when
 * @ex->phase is 0 or PROFBUF_PHASE_LOSS, and raise it. Returns as a step does.
 */
#define PROFBUF_PHASE_LOSS 16
bool profbuf_source_loss(struct profbuf_export *ex, enum profbuf_loss cause, const uint64_t *count);

#endif
