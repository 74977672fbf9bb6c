// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The export of a statically linked program, as a series of small steps so that
 * it can be pulled from an idle task. A step writes at most STEP_ROOM bytes.
 */
#include "object.h"

#define STEP_ROOM 48
#define STEP_STRING 16 /* bytes of a string in one step */

#define IMAGE 1

/* The compiler puts a pointer to each object's table here, and the linker adds the bounds. */
extern const void *const __start_profbuf_objects[] __attribute__((weak));
extern const void *const __stop_profbuf_objects[] __attribute__((weak));

enum step {
	IDLE,
	TARGET,
	IMAGE_NAME,
	IMAGE_BUILD,
	IMAGE_REST,
	LAYOUT_PATH,
	LAYOUT_REST,
	SEAL_LAYOUTS,
	COUNTS_PATH,
	COUNTS_REST,
	SEAL_INTERVAL,
	SEAL_END,
	RECORD_END,
	FLUSH,
};

/**
 * struct exporter - the recording, and the export in progress
 * @enc: also keeps the recording's id and the last snapshot's number
 * @image: the program's name
 * @interval: the number of the open interval
 * @index: of the object being written
 * @object: that object
 * @cursor: the place in it
 * @data: the rest of the string or the counters being written
 * @left: bytes left in the string
 * @counters: counters left
 * @step: what comes next
 * @then: what comes after RECORD_END or SEAL_END
 * @seal: the flags of the snapshot's seals
 * @buffer: the encoder's
 */
static struct exporter {
	struct profbuf_encoder enc;
	const char *image;
	uint32_t interval;
	uint32_t index;
	struct profbuf_object object;
	struct profbuf_cursor cursor;
	const void *data;
	uint32_t left;
	uint32_t counters;
	uint8_t step;
	uint8_t then;
	uint8_t seal;
	uint8_t buffer[PROFBUF_PORT_BUFFER];
} exporter;

static void begin_bytes(struct exporter *ex, const void *data, size_t size)
{
	profbuf_put_uint(&ex->enc, size);
	ex->data = data;
	ex->left = size;
}

static void begin_string(struct exporter *ex, const char *text)
{
	begin_bytes(ex, text, profbuf_length(text));
}

static void continue_bytes(struct exporter *ex)
{
	uint32_t size = ex->left < STEP_STRING ? ex->left : STEP_STRING;

	profbuf_put_raw(&ex->enc, ex->data, size);
	ex->data = (const uint8_t *)ex->data + size;
	ex->left -= size;
}

static enum step end_record(struct exporter *ex, enum step then)
{
	ex->then = then;
	return RECORD_END;
}

static enum step refuse_object(struct exporter *ex, uint32_t part, const void *table)
{
	profbuf_record_begin(&ex->enc, PROFBUF_RECORD_LOSSES, IMAGE, 0, part);
	profbuf_put_byte(&ex->enc, PROFBUF_LOSS_COMPILER);
	profbuf_put_byte(&ex->enc, 1);
	profbuf_put_uint(&ex->enc, profbuf_object_version(table));
	return end_record(ex, LAYOUT_PATH);
}

/* Begins the next object's LAYOUT or COUNTS. */
static enum step begin_object(struct exporter *ex)
{
	bool layout = ex->step == LAYOUT_PATH;
	uint32_t part = ex->index++;
	const void *table;

	if (__start_profbuf_objects + part == __stop_profbuf_objects) {
		ex->index = 0;
		return layout ? SEAL_LAYOUTS : SEAL_INTERVAL;
	}
	table = __start_profbuf_objects[part];
	if (!profbuf_object_open(&ex->object, table))
		return layout ? refuse_object(ex, part, table) : ex->step;

	profbuf_record_begin(&ex->enc, layout ? PROFBUF_RECORD_LAYOUT : PROFBUF_RECORD_COUNTS,
			     IMAGE, layout ? 0 : ex->interval, part);
	begin_string(ex, ex->object.path);
	ex->cursor.function = 0;
	ex->cursor.kind = 0;
	ex->cursor.slot = 0;
	return layout ? LAYOUT_REST : COUNTS_REST;
}

static enum step continue_counts(struct exporter *ex)
{
	const struct profbuf_counters *counters;

	if (ex->counters) {
		const uint64_t *value = ex->data;

		profbuf_put_counter(&ex->enc, profbuf_port_read(value));
		ex->data = value + 1;
		ex->counters--;
		return COUNTS_REST;
	}
	counters = profbuf_object_next(&ex->object, &ex->cursor);
	if (!counters)
		return end_record(ex, COUNTS_PATH);
	ex->data = counters->values;
	ex->counters = counters->count;
	return COUNTS_REST;
}

