// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A snapshot is the fixed records and their seal, then the open interval's
 * counters and sources and theirs. Each step below says which comes next.
 *
 * Counts only ever grow. A mark sends them as a dump does, and the host subtracts.
 */
#include "export.h"
#include "records.h"
#include "table.h"

/*
 * A mark leaves out the fixed records once they have gone out twice, in case a line was
 * lost. It sends them again this often, for a host that came late.
 */
#define SEND_FIRST 2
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
	profbuf_put_word(&ex->enc, size);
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

static PROFBUF_OUT_OF_LINE void rewind_object(struct profbuf_export *ex)
{
	ex->cursor.function = 0;
	ex->cursor.kind = 0;
	ex->cursor.slot = 0;
	ex->counters = 0;
}

void profbuf_export_record(struct profbuf_export *ex, unsigned int type, uint32_t part)
{
	profbuf_record_begin(&ex->enc, ex->interval > 1 ? type | PROFBUF_CUMULATIVE : type,
			     PROFBUF_OWN_IMAGE, ex->interval, part);
}

static PROFBUF_OUT_OF_LINE void begin_fixed(struct profbuf_export *ex, unsigned int type,
					    uint32_t part)
{
	profbuf_record_begin(&ex->enc, type, PROFBUF_OWN_IMAGE, 0, part);
}

static void begin_object(struct profbuf_export *ex)
{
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
		begin_fixed(ex, PROFBUF_RECORD_LAYOUT, ex->index - 1);
		begin_object(ex);
		return LAYOUT_REST;
	}
	begin_fixed(ex, PROFBUF_RECORD_LOSSES, ex->index - 1);
	profbuf_put_byte(enc, PROFBUF_LOSS_COMPILER);
	profbuf_put_byte(enc, 1);
	profbuf_put_word(enc, profbuf_object_version(table));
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
		if (ex->cursor.slot > 1 && ex->interval > 1)
			ex->counters += profbuf_object_earlier_words(&ex->object);
	}
	ex->counters--;
	ex->data = counter + counter_width(ex);
	return counter;
}

static uint64_t read_counter(const struct profbuf_export *ex, const void *counter)
{
	uint8_t byte;

	if (counter_width(ex) == sizeof(uint64_t))
		return profbuf_port_read(counter);
	if (counter_width(ex) == sizeof(uint32_t))
		return PROFBUF_ONCE(*(const uint32_t *)counter);
	byte = PROFBUF_ONCE(*(const uint8_t *)counter);
	return byte & 1 ? 1 : byte;
}

/*
 * Readies a counter that cannot be subtracted for the next interval, and returns what to
 * send for this one. A hit that a store here overwrites is in @value already.
 */
static uint64_t close_counter(const struct profbuf_export *ex, void *counter, uint64_t value)
{
	uint32_t earlier = profbuf_object_earlier_words(&ex->object);

	if (ex->cursor.kind > PROFBUF_KIND_BIT_SETS) {
		if (ex->interval > 1 && ex->counters < earlier)
			return value;
		value = profbuf_port_take(counter);
		if (earlier)
			((uint64_t *)counter)[earlier] |= value;
	} else if (ex->object.width == 1) {
		if ((uint8_t)value == 1)
			PROFBUF_ONCE(*(uint8_t *)counter) = PROFBUF_HIT_EARLIER;
	} else if (ex->object.width == sizeof(uint32_t) && (uint32_t)value > PROFBUF_SATURATED) {
		PROFBUF_ONCE(*(uint32_t *)counter) = PROFBUF_SATURATED;
	}
	return value;
}

/* A mark leaves out an object that has never run. */
static enum step step_counts(struct profbuf_export *ex)
{
	bool scan = ex->step == COUNTS_SCAN;

	if (!scan || ex->label) {
		void *counter = next_counter(ex);
		uint64_t value;

		if (!counter)
			return scan ? COUNTS_OPEN : end_record(ex, COUNTS_OPEN);
		value = read_counter(ex, counter);
		if (!scan) {
			if (ex->label)
				value = ex->close_counter(ex, counter, value);
			profbuf_put_counter(&ex->enc, value);
			return COUNTS_REST;
		}
		if (!value)
			return COUNTS_SCAN;
	}
	profbuf_export_record(ex, PROFBUF_RECORD_COUNTS, ex->index - 1);
	begin_object(ex);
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
		begin_fixed(ex, PROFBUF_RECORD_IMAGE, 0);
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
		/* The interval stays open unless the sink has shown that it works. */
		if (enc->used)
			return FIXED_FLUSH;
		if (!enc->failed)
			return COUNTS_OPEN;
		ex->label = NULL;
		return LAST_FLUSH;
	case COUNTS_OPEN:
		return open_counts(ex);
	case COUNTS_SCAN:
	case COUNTS_REST:
		return step_counts(ex);
	case SOURCE:
		if (ex->source->step(ex->source, ex))
			return SOURCE;
		ex->position++;
		return begin_source(ex, ex->source->next);
	case SEAL_COUNT:
		profbuf_put_seal(enc,
				 ex->enc.seal | (ex->label && !fixed ? PROFBUF_SEAL_CLOSED : 0));
		return SEAL_REST;
	case SEAL_REST:
		profbuf_put_byte(enc, 0); /* no clock */
		profbuf_put_byte(enc, fixed);
		profbuf_put_word(enc, fixed ? ex->interval : 0);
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

static int begin(const struct profbuf_sink *sink, unsigned int flags)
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
	ex->label = NULL;
	ex->index = 0;
	enc->seal = flags & PROFBUF_QUIESCENT ? PROFBUF_SEAL_CONSISTENT : 0;
	ex->step = TARGET;
	return 0;
}

static PROFBUF_OUT_OF_LINE int begin_mark(const struct profbuf_sink *sink, const char *label,
					  unsigned int flags)
{
	struct profbuf_export *ex = &state;
	int result = PROFBUF_ERR_INVALID;

	if (label && profbuf_length(label) <= PROFBUF_MAX_LABEL)
		result = begin(sink, flags);
	if (result)
		return result;
	ex->label = label;
	ex->close_counter = close_counter;
	if (ex->fixed_records && ex->enc.snapshot > SEND_FIRST && ex->enc.snapshot % RESEND_EVERY)
		ex->step = FIXED_SEAL;
	return 0;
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
	return can_pull() ? begin(sink, flags) : PROFBUF_ERR_CLANG;
}

int profbuf_mark_begin(const struct profbuf_sink *sink, const char *label, unsigned int flags)
{
	return can_pull() ? begin_mark(sink, label, flags) : PROFBUF_ERR_CLANG;
}

/*
 * An export whose sink has failed runs on without it. A mark that stopped half way
 * would leave some of this interval's hits and bits to the next.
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

static PROFBUF_OUT_OF_LINE int finish(int result)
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
	return finish(begin(sink, flags));
}

int profbuf_mark(const struct profbuf_sink *sink, const char *label, unsigned int flags)
{
	return finish(begin_mark(sink, label, flags));
}
