// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Writes a snapshot in small steps, which enum step lists: first the records that never change and
 * their seal, then the open interval's counters and sources and their seal.
 *
 * Counts only ever grow. A mark sends them as a dump does, and the host subtracts.
 */
#include "export.h"

/*
 * A mark leaves out the fixed records once they have gone out twice, in case a line was
 * lost. It sends them again this often, for a host that came late.
 */
#define SEND_FIRST 2
#define RESEND_EVERY 64

/* In their order. Each step's function returns the step that comes next. */
enum step {
	IDLE,

	/* The fixed records, of interval 0. The LAYOUT steps repeat for each object. */
	TARGET,
	IMAGE_NAME,
	IMAGE_BUILD_ID,
	IMAGE_STATE,
	LAYOUT_PATH,
	LAYOUT_FIELDS,
	FIXED_SEAL,
	FIXED_FLUSH,

	/*
	 * The open interval. The COUNTS steps repeat for each object. SOURCE repeats for each
	 * struct profbuf_source, which writes the calls, the samples or the timers.
	 */
	COUNTS_OPEN,
	COUNTS_SCAN,
	COUNTS_VALUES,
	SOURCE,

	/* These end a seal or any other record, and then go on to ex->then. */
	SEAL_DIGEST,
	SEAL_LABEL,
	SEAL_END,
	RECORD_END,

	LAST_FLUSH,
};

static struct profbuf_export state;

/* retain.c replaces these. A call of an empty function takes less flash than a test for one. */
__attribute__((weak)) void profbuf_retain_resume(struct profbuf_export *ex)
{
	(void)ex;
}

__attribute__((weak)) void profbuf_retain_export(struct profbuf_export *ex)
{
	(void)ex;
}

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

/* Each byte of a string is a step. */
static void continue_bytes(struct profbuf_export *ex)
{
	const uint8_t *next = ex->data;

	ex->data = next + 1;
	ex->left--;
	profbuf_put_byte(&ex->enc, *next);
}

static enum step end_record(struct profbuf_export *ex, enum step then)
{
	ex->then = then;
	return RECORD_END;
}

/* The next object's table, or NULL after the last. */
static PROFBUF_OUT_OF_LINE const void *next_table(struct profbuf_export *ex)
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

static PROFBUF_OUT_OF_LINE enum step begin_seal(struct profbuf_export *ex, uint32_t interval,
						enum step then)
{
	profbuf_record_begin(&ex->enc, PROFBUF_RECORD_SEAL, 0, interval, 0);
	ex->then = then;
	return SEAL_DIGEST;
}

static enum step begin_source(struct profbuf_export *ex, struct profbuf_source *source)
{
	ex->source = source;
	ex->index = 0;
	ex->phase = 0;
	profbuf_retain_export(ex);
	return source ? SOURCE : begin_seal(ex, ex->interval, LAST_FLUSH);
}

static enum step step_target(struct profbuf_export *ex)
{
	profbuf_record_begin(&ex->enc, PROFBUF_RECORD_TARGET, 0, 0, 0);
	profbuf_put_target(&ex->enc);
	profbuf_put_byte(&ex->enc, 0); /* no system name */
	return end_record(ex, IMAGE_NAME);
}

static enum step step_image_name(struct profbuf_export *ex)
{
	begin_fixed(ex, PROFBUF_RECORD_IMAGE, 0);
	profbuf_export_string(ex, ex->image);
	return IMAGE_BUILD_ID;
}

static enum step step_image_build_id(struct profbuf_export *ex)
{
	const void *id;
	size_t size = profbuf_port_build_id(&id);

	begin_bytes(ex, id, size);
	return IMAGE_STATE;
}

static enum step step_image_state(struct profbuf_export *ex)
{
	profbuf_put_image_state(&ex->enc, PROFBUF_IMAGE_ELF_ADDRESSES | PROFBUF_IMAGE_LOADED, 0, 1);
	return end_record(ex, LAYOUT_PATH);
}

static enum step step_layout_path(struct profbuf_export *ex)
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
		return LAYOUT_FIELDS;
	}
	begin_fixed(ex, PROFBUF_RECORD_LOSSES, ex->index - 1);
	profbuf_put_loss(enc, PROFBUF_LOSS_COMPILER, 1, profbuf_object_version(table));
	return end_record(ex, LAYOUT_PATH);
}

static enum step step_layout_fields(struct profbuf_export *ex)
{
	if (profbuf_put_layout(&ex->enc, &ex->object, &ex->cursor))
		return LAYOUT_FIELDS;
	return end_record(ex, LAYOUT_PATH);
}

/* A mark that leaves out the fixed records starts here. */
static enum step step_fixed_seal(struct profbuf_export *ex)
{
	ex->enc.records = ex->fixed_records;
	ex->enc.digest = ex->fixed_digest;
	return begin_seal(ex, 0, FIXED_FLUSH);
}

/* The interval stays open unless the sink has shown that it works. */
static enum step step_fixed_flush(struct profbuf_export *ex)
{
	if (ex->enc.used)
		return FIXED_FLUSH;
	if (ex->enc.failed) {
		ex->label = NULL;
		return LAST_FLUSH;
	}
	ex->source = NULL;
	profbuf_retain_export(ex);
	return COUNTS_OPEN;
}

