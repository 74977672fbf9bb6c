// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A snapshot is the fixed records and their seal, then the open interval's
 * counters and sources and theirs. Each step below says which comes next.
 */
#include "export.h"
#include "table.h"

/* A mark leaves out the fixed records, except this often, for a host that came late. */
#define RESEND_EVERY 64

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
	FIXED_SEAL,
	FIXED_FLUSH,
	COUNTS_OPEN,
	COUNTS_SCAN,
	COUNTS_REST,
	SOURCE,
	SEAL_COUNT,
	SEAL_REST,
	SEAL_END,
	RECORD_END,
	LAST_FLUSH,
};

static struct profbuf_export state;

PROFBUF_HOOK void profbuf_source_add(struct profbuf_source *source)
{
	struct profbuf_source **link = &state.sources;

	while (!profbuf_port_claim((uintptr_t *)link, (uintptr_t)source))
		link = &(*link)->next;
}

static void begin_bytes(struct profbuf_export *ex, const void *data, size_t size)
{
	profbuf_put_uint(&ex->enc, size);
	ex->data = data;
	ex->left = size;
}

void profbuf_export_string(struct profbuf_export *ex, const char *text)
{
	begin_bytes(ex, text, profbuf_length(text));
}

static void continue_bytes(struct profbuf_export *ex)
{
	size_t size = ex->left < PROFBUF_STEP_BYTES ? ex->left : PROFBUF_STEP_BYTES;

	profbuf_put_raw(&ex->enc, ex->data, size);
	ex->data = (const uint8_t *)ex->data + size;
	ex->left -= size;
}

static enum step end_record(struct profbuf_export *ex, enum step then)
{
	ex->then = then;
	return RECORD_END;
}

/* The next object's table, or NULL after the last. */
static const void *next_table(struct profbuf_export *ex)
{
	if (__start_profbuf_objects + ex->index != __stop_profbuf_objects)
		return __start_profbuf_objects[ex->index++];
	ex->index = 0;
	return NULL;
}

static void rewind_object(struct profbuf_export *ex)
{
	ex->cursor.function = 0;
	ex->cursor.kind = 0;
	ex->cursor.slot = 0;
	ex->counters = 0;
}

static void begin_object(struct profbuf_export *ex, unsigned int type, uint32_t interval)
{
	profbuf_record_begin(&ex->enc, type, PROFBUF_OWN_IMAGE, interval, ex->index - 1);
	profbuf_export_string(ex, ex->object.path);
	rewind_object(ex);
}

static enum step begin_layout(struct profbuf_export *ex)
{
	struct profbuf_encoder *enc = &ex->enc;
	const void *table = next_table(ex);

	if (!table) {
		ex->fixed_records = enc->records;
		ex->fixed_digest = enc->digest;
		return FIXED_SEAL;
	}
	if (profbuf_is_clang(table)) {
		profbuf_export_clang_layout(ex, table);
		return LAYOUT_PATH;
	}
	if (profbuf_object_open(&ex->object, table)) {
		begin_object(ex, PROFBUF_RECORD_LAYOUT, 0);
		return LAYOUT_REST;
	}
	profbuf_record_begin(enc, PROFBUF_RECORD_LOSSES, PROFBUF_OWN_IMAGE, 0, ex->index - 1);
	profbuf_put_byte(enc, PROFBUF_LOSS_COMPILER);
	profbuf_put_byte(enc, 1);
	profbuf_put_uint(enc, profbuf_object_version(table));
	return end_record(ex, LAYOUT_PATH);
}

static enum step begin_seal(struct profbuf_export *ex, uint32_t interval, enum step then)
{
	profbuf_record_begin(&ex->enc, PROFBUF_RECORD_SEAL, 0, interval, 0);
	ex->then = then;
	return SEAL_COUNT;
}

static enum step begin_source(struct profbuf_export *ex, struct profbuf_source *source)
{
	ex->source = source;
	ex->index = 0;
	ex->phase = 0;
	return source ? SOURCE : begin_seal(ex, ex->interval, LAST_FLUSH);
}

