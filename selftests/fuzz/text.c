// SPDX-License-Identifier: GPL-2.0
/*
 * What a console or a connection delivers: the handshake line, then frames of either
 * form among other text.
 */
#include <assert.h>

#include "host.h"
#include "lib/net/collector.h"

static void check_hello(const uint8_t *data, size_t size)
{
	const struct address peer = {
		.v6 = { .sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT },
		.size = sizeof(peer.v6),
	};
	struct span start = { data,
			      size < PROFBUF_MAX_PROTOCOL_LINE ? size : PROFBUF_MAX_PROTOCOL_LINE };
	struct hello hello;

	if (!hello_parse(&hello, start, &peer)) {
		assert(start.size < PROFBUF_MAX_PROTOCOL_LINE);
		return;
	}
	assert(hello.size <= start.size);
	assert(hello.problem || (*hello.name && *hello.name != '.' && !strchr(hello.name, '/')));
}

static void rewrite(void *stream, const struct record *record)
{
	frame_write(stream, record, PROFBUF_BINARY);
}

/* Returns the frames that were found, in the binary form. */
static struct buffer decode(const struct buffer *stream, size_t step)
{
	struct buffer frames = {};
	struct decoder decoder = { .deliver = rewrite, .context = &frames };

	for (size_t at = 0; at < stream->size; at += step) {
		decoder_feed(&decoder, stream->data + at,
			     step < stream->size - at ? step : stream->size - at);
		decoder_shrink(&decoder);
	}
	decoder_finish(&decoder);
	return frames;
}

static void gather(void *text, const void *data, size_t size)
{
	buffer_add(text, data, size);
}

static struct buffer unwrap(const struct buffer *stream, size_t step)
{
	struct buffer text = {};
	struct log_lines lines = { .pass = gather, .context = &text };

	for (size_t at = 0; at < stream->size; at += step)
		log_lines_feed(&lines, stream->data + at,
			       step < stream->size - at ? step : stream->size - at);
	log_lines_flush(&lines);
	return text;
}

static struct buffer unpack_swo(const struct buffer *stream, size_t step)
{
	struct buffer text = {};
	struct swo swo = { .pass = gather, .context = &text };

	buffer_add(&text, "\n", 1); /* so that it is never empty */
	for (size_t at = 0; at < stream->size; at += step)
		swo_feed(&swo, stream->data + at,
			 step < stream->size - at ? step : stream->size - at);
	return text;
}

static void expect_same(struct buffer whole, struct buffer pieces)
{
	assert(whole.size == pieces.size && !memcmp(whole.data, pieces.data, whole.size));
	buffer_free(&whole);
	buffer_free(&pieces);
}

/* Whatever came before, and however the bytes arrive, a frame on a new line is found. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct record record = { .payload = { data, size % 200 } };
	struct buffer stream = {}, last = {}, whole, pieces;

	check_hello(data, size);
	buffer_add(&stream, data, size);
	buffer_add(&stream, "\n", 1);
	frame_write(&stream, &record, PROFBUF_TEXT);
	frame_write(&last, &record, PROFBUF_BINARY);
	whole = decode(&stream, stream.size);
	pieces = decode(&stream, 1 + size % 61);

	assert(whole.size >= last.size);
	assert(!memcmp(whole.data + whole.size - last.size, last.data, last.size));
	expect_same(whole, pieces);
	expect_same(unwrap(&stream, stream.size), unwrap(&stream, 1 + size % 61));
	expect_same(unpack_swo(&stream, stream.size), unpack_swo(&stream, 1 + size % 61));
	buffer_free(&stream);
	buffer_free(&last);
	return 0;
}
