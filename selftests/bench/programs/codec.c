// SPDX-License-Identifier: GPL-2.0
/*
 * Compresses standard input and expands it again, a block at a time, with the
 * kernel's zlib if WITH_ZLIB is defined and with its LZ4 if not.
 */
#include <err.h>
#include <stdio.h>

#include "kernel.h"
#include "threads.h"

#include <linux/lz4.h>
#include <linux/zlib.h>

#define BLOCK (64 << 10)
#define SCRATCH (512 << 10)

static char text[4 << 20];
static size_t blocks;

struct room {
	char scratch[SCRATCH];
	char packed[2 * BLOCK];
	char copy[BLOCK];
};

#ifdef WITH_ZLIB
static int round_trip(struct room *room, const char *block)
{
	z_stream in = { .workspace = room->scratch }, out = in;

	in.next_in = (const Byte *)block;
	in.avail_in = BLOCK;
	in.next_out = (Byte *)room->packed;
	in.avail_out = sizeof(room->packed);
	if (zlib_deflate_workspacesize(MAX_WBITS, MAX_MEM_LEVEL) > SCRATCH ||
	    zlib_deflateInit(&in, Z_DEFAULT_COMPRESSION) ||
	    zlib_deflate(&in, Z_FINISH) != Z_STREAM_END)
		return -1;

	out.next_in = (const Byte *)room->packed;
	out.avail_in = in.total_out;
	out.next_out = (Byte *)room->copy;
	out.avail_out = BLOCK;
	if (zlib_inflateInit(&out) || zlib_inflate(&out, Z_FINISH) != Z_STREAM_END)
		return -1;
	return (int)out.total_out;
}
#else
static int round_trip(struct room *room, const char *block)
{
	int size = LZ4_compress_default(block, room->packed, BLOCK, sizeof(room->packed),
					room->scratch);

	return LZ4_decompress_safe(room->packed, room->copy, size, BLOCK);
}
#endif

void work(unsigned long times)
{
	struct room room;

	for (unsigned long i = 0; i < times; i++) {
		const char *block = text + i % blocks * BLOCK;

		if (round_trip(&room, block) != BLOCK || memcmp(room.copy, block, BLOCK) != 0)
			errx(EXIT_FAILURE, "a block came back changed");
	}
}

__attribute__((constructor)) static void prepare(void)
{
	blocks = fread(text, BLOCK, sizeof(text) / BLOCK, stdin);
	if (!blocks)
		errx(EXIT_FAILURE, "standard input has less than a block of text");
	/* zlib fills its tables at first use. Threads would race for that, and runs would differ. */
	work(1);
}
