/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The host's side of the stream format: records, their payloads, and the frames that carry them.
 * Spans point into the record, and each parser returns false if the payload is malformed.
 */
#ifndef PROFBUF_CAPTURE_RECORD_H
#define PROFBUF_CAPTURE_RECORD_H

#include "core/encoder.h"
#include "lib/base/limits.h"
#include "lib/format/elf_file.h"
#include "lib/format/gcov.h"

/* record.c */

/* Keys sort in the order of these fields, which keeps the records of an interval together. */
struct key {
	uint64_t recording;
	uint32_t interval;
	uint32_t type;
	uint32_t image;
	uint32_t part;
};

struct record {
	struct key key;
	struct span payload;
	uint32_t snapshot;
	uint32_t hash;
	uint8_t flags; /* PROFBUF_HEAD_* */
	bool saturated; /* made on the host, from counters of which one had stopped */
	bool anonymous; /* the target gave no recording id, so this one is made up */

	/* Only in a capture: */
	uint64_t arrival; /* grows with the position at which the key first appeared */
	struct record *conflict; /* other contents under the same key and snapshot */
};

NAMED_ARRAY(records, const struct record *);

/* A seal ends a snapshot, with the number and the hash of all its current records. */
struct seal {
	uint64_t flags; /* PROFBUF_SEAL_* */
	uint64_t records;
	uint32_t digest;
	uint64_t time;
	uint32_t first, last; /* the closed intervals that the target still holds */
	struct span label;
};

struct image {
	struct span name;
	struct span build_id;
	uint64_t flags; /* PROFBUF_IMAGE_* */
	uint64_t time;
	uint64_t loads;
};

/* What SCOPE and TIMES records begin with. */
struct clock {
	uint64_t rate; /* ticks a second; never 0 */
	double cost; /* nanoseconds that the hooks of one call take */
};

int key_compare(const struct key *a, const struct key *b);

static inline bool record_starts_boot(const struct record *record)
{
	return record->key.type == PROFBUF_RECORD_TARGET && record->snapshot == 1;
}

static inline bool record_is_cumulative(const struct record *record)
{
	return record->key.type & PROFBUF_RECORD_CUMULATIVE;
}

static inline uint32_t record_plain_type(const struct record *record)
{
	return record->key.type & ~PROFBUF_RECORD_CUMULATIVE;
}

/* Whether this release can read the record's type. */
bool record_is_known(const struct record *record);

/* Each of these also returns false for a record of another type. */
bool seal_parse(const struct record *record, struct seal *seal);
bool target_parse(const struct record *record, struct target *target, struct span *system);
bool image_parse(const struct record *record, struct image *image);

struct clock clock_parse(struct cursor *cursor);

/* Rounds, and stops at UINT64_MAX. */
uint64_t clock_nanoseconds(const struct clock *clock, uint64_t ticks);

/* layout.c: LAYOUT and COUNTS records, the shape of one object's counters and their values. */

struct kind {
	uint8_t index; /* enum profbuf_gcc_kind */
	uint8_t rule; /* enum profbuf_rule */
};

struct layout {
	struct span path;
	struct span shape; /* all but the path: objects combine if this is equal */
	struct span functions;
	uint32_t compiler; /* enum profbuf_compiler */
	uint32_t version, stamp, checksum;
	uint32_t width; /* bytes in a counter on the target */
	uint32_t kind_count;
	struct kind kinds[PROFBUF_MAX_KINDS];
	uint32_t function_count;
	uint32_t entry_count; /* functions, present or not */
	uint32_t counter_count; /* of every kind */
	uint32_t value_count; /* in a COUNTS record */

	/* Only with the plugin, whose object is one entry with these two kinds: */
	uint32_t edge_counters, bit_words;
	uint32_t compiled_counters; /* the edge counters, with those that were not linked */
	struct span pieces; /* which of those the target has */
	struct span elf_key; /* unless it is empty, the ELF file has the rest of the layout */
};

/* The counters of one kind in one function, as for_each_counter_run() finds them. */
struct counter_run {
	struct function_id id;
	bool present; /* if not, the linker kept another object's copy and the counts are 0 */
	uint32_t entry; /* the index of the function */
	uint32_t position; /* of @kind among the layout's */
	struct kind kind;
	uint32_t count;
	uint32_t first, end; /* its values in a COUNTS record; none if they are in VALUES */

	/* private: */
	struct cursor cursor;
	uint32_t steps;
	uint32_t counts[PROFBUF_MAX_KINDS];
};

bool layout_next_run(const struct layout *layout, struct counter_run *run);

#define for_each_counter_run(run, layout)                                            \
	for (struct counter_run(run) = { .cursor = cursor_of((layout)->functions) }; \
	     layout_next_run(layout, &(run));)

/* Whether profbuf's plugin placed the counters. They are then right whenever they are read. */
static inline bool layout_is_direct(const struct layout *layout)
{
	return layout->compiler == PROFBUF_COMPILER_PLUGIN;
}

/* Whether a LAYOUT record is of the compiler's own counters, which a busy task can tear. */
bool layout_can_tear(const struct record *layout);

/* Whether it has counters for conditions or paths. */
bool layout_has_bit_sets(const struct layout *layout);

/* Whether a COUNTS record carries the values of this kind. If not, a VALUES record does. */
static inline bool kind_in_counts(struct kind kind)
{
	return kind.rule == PROFBUF_RULE_SUM || kind.rule == PROFBUF_RULE_OR;
}

/* The top-N lists or single values that a VALUES record has for @run. */
uint32_t value_entries(const struct counter_run *run);

