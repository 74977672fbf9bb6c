// SPDX-License-Identifier: GPL-2.0
/*
 * Marks, and the intervals that they close. An interval is kept encoded, within a budget. The
 * images hold the totals, so to drop the oldest ("fold" it) loses its label, but no counts.
 */
#include "kind.h"

static unsigned int interval_bytes = SZ_16M;
module_param(interval_bytes, uint, 0644);
MODULE_PARM_DESC(interval_bytes, "Memory for closed intervals; past it, the oldest are folded");

/* In profbuf.intervals. It never changes once it is there. */
struct interval {
	struct list_head node;
	size_t size;
	u32 number;
	u8 frames[];
};

/* The number of the oldest closed interval that is kept, or else that of the open one. */
u32 profbuf_first_interval(void)
{
	if (list_empty(&profbuf.intervals))
		return profbuf.last_interval + 1;
	return list_first_entry(&profbuf.intervals, struct interval, node)->number;
}

/* The first interval to send, so that it and all later ones fit in @bytes. */
u32 profbuf_first_interval_within(size_t bytes)
{
	const struct interval *interval;
	size_t size = 0;

	list_for_each_entry(interval, &profbuf.intervals, node)
		size += interval->size;
	list_for_each_entry(interval, &profbuf.intervals, node) {
		if (size <= bytes)
			return interval->number;
		size -= interval->size;
	}
	return profbuf.last_interval + 1;
}

static void drop_oldest(void)
{
	struct interval *oldest = list_first_entry(&profbuf.intervals, struct interval, node);

	list_del_rcu(&oldest->node);
	profbuf.interval_bytes -= struct_size(oldest, frames, oldest->size);
	kvfree(oldest);
}

static struct interval *encode(u32 number, const char *label)
{
	struct profbuf_buffer buffer = {};
	struct interval *interval = NULL;
	struct profbuf_writer writer;

	profbuf_writer_init(&writer, &buffer, PROFBUF_BINARY);
	profbuf_encode_interval(&writer.enc, number, label);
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

/* Tells the kinds that an interval was closed. A panic does this again if it was cut short. */
void profbuf_finish_mark(void)
{
	struct profbuf_image *image;

	profbuf_assert_locked();
	if (profbuf.marked_interval == profbuf.last_interval)
		return;
	for_each_image(image)
		call_kinds(mark, image);
	memcpy(profbuf.marked_losses, profbuf.losses, sizeof(profbuf.losses));
	smp_store_release(&profbuf.marked_interval, profbuf.last_interval); /* last, for a panic */
}

/* If this fails, the interval stays open and keeps its counts. */
static int close_interval(const char *label)
{
	struct interval *interval;

	if (profbuf.last_interval == U32_MAX - 1)
		return -EOVERFLOW;
	profbuf_take(true);
	interval = encode(profbuf.last_interval + 1, label);
	if (!interval)
		return -ENOMEM;

	list_add_tail_rcu(&interval->node, &profbuf.intervals);
	/* A panic must see the new number before any image changes. */
	smp_store_mb(profbuf.last_interval, interval->number);
	profbuf_finish_mark();
	profbuf.interval_bytes += struct_size(interval, frames, interval->size);
	while (profbuf.interval_bytes > READ_ONCE(interval_bytes))
		drop_oldest();
	profbuf_notify(PROFBUF_CMD_MARK, label);
	return 0;
}

/* Closes the open interval under @label, which is at most PROFBUF_MAX_LABEL bytes. */
int profbuf_command_mark(const char *label)
{
	int err = mutex_lock_killable(&profbuf.lock);

	if (err)
		return err;
	err = close_interval(label);
	mutex_unlock(&profbuf.lock);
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

void profbuf_intervals_encode(struct profbuf_encoder *enc, u32 after)
{
	const struct interval *interval;

	list_for_each_entry(interval, &profbuf.intervals, node) {
		if (interval->number > after && interval->number <= profbuf.last_interval)
			replay(enc, interval);
	}
}

void profbuf_intervals_clear(void)
{
	lockdep_assert_held(&profbuf.lock);
	while (!list_empty(&profbuf.intervals))
		drop_oldest();
	profbuf.last_interval = 0;
	profbuf.marked_interval = 0;
}
