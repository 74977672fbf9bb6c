// SPDX-License-Identifier: GPL-2.0
/*
 * Seeded properties of framing and of merging.
 */
#include <kselftest_harness.h>

#include "encoder.h"
#include "lib/base/limits.h"
#include "streams.h"

#define ROUNDS 60
#define FRAMES 40

static uint64_t pick(unsigned int *seed, uint64_t below)
{
	return ((uint64_t)rand_r(seed) << 31 | rand_r(seed)) % below;
}

/* With @keys small, records collide. Payloads are rich in the bytes that framing uses. */
static void write_random(struct buffer *stream, unsigned int seed, uint64_t keys,
			 enum profbuf_form form)
{
	static const uint8_t awkward[] = "\n\r\xfb\xfc\x1b@pb=";
	uint8_t payload[200];
	struct record record = { .payload = { payload, pick(&seed, sizeof(payload)) } };

	record.key.recording = 1 + pick(&seed, keys);
	record.key.interval = pick(&seed, keys);
	record.key.type = (uint8_t)pick(&seed, keys);
	record.key.part = pick(&seed, keys);
	record.snapshot = pick(&seed, keys);
	for (size_t i = 0; i < record.payload.size; i++)
		payload[i] =
			pick(&seed, 2) ? awkward[pick(&seed, sizeof(awkward))] : pick(&seed, 256);
	frame_write(stream, &record, form);
}

static void rewrite(void *stream, const struct record *record)
{
	frame_write(stream, record, PROFBUF_BINARY);
}

TEST(decoding_undoes_encoding_in_pieces_of_any_size)
{
	for (unsigned int round = 0; round < ROUNDS; round++) {
		struct buffer expected = {}, stream = {}, actual = {};
		struct decoder decoder = { .deliver = rewrite, .context = &actual };
		unsigned int seed = round;

		for (unsigned int i = 0; i < FRAMES; i++) {
			static const char noise[] =
				"log \xfb @pb @p\n[ 1.0] \x1b[1;32m\x1b]0;title\a";

			write_random(&expected, round * FRAMES + i, 1ULL << 60, PROFBUF_BINARY);
			if (pick(&seed, 2))
				buffer_add(&stream, noise, sizeof(noise));
			write_random(&stream, round * FRAMES + i, 1ULL << 60, pick(&seed, 2));
			stream.size--;
			buffer_add(&stream, &"\r\r\n"[round % 3], 3 - round % 3);
		}
		for (size_t at = 0, size; at < stream.size; at += size) {
			size = 1 + pick(&seed, stream.size - at) % (1 + round * round);
			decoder_feed(&decoder, stream.data + at, size);
		}
		decoder_finish(&decoder);
		ASSERT_EQ(FRAMES, decoder.frames);
		ASSERT_TRUE(same_bytes(&expected, &actual));
		buffer_free(&expected);
		buffer_free(&stream);
		buffer_free(&actual);
	}
}

/* Takes a random part of what it is offered, which may be nothing. */
struct fickle_sink {
	struct buffer stream;
	unsigned int seed;
};

static long take_some(void *context, const void *data, size_t size)
{
	struct fickle_sink *sink = context;
	size_t taken = pick(&sink->seed, size + 1);

	buffer_add(&sink->stream, data, taken);
	return taken;
}

/* Runs of zeros, and numbers at and around each width of token. */
static void pick_counters(unsigned int *seed, uint64_t *values, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (!pick(seed, 8))
			i += pick(seed, 100);
		else if (pick(seed, 2))
			values[i] = pick(seed, 260);
		else
			values[i] = (1ULL << pick(seed, 64)) - pick(seed, 3);
	}
}

static void encode_counters(struct profbuf_encoder *enc, const uint64_t *values, size_t count)
{
	profbuf_record_begin(enc, PROFBUF_RECORD_COUNTS, 1, 0, 0);
	profbuf_put_string(enc, "/a.gcda");
	for (size_t i = 0; i < count; i++)
		profbuf_put_counter(enc, values[i]);
	profbuf_record_end(enc);
	profbuf_flush(enc);
}

/* The totals of @count counters in a stream, or NULL. */
static uint64_t *decode_counters(const struct buffer *stream, size_t count)
{
	struct result result = {};
	uint64_t *values = NULL;

	result_read(&result, stream, NULL);
	if (result.objects.count == 1 && result.objects.items->layout.value_count == count)
		values = object_values(result.objects.items, result.objects.items->proven);
	result_free(&result);
	return values;
}