static enum step open_counts(struct profbuf_export *ex)
{
	const void *table = next_table(ex);

	if (!table) {
		ex->position = 0;
		return begin_source(ex, ex->sources);
	}
	if (profbuf_is_clang(table)) {
		profbuf_export_clang_counts(ex, table);
		return COUNTS_OPEN;
	}
	if (!profbuf_object_open(&ex->object, table))
		return COUNTS_OPEN;
	rewind_object(ex);
	return COUNTS_SCAN;
}

/* Bytes in each of the counters that the cursor is at. Bit sets come after all others. */
static unsigned int counter_width(const struct profbuf_export *ex)
{
	return ex->cursor.slot == 1 ? ex->object.width : sizeof(uint64_t);
}

/* The object's next counter, or NULL after the last. */
static void *next_counter(struct profbuf_export *ex)
{
	uint8_t *counter = (uint8_t *)ex->data;

	while (!ex->counters) {
		const struct profbuf_counters *next = profbuf_object_next(&ex->object, &ex->cursor);

		if (!next)
			return NULL;
		counter = (uint8_t *)next->values;
		ex->counters = next->count;
	}
	ex->counters--;
	ex->data = counter + counter_width(ex);
	return counter;
}

static uint64_t read_counter(const struct profbuf_export *ex, void *counter, bool clear)
{
	uint32_t value;

	if (counter_width(ex) == sizeof(uint64_t))
		return clear ? profbuf_port_take(counter) : profbuf_port_read(counter);
	if (counter_width(ex) == 1) {
		value = !!PROFBUF_ONCE(*(uint8_t *)counter);
		if (clear && value)
			PROFBUF_ONCE(*(uint8_t *)counter) = 0;
		return value;
	}
	value = PROFBUF_ONCE(*(uint32_t *)counter);
	if (clear)
		PROFBUF_ONCE(*(uint32_t *)counter) -= value;
	return value;
}

/* A mark leaves out an object that has not run, which is most of them. */
static enum step scan_counts(struct profbuf_export *ex)
{
	if (ex->label) {
		void *counter = next_counter(ex);

		if (!counter)
			return COUNTS_OPEN;
		if (!read_counter(ex, counter, false))
			return COUNTS_SCAN;
	}
	begin_object(ex, PROFBUF_RECORD_COUNTS, ex->interval);
	return COUNTS_REST;
}

static enum step continue_counts(struct profbuf_export *ex)
{
	void *counter = next_counter(ex);

	if (!counter)
		return end_record(ex, COUNTS_OPEN);
	profbuf_put_counter(&ex->enc, read_counter(ex, counter, ex->label));
	return COUNTS_REST;
}

static enum step take_step(struct profbuf_export *ex)
{
	struct profbuf_encoder *enc = &ex->enc;
	bool fixed = ex->then == FIXED_FLUSH;
	const void *build_id;
	size_t size;

	switch (ex->step) {
	case TARGET:
		profbuf_record_begin(enc, PROFBUF_RECORD_TARGET, 0, 0, 0);
		profbuf_put_target(enc);
		profbuf_put_byte(enc, 0); /* no system name */
		return end_record(ex, IMAGE_NAME);
	case IMAGE_NAME:
		profbuf_record_begin(enc, PROFBUF_RECORD_IMAGE, PROFBUF_OWN_IMAGE, 0, 0);
		profbuf_export_string(ex, ex->image);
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
		return begin_layout(ex);
	case LAYOUT_REST:
		if (profbuf_put_layout(enc, &ex->object, &ex->cursor))
			return LAYOUT_REST;
		return end_record(ex, LAYOUT_PATH);
	case FIXED_SEAL:
		enc->records = ex->fixed_records;
		enc->digest = ex->fixed_digest;
		return begin_seal(ex, 0, FIXED_FLUSH);
	case FIXED_FLUSH:
		/* Nothing is cleared until the sink has shown that it works. */
		if (enc->used)
			return FIXED_FLUSH;
		if (!enc->failed)
			return COUNTS_OPEN;
		ex->label = NULL;
		return LAST_FLUSH;
	case COUNTS_OPEN:
		return open_counts(ex);
	case COUNTS_SCAN:
		return scan_counts(ex);
	case COUNTS_REST:
		return continue_counts(ex);
	case SOURCE:
		if (ex->source->step(ex->source, ex))
			return SOURCE;
		ex->position++;
		return begin_source(ex, ex->source->next);
	case SEAL_COUNT:
		profbuf_put_seal(enc, ex->seal | (ex->label && !fixed ? PROFBUF_SEAL_CLOSED : 0));
		return SEAL_REST;
	case SEAL_REST:
		profbuf_put_byte(enc, 0); /* no clock */
		profbuf_put_byte(enc, fixed);
		profbuf_put_uint(enc, fixed ? ex->interval : 0);
		profbuf_export_string(ex, ex->label && !fixed ? ex->label : "");
		return SEAL_END;
	case SEAL_END:
		profbuf_seal_end(enc);
		return ex->then;
	case RECORD_END:
		profbuf_record_end(enc);
		return ex->then;
	default:
		return LAST_FLUSH;
	}
}