static enum step step_counts_open(struct profbuf_export *ex)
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

/* Bytes in each counter at the cursor. Only an object's first kind, its edges, can be narrow. */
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
	/* A hit sets the lowest bit, and so outranks PROFBUF_HIT_EARLIER. */
	return byte & 1 ? 1 : byte;
}

/*
 * Readies a counter that cannot be subtracted for the next interval, and returns what to
 * send for this one. A store here may overwrite a racing hit, but @value then reports one.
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

/*
 * Takes one counter. A mark leaves out an object that has never run, so it scans for a count first.
 */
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
			return COUNTS_VALUES;
		}
		if (!value)
			return COUNTS_SCAN;
	}
	profbuf_export_record(ex, PROFBUF_RECORD_COUNTS, ex->index - 1);
	begin_object(ex);
	return COUNTS_VALUES;
}

static enum step step_source(struct profbuf_export *ex)
{
	if (ex->source->step(ex->source, ex))
		return SOURCE;
	ex->position += PROFBUF_SOURCE_PARTS;
	return begin_source(ex, ex->source->next);
}

/*
 * The seal of the fixed records names the intervals so far. The other is the one that a mark
 * closes.
 */
static enum step step_seal(struct profbuf_export *ex)
{
	bool fixed = ex->then == FIXED_FLUSH;
	bool closes = ex->label && !fixed;

	if (ex->step == SEAL_DIGEST) {
		profbuf_put_seal(&ex->enc, ex->enc.seal | (closes ? PROFBUF_SEAL_CLOSED : 0));
		return SEAL_LABEL;
	}
	profbuf_put_seal_range(&ex->enc, 0, fixed, fixed ? ex->interval : 0);
	profbuf_export_string(ex, closes ? ex->label : "");
	return SEAL_END;
}

/* This is a switch, because a table of pointers to the steps would take more flash. */
static enum step take_step(struct profbuf_export *ex)
{
	switch (ex->step) {
	case TARGET:
		return step_target(ex);
	case IMAGE_NAME:
		return step_image_name(ex);
	case IMAGE_BUILD_ID:
		return step_image_build_id(ex);
	case IMAGE_STATE:
		return step_image_state(ex);
	case LAYOUT_PATH:
		return step_layout_path(ex);
	case LAYOUT_FIELDS:
		return step_layout_fields(ex);
	case FIXED_SEAL:
		return step_fixed_seal(ex);
	case FIXED_FLUSH:
		return step_fixed_flush(ex);
	case COUNTS_OPEN:
		return step_counts_open(ex);
	case COUNTS_SCAN:
	case COUNTS_VALUES:
		return step_counts(ex);
	case SOURCE:
		return step_source(ex);
	case SEAL_DIGEST:
	case SEAL_LABEL:
		return step_seal(ex);
	case SEAL_END:
		profbuf_seal_end(&ex->enc);
		return ex->then;
	case RECORD_END:
		profbuf_record_end(&ex->enc);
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
	profbuf_retain_resume(&state);
}

_Static_assert(PROFBUF_QUIESCENT << 1 == PROFBUF_SEAL_CONSISTENT &&
		       PROFBUF_PERIODIC << 1 == PROFBUF_SEAL_PERIODIC,
	       "a shift turns a caller's flags into a seal's");

static int begin(const struct profbuf_sink *sink, unsigned int flags)
{
	struct profbuf_export *ex = &state;
	struct profbuf_encoder *enc = &ex->enc;

	if (!ex->image || flags & ~(PROFBUF_QUIESCENT | PROFBUF_PERIODIC))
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
	enc->seal = flags << 1;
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

/* The last steps also end the fixed records. */
static bool has_sent_counts(const struct profbuf_export *ex)
{
	bool is_ending = ex->step >= SEAL_DIGEST && ex->step <= RECORD_END;

	return (is_ending ? ex->then : ex->step) > FIXED_FLUSH;
}

/* The export that the fault cut short may be at any instruction, so none of its state is used. */
static PROFBUF_OUT_OF_LINE int begin_in_fault(const struct profbuf_sink *sink)
{
	struct profbuf_export *ex = &state;
	struct profbuf_encoder *enc = &ex->enc;
	bool was_cut = ex->step != IDLE;

	if (!ex->image)
		profbuf_init("firmware", 0);
	/* A mark that has begun to close its interval cannot be taken back. */
	ex->interval += was_cut && ex->label && has_sent_counts(ex);
	ex->step = IDLE;
	ex->left = 0;
	begin(sink, 0);
	enc->seal = PROFBUF_SEAL_PANIC;
	enc->piece = 0;
	enc->continued = false;
	enc->zeros = 0;
	enc->records = 0;
	enc->digest = 0;
	/* The sink may be in the middle of a line. */
	enc->buffer[0] = '\n';
	enc->used = was_cut;
	return 0;
}

int profbuf_export_in_fault(const struct profbuf_sink *sink)
{
	return finish(begin_in_fault(sink));
}
