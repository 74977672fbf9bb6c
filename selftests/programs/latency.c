// SPDX-License-Identifier: GPL-2.0
/*
 * latency N [FLAW]: prints snapshot N of a recording in which drv_read() is timed and probed. Each
 * snapshot adds these calls to it, by both methods:
 *
 *   "dd"       49 of 1,000 ns
 *   a softirq  49 of 10,000 ns
 *   MARKUP      2 of 1,000,000 ns, of which the timing hooks saw 600,000 each as waiting
 *
 * FLAW is "bucket" for a time past the last bucket, "cut" for an entry that ends early, or "method"
 * for a method of a later release in place of the probe.
 */
#include "../unit/streams.h"

#define DRIVER 1
#define MARKUP "<b>\033[2J"

static const struct row {
	const char *task;
	uint64_t calls, time, waiting, bucket;
} rows[] = {
	{ "dd", 49, 1000, 0, 111 }, /* 992 to 1,023 ns */
	{ "", 49, 10000, 0, 163 }, /* 9,728 to 10,239 */
	{ MARKUP, 2, 1000000, 600000, 270 }, /* 983,040 to 1,015,807 */
};

static struct sender state = { .recording = 1 }, *const sender = &state;
static const char *flaw;

static void put_row(const struct row *row, bool timed)
{
	uint64_t calls = row->calls * sender->snapshot;
	uint64_t total = calls * row->time, waiting = timed ? calls * row->waiting : 0;

	put_uints(sender, 0, 0, *row->task ? PROFBUF_CONTEXT_TASK : PROFBUF_CONTEXT_SOFTIRQ);
	put_string(sender, row->task);
	put_uints(sender, total, timed ? total / 2 : 0, waiting, waiting / 4);
	put_uints(sender, calls, !timed && streq(flaw, "bucket") ? 960 : row->bucket, 0);
}

static void send_latency(enum profbuf_method method)
{
	bool timed = method == PROFBUF_METHOD_TIMING;

	put_uints(sender, method, timed ? PROFBUF_LATENCY_SUBTRACTED | PROFBUF_LATENCY_WAITING : 0,
		  0);
	/* The order of the entries differs from one snapshot to the next. */
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		put_row(&rows[(i + sender->snapshot) % ARRAY_SIZE(rows)], timed);
	sender->payload.size -= !timed && streq(flaw, "cut");
	send_record(sender, PROFBUF_RECORD_LATENCY, DRIVER, method);
}

int main(int argc, char **argv)
{
	if (argc < 2)
		die("usage: latency N [FLAW]");
	sender->snapshot = strtoul(argv[1], NULL, 0);
	flaw = argv[2] ?: "";

	send_target(sender, 0);
	send_image(sender, DRIVER, "driver", "1", 1);
	put_uints(sender, 0, 0, 16);
	put_string(sender, "drv_read");
	send_record(sender, PROFBUF_RECORD_SYMBOLS, DRIVER, 0);
	send_latency(streq(flaw, "method") ? PROFBUF_METHODS : PROFBUF_METHOD_PROBE);
	send_latency(PROFBUF_METHOD_TIMING);
	send_seal(sender, 0, "");
	return fwrite(sender->stream.data, sender->stream.size, 1, stdout) != 1;
}