void profbuf_init(const char *image, uint64_t recording)
{
	state.enc.recording = recording;
	state.enc.snapshot = 0;
	state.image = image;
	state.interval = 1;
	state.fixed_records = 0;
}

static int begin(const struct profbuf_sink *sink, const char *label, unsigned int flags)
{
	struct profbuf_export *ex = &state;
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
	ex->label = label;
	ex->index = 0;
	ex->seal = flags & PROFBUF_QUIESCENT ? PROFBUF_SEAL_CONSISTENT : 0;
	ex->step = label && ex->fixed_records && enc->snapshot % RESEND_EVERY ? FIXED_SEAL : TARGET;
	return 0;
}

static int begin_mark(const struct profbuf_sink *sink, const char *label, unsigned int flags)
{
	if (!label || profbuf_length(label) > PROFBUF_MAX_LABEL)
		return PROFBUF_ERR_INVALID;
	return begin(sink, label, flags);
}

/* profbuf_pull() promises not to wait, and a step for Clang's object may. */
static bool can_pull(void)
{
	const void *const *table = __start_profbuf_objects;

	for (; PROFBUF_WITH_CLANG && table != __stop_profbuf_objects; table++) {
		if (profbuf_is_clang(*table))
			return false;
	}
	return true;
}

int profbuf_dump_begin(const struct profbuf_sink *sink, unsigned int flags)
{
	return can_pull() ? begin(sink, NULL, flags) : PROFBUF_ERR_CLANG;
}

int profbuf_mark_begin(const struct profbuf_sink *sink, const char *label, unsigned int flags)
{
	return can_pull() ? begin_mark(sink, label, flags) : PROFBUF_ERR_CLANG;
}

/*
 * An export whose sink has failed runs on without it. A mark that stopped half way
 * would leave counts for the next interval that a dump may have sent in this one.
 */
int profbuf_pull(void)
{
	struct profbuf_export *ex = &state;
	struct profbuf_encoder *enc = &ex->enc;

	if (ex->step == IDLE)
		return 0;

	for (int steps = enc->size; steps && enc->size - enc->used >= PROFBUF_STEP_ROOM; steps--) {
		if (ex->left)
			continue_bytes(ex);
		else
			ex->step = take_step(ex);
	}
	if (profbuf_offer(enc) || ex->step != LAST_FLUSH)
		return 1;

	ex->step = IDLE;
	if (ex->label)
		ex->interval++;
	if (!enc->failed)
		return 0;
	ex->fixed_records = 0;
	return PROFBUF_ERR_SINK;
}

static int finish(int result)
{
	if (result)
		return result;
	do {
		result = profbuf_pull();
	} while (result > 0);
	return result;
}

int profbuf_dump(const struct profbuf_sink *sink, unsigned int flags)
{
	return finish(begin(sink, NULL, flags));
}

int profbuf_mark(const struct profbuf_sink *sink, const char *label, unsigned int flags)
{
	return finish(begin_mark(sink, label, flags));
}
