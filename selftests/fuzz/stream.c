// SPDX-License-Identifier: GPL-2.0
/*
 * A capture, through all that the host does with one. No changed frame would pass its
 * checksum, so each line that is a binary frame gets the right one. Other lines stay raw.
 */
#include <string.h>
#include <zlib.h>

#include "host.h"

#define CHECK_SIZE 4

/* @line is without its start byte and its newline. */
static bool repair(struct buffer *stream, const uint8_t *line, size_t size)
{
	struct buffer frame = {};
	struct record record;
	bool good = false;

	for (size_t i = 0; i < size; i++) {
		bool escaped = line[i] == PROFBUF_BINARY_ESCAPE && i + 1 < size;

		*buffer_extend(&frame, 1) = escaped ? line[++i] ^ PROFBUF_BINARY_FLIP : line[i];
	}
	if (frame.size > CHECK_SIZE) {
		frame.size -= CHECK_SIZE;
		buffer_number(&frame, crc32(0, frame.data, frame.size), CHECK_SIZE);
		good = frame_parse((struct span){ frame.data, frame.size }, &record) == FRAME_GOOD;
	}
	if (good)
		frame_write(stream, &record, PROFBUF_BINARY);
	buffer_free(&frame);
	return good;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct buffer stream = {};

	for (const uint8_t *line = data, *end = data + size, *next; line < end; line = next) {
		const uint8_t *newline = memchr(line, '\n', end - line);

		next = newline ? newline + 1 : end;
		if (!newline || *line != PROFBUF_BINARY_START ||
		    !repair(&stream, line + 1, newline - line - 1))
			buffer_add(&stream, line, next - line);
	}
	run_commands(&stream, NULL);
	buffer_free(&stream);
	return 0;
}
