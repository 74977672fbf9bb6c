/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a snapshot says of the drivers. A snapshot that is not whole ends the program.
 */
#ifndef SELFTESTS_COUNTS_H
#define SELFTESTS_COUNTS_H

#include <inttypes.h>

#include "../kernel/genl.h"
#include "drivers.h"
#include "lib/capture/record.h"

/* A driver has a second image if one of its loads found no memory for coverage. */
#define MAX_DRIVER_IMAGES (2 * DRIVERS)

#define LAST_LOSS PROFBUF_LOSS_TASK_NAMES

/* Where pbstress_counted() is in an image of a driver. */
struct counted {
	int driver;
	uint32_t image, part;
	bool has_part;
	uint64_t offset, size;
	struct buffer latency; /* the payloads of those records, which come before the symbols */
};

struct counts {
	uint64_t of[DRIVERS][MEASURES];
	uint64_t marked[DRIVERS]; /* the counter, summed over the closed intervals */
	uint64_t stacks[PROFBUF_MEASURES]; /* the samples and waits of all images */
	bool folded; /* some of those are gone */
	uint64_t lost[LAST_LOSS + 1];
	uint64_t timed, waited; /* the nanoseconds in timed functions, and of those, switched out */

	/* private: */
	struct decoder decoder;
	struct counted images[MAX_DRIVER_IMAGES];
	int nr_images;
	uint32_t records, digest;
	bool sealed;
};

static inline bool span_ends_with(struct span span, const char *text)
{
	size_t size = strlen(text);

	return span.size >= size && !memcmp(span.data + span.size - size, text, size);
}

static inline uint64_t first_counter(struct cursor *cursor)
{
	uint8_t token = *cursor->at;

	if (token & 0x80)
		return cursor_uint(cursor);
	return token > PROFBUF_TOKEN_SMALL_BIAS ? token - PROFBUF_TOKEN_SMALL_BIAS : 0;
}

static inline uint64_t sum_of(struct cursor *cursor, int numbers)
{
	uint64_t sum = 0;

	while (numbers--)
		sum += cursor_uint(cursor);
	return sum;
}

static inline void find_function(struct counted *counted, struct cursor *cursor)
{
	while (cursor->left) {
		uint64_t section = cursor_uint(cursor), offset = cursor_uint(cursor);
		uint64_t size = cursor_uint(cursor);

		if (span_ends_with(cursor_string(cursor), "pbstress_counted") && !section) {
			counted->offset = offset;
			counted->size = size;
		}
	}
}

static inline uint64_t calls_in_arcs(const struct counted *counted, bool timed,
				     struct cursor *cursor)
{
	int times = timed ? 2 : 0;
	uint64_t calls = 0;

	sum_of(cursor, times); /* rate and cost */
	while (cursor->left) {
		uint64_t section, offset, count;

		sum_of(cursor, 3); /* the caller */
		section = cursor_uint(cursor);
		offset = cursor_uint(cursor) - counted->offset;
		count = cursor_uint(cursor);
		sum_of(cursor, times);
		if (!section && offset < counted->size)
			calls += count;
	}
	return calls;
}

static inline void take_latency(struct counts *counts, const struct counted *counted,
				struct cursor *cursor)
{
	enum measure measure = cursor_uint(cursor) == PROFBUF_METHOD_PROBE ? PROBES : DURATIONS;

	sum_of(cursor, 2); /* flags and cost */
	while (cursor->left) {
		uint64_t section = cursor_uint(cursor), calls;
		uint64_t offset = cursor_uint(cursor) - counted->offset;

		cursor_uint(cursor); /* context */
		cursor_string(cursor); /* task */
		cursor_uint(cursor); /* total */
		counts->timed += cursor_uint(cursor);
		cursor_uint(cursor); /* total waiting */
		counts->waited += cursor_uint(cursor);
		while ((calls = cursor_uint(cursor))) {
			cursor_uint(cursor); /* bucket */
			if (!section && offset < counted->size)
				counts->of[counted->driver][measure] += calls;
		}
	}
}

static inline void finish_latency(struct counts *counts, struct counted *counted)
{
	struct cursor payloads = cursor_of(buffer_span(&counted->latency));

	while (payloads.left) {
		struct cursor cursor = cursor_of(cursor_bytes(&payloads));

		take_latency(counts, counted, &cursor);
		if (cursor.bad)
			errx(1, "a record of latency is malformed");
	}
	buffer_free(&counted->latency);
}

static inline uint64_t scope_calls(struct cursor *cursor)
{
	sum_of(cursor, 2);
	cursor_string(cursor);
	cursor_string(cursor);
	sum_of(cursor, 4);
	return sum_of(cursor, 16);
}

static inline uint64_t site_total(struct cursor *cursor)
{
	uint64_t total = cursor_uint(cursor), count;

	while ((count = cursor_uint(cursor))) {
		total += count;
		cursor_uint(cursor);
	}
	return total;
}

