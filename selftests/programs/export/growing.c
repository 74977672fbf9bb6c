// SPDX-License-Identifier: GPL-2.0
/*
 * growing RECORDING SNAPSHOT SECONDS BUILD=N...: prints a snapshot like those of Linux, taken so
 * many seconds after START. In each build of the module "drv", the task "dd" has so far had
 *
 *   3 N samples in drv_write, of which N found no room for their stack and are counted as lost,
 *   4 N samples in memcpy, which drv_write calls,
 *   5 N ms blocked in drv_write, and
 *   6 N calls of drv_write from vfs_write.
 *
 * With $MARK, an interval with that label holds the first N of 1. With $FOLDED, it has been folded.
 */
#include "../../unit/streams.h"

#define START 1800000000ULL
#define NANOSECONDS 1000000000ULL
#define RATE 1000
#define KERNEL 1
#define VFS_WRITE 0
#define MEMCPY 64

static struct sender state, *const sender = &state;

static void put_frame(uint64_t up, uint64_t image, uint64_t offset, uint64_t value)
{
	put_uints(sender, up, image, 0, offset, value, value);
}

/* Down to a call of drv_write. */
static void put_callers(void)
{
	put_uints(sender, 0, PROFBUF_CONTEXT_TASK);
	put_string(sender, "dd");
	put_frame(1, KERNEL, VFS_WRITE + 4, 0);
}

static void send_figures(uint32_t image, uint64_t amount)
{
	put_uints(sender, RATE, 0, 2, amount, 0, 4, 2 * amount);
	send_record(sender, PROFBUF_RECORD_SAMPLES, image, 0);
	put_uints(sender, KERNEL, 0, VFS_WRITE + 5, 0, 0, 6 * amount);
	send_record(sender, PROFBUF_RECORD_ARCS, image, 0);
	put_uints(sender, PROFBUF_LOSS_SAMPLES, amount, 0);
	send_record(sender, PROFBUF_RECORD_LOSSES, image, 0);

	/* The order of the stacks differs from one snapshot to the next. */
	put_uints(sender, PROFBUF_MEASURE_SAMPLED, RATE);
	for (uint32_t turn = sender->snapshot; turn < sender->snapshot + 3; turn++) {
		put_callers();
		put_frame(1, image, turn % 3 ? 8 : 4, turn % 3 ? 0 : 2 * amount);
		if (turn % 3)
			put_frame(1, KERNEL, MEMCPY + turn % 3, 2 * amount);
	}
	send_record(sender, PROFBUF_RECORD_STACKS, image, 0);
	put_uints(sender, PROFBUF_MEASURE_BLOCKED, RATE);
	put_callers();
	put_frame(1, image, 12, 5 * amount);
	send_record(sender, PROFBUF_RECORD_STACKS, image, 1);
}

static void put_symbol(uint64_t offset, const char *name)
{
	put_uints(sender, 0, offset, 16);
	put_string(sender, name);
}

static void seal(uint64_t time, uint32_t first, uint32_t last, const char *label)
{
	put_uints(sender, *label ? PROFBUF_SEAL_CLOSED : 0, sender->records);
	buffer_number(&sender->payload, sender->digest, 4);
	put_uints(sender, time, first, last);
	put_string(sender, label);
	send_record(sender, PROFBUF_RECORD_SEAL, 0, 0);
	sender->records = sender->digest = 0;
}

int main(int argc, char **argv)
{
	const char *mark = getenv("MARK");
	bool folded = getenv("FOLDED");
	uint64_t time;

	if (argc < 5)
		die("usage: growing RECORDING SNAPSHOT SECONDS BUILD=N...");
	sender->recording = strtoull(argv[1], NULL, 0);
	sender->snapshot = strtoul(argv[2], NULL, 0);
	time = (START + strtoull(argv[3], NULL, 0)) * NANOSECONDS;
	if (mark) {
		sender->interval = 1;
		sender->flags = PROFBUF_HEAD_DETAIL;
		send_figures(KERNEL + 1, 1);
		seal((START + 1) * NANOSECONDS, 0, 0, mark);
		sender->interval = sender->flags = 0;
	}
	send_target(sender, 0);
	send_image(sender, KERNEL, "vmlinux", "k", START * NANOSECONDS);
	put_symbol(VFS_WRITE, "vfs_write");
	put_symbol(MEMCPY, "memcpy");
	send_record(sender, PROFBUF_RECORD_SYMBOLS, KERNEL, 0);
	for (uint32_t image = KERNEL + 1; argv[image + 2]; image++) {
		char *amount = argv[image + 2];

		send_image(sender, image, "drv", strsep(&amount, "="),
			   (START + image) * NANOSECONDS);
		put_symbol(0, "drv_write");
		send_record(sender, PROFBUF_RECORD_SYMBOLS, image, 0);
		send_figures(image, strtoull(amount ?: "", NULL, 0));
	}
	seal(time, 1 + folded, mark || folded, "");
	return fwrite(sender->stream.data, sender->stream.size, 1, stdout) != 1;
}