TEST(the_host_undoes_the_cores_encoder_however_often_a_stream_repeats)
{
	for (unsigned int round = 0; round < 4 * ROUNDS; round++) {
		unsigned int seed = round;
		struct sender sender = { .recording = 1 + pick(&seed, 1ULL << 60), .snapshot = 1 };
		struct fickle_sink fickle = { .seed = round };
		uint8_t buffer[PROFBUF_TEXT_LINE + 100];
		struct profbuf_encoder enc = {
			.recording = sender.recording,
			.sink = &(struct profbuf_sink){ take_some, &fickle, round % 2 },
			.buffer = buffer,
			.size = PROFBUF_TEXT_LINE + pick(&seed, 100),
			.snapshot = 1,
		};
		uint64_t values[500] = {};
		size_t count = 1 + pick(&seed, ARRAY_SIZE(values));

		pick_counters(&seed, values, count);
		encode_counters(&enc, values, count);
		for (int copy = 0; copy < 3; copy++) {
			uint64_t *decoded;

			send_image(&sender, 1, "one", "id", 1);
			send_layout(&sender, 1, 0, "/a.gcda", 7, count - 1);
			send_none_held(&sender, 1, 0);
			buffer_add(&sender.stream, fickle.stream.data, fickle.stream.size);
			decoded = decode_counters(&sender.stream, count);
			ASSERT_NE(NULL, decoded);
			ASSERT_EQ(0, memcmp(decoded, values, count * sizeof(*values)));
			free(decoded);
		}
		buffer_free(&fickle.stream);
		buffer_free(&sender.stream);
	}
}

TEST(too_many_records_or_bytes_are_refused)
{
	struct capture capture = { .records.count = MAX_RECORDS, .bytes = MAX_RECORD_BYTES };
	struct reader reader;

	reader_init(&reader, &capture);
	EXPECT_EQ(NULL, reader_refusal(&reader));
	capture.records.count++;
	EXPECT_NE(NULL, reader_refusal(&reader));
	capture.records.count--;
	capture.bytes++;
	EXPECT_NE(NULL, reader_refusal(&reader));
}

TEST(an_endless_line_takes_bounded_memory)
{
	struct buffer stream = {}, actual = {};
	struct decoder decoder = { .deliver = rewrite, .context = &actual };
	static uint8_t block[1 << 20];

	decoder_feed(&decoder, "\xfb", 1);
	for (size_t fed = 0; fed <= 2 * PROFBUF_MAX_FRAME; fed += sizeof(block))
		decoder_feed(&decoder, block, sizeof(block));
	EXPECT_EQ(0, decoder.line.size);
	write_random(&stream, 1, 100, PROFBUF_BINARY);
	decoder_feed(&decoder, stream.data, stream.size);
	decoder_finish(&decoder);
	EXPECT_TRUE(same_bytes(&stream, &actual));
	buffer_free(&stream);
	buffer_free(&actual);
}

/* Replaces @stream with its merge, in key order. */
static void merge(struct buffer *stream)
{
	struct capture capture = {};

	capture_read_bytes(&capture, buffer_span(stream), "stream");
	capture_sort(&capture);
	for (size_t i = 0; i < capture.records.count; i++)
		((struct record *)capture.records.items[i])->arrival = i;
	stream->size = 0;
	capture_write(&capture, stream, PROFBUF_BINARY);
	capture_free(&capture);
	diagnostics_clear();
}

TEST(merging_ignores_order_grouping_and_repeats)
{
	for (unsigned int round = 0; round < ROUNDS; round++) {
		struct buffer plain = {}, mixed = {}, group = {};
		unsigned int seed = round, order[2 * FRAMES] = {};

		for (unsigned int i = 0; i < FRAMES; i++)
			write_random(&plain, round * FRAMES + i, 2, PROFBUF_BINARY);
		for (unsigned int i = 0; i < ARRAY_SIZE(order); i++) {
			unsigned int other = pick(&seed, i + 1);

			order[i] = order[other];
			order[other] = i % FRAMES;
		}
		for (unsigned int i = 0; i < ARRAY_SIZE(order); i++) {
			write_random(&group, round * FRAMES + order[i], 2, pick(&seed, 2));
			if (pick(&seed, 8) && i + 1 < ARRAY_SIZE(order))
				continue;
			merge(&group);
			buffer_add(&mixed, group.data, group.size);
			group.size = 0;
		}
		merge(&plain);
		merge(&mixed);
		ASSERT_GT(plain.size, 0);
		ASSERT_TRUE(same_bytes(&plain, &mixed));
		buffer_free(&plain);
		buffer_free(&mixed);
		buffer_free(&group);
	}
}

TEST_HARNESS_MAIN