/* Checks the whole record. Even if that fails, @layout has the path if it was readable. */
bool layout_parse(const struct record *record, struct layout *layout);

/* Whether a COUNTS record holds exactly @count values. Allocates nothing. */
bool counts_fit(const struct record *counts, size_t count);

/* The values of a record that fits, which the caller frees. */
uint64_t *counts_read(const struct record *counts, size_t count);

/* Appends values as the tokens of a COUNTS record. */
void counts_write(struct buffer *payload, const uint64_t *values, size_t count);

/* Whether a counter of a record that fits has stopped at its greatest value. */
bool counts_saturated(const struct record *counts, const struct layout *layout);

/* Combines a record that fits into @values, each kind by its rule. */
void counts_combine(const struct record *counts, const struct layout *layout, uint64_t *values);

/* plugin_layout.c */

/* A range of an object's compiled counters that belongs to one function. */
struct counter_piece {
	uint32_t first, count;
};

/* The part of layout_parse() that follows the compiler. */
bool plugin_layout_parse(struct cursor *cursor, struct layout *layout);

/* Fills in a layout that has an @elf_key. Returns false if @elf has nothing that fits it. */
bool layout_complete(struct layout *layout, const struct elf_file *elf);

/* Appends the payload of a LAYOUT record for a layout that is complete. */
void plugin_layout_write(struct buffer *payload, const struct layout *layout);

/* Whether the linker has discarded some of the object's counters. */
static inline bool layout_has_gaps(const struct layout *layout)
{
	return layout->edge_counters < layout->compiled_counters;
}

/* The values of a COUNTS record, with zeros in those gaps. The caller frees the result. */
uint64_t *layout_spread(const struct layout *layout, const uint64_t *values);

/* Makes @layout describe such values. Returns whether each counter was linked, to be freed. */
bool *layout_fill_gaps(struct layout *layout);

/* frame.c */

enum frame_status {
	FRAME_GOOD,
	FRAME_DAMAGED,
	FRAME_LATER_VERSION,
};

/* @frame is without framing. The record's payload points into it. */
enum frame_status frame_parse(struct span frame, struct record *record);

/* Appends @record to a stream. Returns its hash, and does not use the one it has. */
uint32_t frame_write(struct buffer *stream, const struct record *record, enum profbuf_form form);

/* The core's encoder, with a buffer for its sink. profbuf_flush() brings that up to date. */
struct frame_writer {
	struct profbuf_encoder encoder;
	struct profbuf_sink sink;
	uint8_t pending[2 * PROFBUF_TEXT_LINE];
};

struct profbuf_encoder *frame_writer_init(struct frame_writer *writer, struct buffer *stream,
					  enum profbuf_form form);

/* pieces.c: in the text form, a frame is cut into pieces of one line each. */

struct piece {
	char kind; /* PROFBUF_TEXT_FIRST and so on */
	uint8_t data[PROFBUF_TEXT_LINE];
	size_t size;
	uint32_t check; /* as its line gives it */
};

/* Starts as all zeros. */
struct pieces {
	size_t held; /* bytes in all open frames */
	uint64_t taken; /* pieces so far */

	/* private: */
	ARRAY(struct open_frame) frames; /* the one that grew last is at the end */
};

/*
 * Gets a frame that may be whole, and the value of @taken at its first piece.
 * Returns whether it is intact.
 */
typedef bool frame_taker(void *context, struct span frame, uint64_t began);

/* Returns false if @piece neither starts nor continues a frame. */
bool pieces_add(struct pieces *pieces, const struct piece *piece, frame_taker *take, void *context);

/* Whether the last piece left its frame open. */
bool pieces_in_frame(const struct pieces *pieces);

void pieces_free(struct pieces *pieces);

/* decoder.c */

/* How far into a terminal's escape sequence the text is. */
enum escape_state {
	ESCAPE_NONE,
	ESCAPE_START,
	ESCAPE_CONTROL, /* ESC [ */
	ESCAPE_STRING, /* ESC ] */
};

/* Starts as all zeros but for @deliver and @context. */
struct decoder {
	/* The record and its payload last until this returns. */
	void (*deliver)(void *context, const struct record *record);
	void *context;

	uint64_t bytes; /* fed so far */
	uint64_t frames; /* delivered */
	uint64_t damaged; /* things that began as a frame, or a piece of one, and were not */
	uint64_t later; /* intact frames of a later format version */
	struct pieces pieces; /* of text frames */
	uint64_t began; /* during a delivery: the value of @pieces.taken when that frame began */

	/* private: */
	struct buffer line; /* from the line's last start byte on; empty if it has none */
	struct buffer unescaped;
	enum escape_state escape;
	unsigned int matched; /* characters of the marker */
	char kind; /* of the piece being read, or 0 */
	uint8_t digits[PROFBUF_TEXT_LINE];
	size_t digit_count;
	unsigned int wraps; /* line ends within that piece so far */
	size_t wrapped_digits; /* those before the last of them */
};

/* Takes bytes in blocks of any size. */
void decoder_feed(struct decoder *decoder, const void *data, size_t size);

/* Bytes of the frames that have begun and not ended. */
size_t decoder_held(const struct decoder *decoder);

/* Whether the bytes so far end outside any frame. */
bool decoder_between_frames(const struct decoder *decoder);

/* Ends a file whose last line may have no newline, or may go on in the next file. */
void decoder_pause(struct decoder *decoder);

/* Frees what finished frames needed, for a decoder that lives long. */
void decoder_shrink(struct decoder *decoder);

/* Ends the input, which can deliver one more record, and frees the decoder's memory. */
void decoder_finish(struct decoder *decoder);

#endif
