// SPDX-License-Identifier: GPL-2.0
/*
 * Closed intervals, kept encoded within a budget. They are only detail: the images
 * hold the totals, so dropping the oldest loses labels and no counts.
 */
#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/rculist.h>
#include <linux/slab.h>

#include "image.h"
#include "interval.h"
#include "netlink.h"
#include "snapshot.h"

static unsigned int interval_bytes = SZ_16M;
module_param(interval_bytes, uint, 0644);
MODULE_PARM_DESC(interval_bytes, "Memory for closed intervals; past it, the oldest are folded");

struct interval {
	struct list_head node;
	size_t size;
	u32 number;
	u8 frames[];
};

/*
 * The newest intervals, up to number @last, and the memory they take. The list's RCU
 * operations keep it whole for a panic, wherever that stops this CPU.
 */
static LIST_HEAD(intervals);
static u32 last;
static size_t held;

/* The interval whose end the images have noted. It lags @last only during a mark. */
static u32 marked;

u32 profbuf_intervals_first(void)
{
	if (list_empty(&intervals))
		return last + 1;
	return list_first_entry(&intervals, struct interval, node)->number;
}

/* The oldest of the newest intervals that fit in @bytes together. */
u32 profbuf_intervals_first_within(size_t bytes)
{
	const struct interval *interval;
	size_t size = 0;

	list_for_each_entry(interval, &intervals, node)
		size += interval->size;
	list_for_each_entry(interval, &intervals, node) {
		if (size <= bytes)
			return interval->number;
		size -= interval->size;
	}
	return last + 1;
}

u32 profbuf_intervals_last(void)
{
	return last;
}

static void fold_oldest(void)
{
	struct interval *oldest = list_first_entry(&intervals, struct interval, node);

	list_del_rcu(&oldest->node);
	held -= struct_size(oldest, frames, oldest->size);
	kvfree(oldest);
}

static struct interval *encode(u32 number, const char *label)
{
	struct profbuf_buffer buffer = {};
	struct interval *interval = NULL;
	struct profbuf_writer writer;

	profbuf_writer_init(&writer, &buffer, PROFBUF_BINARY);
	profbuf_snapshot_put_interval(&writer.enc, number, label, 0);
	if (!profbuf_writer_flush(&writer))
		interval = kvmalloc(struct_size(interval, frames, buffer.size), GFP_KERNEL);
	if (interval) {
		interval->number = number;
		interval->size = buffer.size;
		memcpy(interval->frames, buffer.data, buffer.size);
	}
	profbuf_buffer_free(&buffer);
	return interval;
}

/* A panic can do this again, wherever it stopped the first time. */
void profbuf_intervals_finish_mark(void)
{
	struct profbuf_image *image;

	if (marked == last)
		return;
	for_each_image(image) {
		profbuf_coverage_mark(&image->coverage);
		profbuf_scopes_mark(&image->scopes);
		profbuf_sites_mark(&image->sites);
	}
	memcpy(profbuf_recording.marked_losses, profbuf_recording.losses,
	       sizeof(profbuf_recording.losses));
	smp_store_release(&marked, last); /* for a panic */
}

/* If this fails, the interval stays open and keeps its counts. */
static int close_interval(const char *label)
{
	struct interval *interval;

	if (last == U32_MAX - 1)
		return -EOVERFLOW;
	profbuf_snapshot_read(true);
	interval = encode(last + 1, label);
	if (!interval)
		return -ENOMEM;

	list_add_tail_rcu(&interval->node, &intervals);
	smp_store_mb(last, last + 1); /* before the images change, for a panic */
	profbuf_intervals_finish_mark();
	held += struct_size(interval, frames, interval->size);
	while (held > READ_ONCE(interval_bytes))
		fold_oldest();
	profbuf_netlink_announce(PROFBUF_CMD_MARK, label);
	return 0;
}

int profbuf_interval_mark(const char *label)
{
	int err = mutex_lock_killable(&profbuf_lock);

	if (err)
		return err;
	err = close_interval(label);
	mutex_unlock(&profbuf_lock);
	return err;
}

/* Sends frames again, unchanged, in whatever form the encoder has. */
static void replay(struct profbuf_encoder *enc, const struct interval *interval)
{
	for (const u8 *at = interval->frames; at < interval->frames + interval->size; at++) {
		if (*at == PROFBUF_BINARY_START)
			profbuf_frame_begin(enc);
		else if (*at == '\n')
			profbuf_frame_end(enc);
		else if (*at == PROFBUF_BINARY_ESCAPE)
			profbuf_put_byte(enc, *++at ^ PROFBUF_BINARY_FLIP);
		else
			profbuf_put_byte(enc, *at);
	}
}

void profbuf_intervals_put(struct profbuf_encoder *enc, u32 after)
{
	const struct interval *interval;

	list_for_each_entry(interval, &intervals, node) {
		if (interval->number > after && interval->number <= last)
			replay(enc, interval);
	}
}

void profbuf_intervals_clear(void)
{
	while (!list_empty(&intervals))
		fold_oldest();
	last = 0;
	marked = 0;
}
