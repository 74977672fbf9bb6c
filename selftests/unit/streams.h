/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Streams made up for the tests of the host's reader, and what comes of reading them.
 */
#ifndef SELFTESTS_STREAMS_H
#define SELFTESTS_STREAMS_H

#include <stdlib.h>
#include <string.h>

#include "lib/profile/coverage.h"

#define GCC_12 0x4232322a

struct sender {
	struct buffer stream;
	enum profbuf_form form;
	uint64_t recording;
	uint32_t snapshot;
	uint32_t interval;
	uint8_t flags;
	bool mute; /* records count towards the seal and are not sent */

	struct buffer payload;
	uint32_t records, digest;
};

struct result {
	struct capture capture;
	struct diagnostics diagnostics;
	struct selection selection;
	struct objects objects;
};

static inline void send_record(struct sender *sender, uint32_t type, uint32_t image, uint32_t part)
{
	size_t start = sender->stream.size;
	struct record record = {
		.key = { sender->recording, sender->interval, type, image, part },
		.snapshot = sender->snapshot,
		.flags = sender->flags,
		.payload = { sender->payload.data, sender->payload.size },
	};

	sender->digest += frame_write(&sender->stream, &record, sender->form);
	if (sender->mute)
		sender->stream.size = start;
	sender->records++;
	buffer_free(&sender->payload);
}

static inline void put_string(struct sender *sender, const char *text)
{
	buffer_bytes(&sender->payload, span_of(text));
}

#define put_uints(sender, ...)                                     \
	do {                                                       \
		const uint64_t list[] = { __VA_ARGS__ };           \
		for (size_t at = 0; at < ARRAY_SIZE(list); at++)   \
			buffer_uint(&(sender)->payload, list[at]); \
	} while (0)

static inline void send_target(struct sender *sender, uint64_t flags)
{
	put_uints(sender, 62, 8, flags, 0);
	send_record(sender, PROFBUF_RECORD_TARGET, 0, 0);
}

static inline void send_image(struct sender *sender, uint32_t image, const char *name,
			      const char *build_id, uint64_t time)
{
	put_string(sender, name);
	put_string(sender, build_id);
	put_uints(sender, 0, time, 1);
	send_record(sender, PROFBUF_RECORD_IMAGE, image, 0);
}

/* A function that the linker dropped, then one with @arcs counters and one bit set. */
static inline void send_layout(struct sender *sender, uint32_t image, uint32_t part,
			       const char *path, uint32_t stamp, uint32_t arcs)
{
	put_string(sender, path);
	put_uints(sender, PROFBUF_COMPILER_GCC);
	buffer_number(&sender->payload, GCC_12, 4);
	buffer_number(&sender->payload, stamp, 8);
	put_uints(sender, 8, 2, PROFBUF_GCC_ARCS, PROFBUF_RULE_SUM, 8, PROFBUF_RULE_OR, 0,
		  1 + arcs);
	buffer_add(&sender->payload, "idenlinegrph", 12);
	put_uints(sender, 1);
	send_record(sender, PROFBUF_RECORD_LAYOUT, image, part);
}

/* As Linux says that the counts to come are proven, and lack nothing. */
static inline void send_none_held(struct sender *sender, uint32_t image, uint32_t part)
{
	put_uints(sender, 0);
	send_record(sender, PROFBUF_RECORD_HELD, image, part);
}

/* For a layout with three arcs: zero, zero and @count, which is at least 128. */
static inline void send_counts(struct sender *sender, uint32_t image, uint32_t part,
			       const char *path, uint64_t count, uint8_t bits)
{
	put_string(sender, path);
	put_uints(sender, 1, count, bits + PROFBUF_TOKEN_SMALL_BIAS);
	send_record(sender, PROFBUF_RECORD_COUNTS, image, part);
}

static inline void send_seal(struct sender *sender, uint32_t last, const char *label)
{
	put_uints(sender, PROFBUF_SEAL_CONSISTENT | (*label ? PROFBUF_SEAL_CLOSED : 0),
		  sender->records);
	buffer_number(&sender->payload, sender->digest, 4);
	put_uints(sender, 0, 1, last);
	put_string(sender, label);
	send_record(sender, PROFBUF_RECORD_SEAL, 0, 0);
	sender->records = 0;
	sender->digest = 0;
}

static inline void result_free(struct result *result)
{
	objects_free(&result->objects);
	selection_free(&result->selection);
	capture_free(&result->capture);
	diagnostics = result->diagnostics;
	diagnostics_clear();
	*result = (struct result){};
}

/* Replaces @result with what extract would work from. @label may be NULL. */
static inline void result_read(struct result *result, const struct buffer *stream,
			       const char *label)
{
	struct filter filter = { .labels = { &label, label != NULL } };

	result_free(result);
	capture_read_bytes(&result->capture, buffer_span(stream), "stream");
	selection_init(&result->selection, &result->capture, &filter);
	objects_init(&result->objects, &result->selection, &(struct remaps){});
	result->diagnostics = diagnostics_begin();
}

static inline bool result_says(const struct result *result, const char *text)
{
	for_each(diagnostic, result->diagnostics.list)
		if (strstr(diagnostic->text, text))
			return true;
	return false;
}

/* A value of the object called @name, or UINT64_MAX if there is no such object. */
static inline uint64_t result_value(const struct result *result, const char *name, size_t index)
{
	for_each(object, result->objects) {
		if (streq(object->name, name)) {
			AUTO_FREE uint64_t *values = object_values(object, object->proven);

			return values ? values[index] : 0;
		}
	}
	return UINT64_MAX;
}

static inline bool same_bytes(const struct buffer *a, const struct buffer *b)
{
	return !span_compare(buffer_span(a), buffer_span(b));
}

#endif