static inline void take_of_driver(struct counts *counts, struct counted *counted,
				  const struct record *record)
{
	bool in_object = counted->has_part && counted->part == record->key.part;
	uint64_t *of = counts->of[counted->driver];
	struct cursor cursor = cursor_of(record->payload);

	if (record->key.interval) {
		if (in_object && record->key.type == PROFBUF_RECORD_COUNTS) {
			cursor_string(&cursor);
			counts->marked[counted->driver] += first_counter(&cursor);
		}
		return;
	}
	switch (record->key.type) {
	case PROFBUF_RECORD_COUNTS:
		if (!span_ends_with(cursor_string(&cursor), "counted.gcda"))
			break;
		counted->part = record->key.part;
		counted->has_part = true;
		of[COUNTER] += first_counter(&cursor);
		break;
	case PROFBUF_RECORD_SYMBOLS:
		find_function(counted, &cursor);
		break;
	case PROFBUF_RECORD_ARCS:
		of[ARCS] += calls_in_arcs(counted, false, &cursor);
		break;
	case PROFBUF_RECORD_TIMES:
		of[TIMES] += calls_in_arcs(counted, true, &cursor);
		break;
	case PROFBUF_RECORD_LATENCY:
		buffer_bytes(&counted->latency, record->payload);
		break;
	case PROFBUF_RECORD_SCOPE:
		of[SCOPE] += scope_calls(&cursor);
		break;
	case PROFBUF_RECORD_VALUES:
		of[VALUES] += in_object ? site_total(&cursor) : 0;
		break;
	default:
		break;
	}
	if (cursor.bad)
		errx(1, "a record of type %u is malformed", record->key.type);
}

static inline void take_stacks(struct counts *counts, struct cursor *cursor)
{
	uint64_t measure = cursor_uint(cursor);

	cursor_require(cursor, measure < PROFBUF_MEASURES && cursor_uint(cursor));
	for (uint64_t entries = 0; cursor->left && !cursor->bad; entries++) {
		uint64_t up = cursor_uint(cursor);

		cursor_require(cursor, up <= entries);
		if (!up) {
			cursor_require(cursor, cursor_uint(cursor) < PROFBUF_CONTEXTS);
			cursor_string(cursor);
			continue;
		}
		sum_of(cursor, 3); /* the frame */
		counts->stacks[measure] += cursor_uint(cursor);
		cursor_uint(cursor);
	}
	if (cursor->bad)
		errx(1, "a record of stacks is malformed");
}

static inline void take_image(struct counts *counts, const struct record *record)
{
	struct image image;

	if (!image_parse(record, &image))
		errx(1, "an image's record is malformed");
	for (int driver = 0; driver < DRIVERS; driver++) {
		if (!span_ends_with(image.name, drivers[driver].name))
			continue;
		if (counts->nr_images == MAX_DRIVER_IMAGES)
			errx(1, "reloads of %s were taken for new builds", drivers[driver].name);
		counts->images[counts->nr_images++] =
			(struct counted){ .driver = driver, .image = record->key.image };
	}
}

/* This counts on the kernel's order: images, then symbols and counts, then what refers to them. */
static inline void take_record(void *context, const struct record *record)
{
	struct cursor cursor = cursor_of(record->payload);
	uint32_t type = record->key.type;
	struct counts *counts = context;
	struct seal seal;

	if (!record->key.interval && type == PROFBUF_RECORD_SEAL) {
		counts->sealed = seal_parse(record, &seal) && seal.records == counts->records &&
				 seal.digest == counts->digest;
		counts->folded = seal.first > 1;
	} else if (!record->key.interval) {
		counts->records++;
		counts->digest += record->hash;
	}
	while (type == PROFBUF_RECORD_LOSSES && !record->key.interval && cursor.left) {
		uint64_t cause = cursor_uint(&cursor);

		if (cause > LAST_LOSS)
			errx(1, "a loss has the unknown cause %" PRIu64, cause);
		counts->lost[cause] += cursor_uint(&cursor);
		cursor_uint(&cursor); /* the detail */
	}
	if (type == PROFBUF_RECORD_STACKS && !record->key.interval)
		take_stacks(counts, &cursor);
	if (type == PROFBUF_RECORD_IMAGE)
		take_image(counts, record);
	for (int i = 0; i < counts->nr_images; i++) {
		if (counts->images[i].image == record->key.image)
			take_of_driver(counts, &counts->images[i], record);
	}
}

static inline void begin_counts(struct counts *counts)
{
	*counts = (struct counts){ .decoder = { .deliver = take_record, .context = counts } };
}

/* @result is 0 at the snapshot's end, or a negative errno. */
static inline int end_counts(struct counts *counts, int result)
{
	uint64_t damaged = counts->decoder.damaged;

	decoder_finish(&counts->decoder);
	for (int i = 0; i < counts->nr_images; i++)
		finish_latency(counts, &counts->images[i]);
	if (!result && (damaged || !counts->sealed))
		errx(1, "a snapshot is damaged, or does not match its seal");
	errno = -result;
	return result ? -1 : 0;
}

/* From the device, which sleeps @stall microseconds after the first byte. */
static inline int read_counts(struct counts *counts, unsigned int stall)
{
	int fd = open(PROFBUF_DEVICE, O_RDONLY), result;
	char data[4096];
	ssize_t size;

	if (fd < 0)
		return -1;
	begin_counts(counts);
	size = read(fd, data, 1);
	if (stall)
		usleep(stall);
	for (; size > 0; size = read(fd, data, sizeof(data)))
		decoder_feed(&counts->decoder, data, size);
	result = size ? -errno : 0;
	close(fd);
	return end_counts(counts, result);
}

/* Runs @action, which returns a negative errno, on a socket of its own. */
static inline int on_link(int (*action)(struct link *link))
{
	static struct link link;
	int result = link_open(&link) ?: action(&link);

	close(link.fd);
	errno = -result;
	return result < 0 ? -1 : 0;
}

/* As read_counts(), in answer to a PROFBUF_CMD_SNAPSHOT. */
static inline int dump_counts(struct counts *counts, struct link *link,
			      const struct message *message, unsigned int stall)
{
	int result = ask(link, message);

	begin_counts(counts);
	if (stall)
		usleep(stall);
	for (; result > 0; result = receive(link)) {
		const struct nlattr *data = find(link, PROFBUF_A_DATA);

		decoder_feed(&counts->decoder, data + 1, data->nla_len - NLA_HDRLEN);
	}
	return end_counts(counts, result);
}

#endif