static enum step seal(struct exporter *ex, uint32_t interval, enum step then)
{
	profbuf_record_begin(&ex->enc, PROFBUF_RECORD_SEAL, 0, interval, 0);
	profbuf_put_seal(&ex->enc, ex->seal);
	profbuf_put_byte(&ex->enc, 0); /* no clock */
	profbuf_put_byte(&ex->enc, !interval);
	profbuf_put_uint(&ex->enc, interval ? 0 : ex->interval);
	begin_string(ex, "");
	ex->then = then;
	return SEAL_END;
}

static enum step take_step(struct exporter *ex)
{
	struct profbuf_encoder *enc = &ex->enc;
	const void *build_id;
	size_t size;

	switch (ex->step) {
	case TARGET:
		profbuf_record_begin(enc, PROFBUF_RECORD_TARGET, 0, 0, 0);
		profbuf_put_target(enc);
		profbuf_put_byte(enc, 0); /* no system name */
		return end_record(ex, IMAGE_NAME);
	case IMAGE_NAME:
		profbuf_record_begin(enc, PROFBUF_RECORD_IMAGE, IMAGE, 0, 0);
		begin_string(ex, ex->image);
		return IMAGE_BUILD;
	case IMAGE_BUILD:
		size = profbuf_port_build_id(&build_id);
		begin_bytes(ex, build_id, size);
		return IMAGE_REST;
	case IMAGE_REST:
		profbuf_put_byte(enc, PROFBUF_IMAGE_ELF_ADDRESSES | PROFBUF_IMAGE_LOADED);
		profbuf_put_byte(enc, 0); /* no clock */
		profbuf_put_byte(enc, 1); /* loads */
		return end_record(ex, LAYOUT_PATH);
	case LAYOUT_PATH:
	case COUNTS_PATH:
		return begin_object(ex);
	case LAYOUT_REST:
		if (profbuf_put_layout(enc, &ex->object, &ex->cursor))
			return LAYOUT_REST;
		return end_record(ex, LAYOUT_PATH);
	case SEAL_LAYOUTS:
		return seal(ex, 0, COUNTS_PATH);
	case COUNTS_REST:
		return continue_counts(ex);
	case SEAL_INTERVAL:
		return seal(ex, ex->interval, FLUSH);
	case SEAL_END:
		profbuf_seal_end(enc);
		return ex->then;
	default:
		profbuf_record_end(enc);
		return ex->then;
	}
}

void profbuf_init(const char *image, uint64_t recording)
{
	exporter.enc.recording = recording;
	exporter.enc.snapshot = 0;
	exporter.image = image;
	exporter.interval = 1;
}

int profbuf_dump_begin(const struct profbuf_sink *sink, unsigned int flags)
{
	struct exporter *ex = &exporter;
	struct profbuf_encoder *enc = &ex->enc;

	if (!ex->image || flags & ~PROFBUF_QUIESCENT)
		return PROFBUF_ERR_INVALID;
	if (ex->step != IDLE)
		return PROFBUF_ERR_BUSY;

	enc->sink = sink;
	enc->buffer = ex->buffer;
	enc->size = sizeof(ex->buffer);
	enc->snapshot++;
	enc->failed = false;
	ex->seal = flags & PROFBUF_QUIESCENT ? PROFBUF_SEAL_CONSISTENT : 0;
	ex->step = TARGET;
	return 0;
}

/* An export whose sink has failed runs on without it, and so leaves the state clean. */
int profbuf_pull(void)
{
	struct exporter *ex = &exporter;
	struct profbuf_encoder *enc = &ex->enc;

	if (ex->step == IDLE)
		return 0;

	for (int steps = enc->size; steps && enc->size - enc->used >= STEP_ROOM; steps--) {
		if (ex->left)
			continue_bytes(ex);
		else if (ex->step != FLUSH)
			ex->step = take_step(ex);
	}
	if (profbuf_offer(enc) || ex->step != FLUSH)
		return 1;
	ex->step = IDLE;
	return enc->failed ? PROFBUF_ERR_SINK : 0;
}

int profbuf_dump(const struct profbuf_sink *sink, unsigned int flags)
{
	int result = profbuf_dump_begin(sink, flags);

	if (result)
		return result;
	do {
		result = profbuf_pull();
	} while (result > 0);
	return result;
}
