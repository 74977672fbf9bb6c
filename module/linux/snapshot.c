// SPDX-License-Identifier: GPL-2.0
/*
 * Encodes snapshots and closed intervals: the records of the target, the images, the losses and
 * the seal, around those that the kinds of data write.
 */
#include <generated/utsrelease.h>

#include "kind.h"

static unsigned long reader_bytes = SZ_512M;
module_param(reader_bytes, ulong, 0644);
MODULE_PARM_DESC(reader_bytes, "Memory for snapshots being read; past it, new readers get EBUSY");

/* Begins a record of @image, or of none if that is NULL. One of an interval is detail. */
void profbuf_image_record(struct profbuf_encoder *enc, const struct profbuf_image *image,
			  enum profbuf_record_type type, u32 interval, u32 part)
{
	profbuf_record_begin(enc, type | (interval ? PROFBUF_DETAIL : 0), image ? image->number : 0,
			     interval, part);
}

/* What was left out is missing from every later interval too, so no interval gets a share. */
static bool is_divided(enum profbuf_loss cause)
{
	return cause != PROFBUF_LOSS_OBJECTS && cause != PROFBUF_LOSS_UNRECORDED;
}

/* Each cause has its own record, so that an update resends only those that grew. */
void profbuf_encode_loss(struct profbuf_encoder *enc, const struct profbuf_image *image,
			 u32 interval, enum profbuf_loss cause, u64 count)
{
	bool divided = !image && !interval && is_divided(cause);

	if (!count)
		return;
	profbuf_image_record(enc, image, PROFBUF_RECORD_LOSSES, interval, cause);
	profbuf_put_loss(enc, cause, count, divided ? PROFBUF_DIVIDED_LOSS : 0);
	profbuf_record_end(enc);
}

static void describe_target(struct profbuf_encoder *enc)
{
	struct profbuf_image *image;

	profbuf_image_record(enc, NULL, PROFBUF_RECORD_TARGET, 0, 0);
	profbuf_put_target(enc);
	profbuf_put_string(enc, "Linux " UTS_RELEASE);
	profbuf_record_end(enc);

	for_each_image(image) {
		profbuf_image_record(enc, image, PROFBUF_RECORD_IMAGE, 0, 0);
		profbuf_put_string(enc, image->name);
		profbuf_put_bytes(enc, image->build_id, image->build_id_size);
		profbuf_put_image_state(enc, image->load ? PROFBUF_IMAGE_LOADED : 0, image->time,
					image->loads);
		profbuf_record_end(enc);
		call_kinds(describe, image, enc);
	}
}

/* A group is the records of one interval, or of the totals, and the seal that ends them. */
static void begin_group(struct profbuf_encoder *enc)
{
	profbuf_assert_locked();
	enc->recording = profbuf.id;
	enc->snapshot = ++profbuf.last_snapshot;
	enc->seal = profbuf.panicking ? PROFBUF_SEAL_PANIC : PROFBUF_SEAL_CONSISTENT;
}

static void encode_counts(struct profbuf_encoder *enc, u32 interval)
{
	struct profbuf_image *image;

	for_each_image(image)
		call_kinds(encode, image, enc, interval);
	for (int cause = 0; cause < PROFBUF_NR_LOSSES; cause++) {
		u64 earlier = interval ? profbuf.marked_losses[cause] : 0;

		if (!interval || is_divided(cause))
			profbuf_encode_loss(enc, NULL, interval, cause,
					    profbuf.losses[cause] - earlier);
	}
}

static void end_group(struct profbuf_encoder *enc, u32 interval, u32 first, u32 last,
		      const char *label)
{
	profbuf_image_record(enc, NULL, PROFBUF_RECORD_SEAL, interval, 0);
	profbuf_put_seal(enc, enc->seal | (interval ? PROFBUF_SEAL_CLOSED : 0));
	profbuf_put_seal_range(enc, ktime_get_real_fast_ns(), first, last);
	profbuf_put_string(enc, label);
	profbuf_seal_end(enc);
}

/* Writes what was added between the last mark and the last profbuf_take(). */
void profbuf_encode_interval(struct profbuf_encoder *enc, u32 interval, const char *label)
{
	begin_group(enc);
	encode_counts(enc, interval);
	end_group(enc, interval, 0, 0, label);
}

/* The seal names the closed intervals @first to @last. Only those @after that one are written. */
static void encode_snapshot(struct profbuf_encoder *enc, u32 first, u32 last, u32 after)
{
	begin_group(enc);
	describe_target(enc);
	encode_counts(enc, 0);
	profbuf_intervals_encode(enc, after);
	end_group(enc, 0, first, last, "");
}

/* Fills an empty @buffer, which the caller frees even on failure. The caller holds the lock. */
int profbuf_snapshot(struct profbuf_buffer *buffer, struct profbuf_snapshot_options options)
{
	struct profbuf_writer writer;
	int err;

	profbuf_writer_init(&writer, buffer, PROFBUF_BINARY);
	profbuf_take(!options.no_stop);
	encode_snapshot(&writer.enc, profbuf_first_interval(), profbuf.last_interval,
			options.recording == profbuf.id ? options.interval : 0);
	err = profbuf_writer_flush(&writer);
	if (!err)
		profbuf_buffer_trim(buffer);
	return err;
}

/*
 * The same for a reader, who is charged for it until profbuf_snapshot_put(). This takes the lock.
 */
int profbuf_snapshot_get(struct profbuf_buffer *buffer, struct profbuf_snapshot_options options)
{
	int err = mutex_lock_killable(&profbuf.lock);

	if (err)
		return err;
	if (atomic_long_read(&profbuf.reader_bytes) > READ_ONCE(reader_bytes)) {
		mutex_unlock(&profbuf.lock);
		pr_warn_ratelimited("unfinished readers hold more than reader_bytes; end some\n");
		return -EBUSY;
	}
	err = profbuf_snapshot(buffer, options);
	atomic_long_add(buffer->capacity, &profbuf.reader_bytes);
	mutex_unlock(&profbuf.lock);

	if (err)
		profbuf_snapshot_put(buffer);
	return err;
}

void profbuf_snapshot_put(struct profbuf_buffer *buffer)
{
	atomic_long_sub(buffer->capacity, &profbuf.reader_bytes);
	profbuf_buffer_free(buffer);
}

/* The last snapshot, with as many of the newest intervals as fit in @interval_bytes. */
void profbuf_snapshot_in_panic(struct profbuf_encoder *enc, size_t interval_bytes)
{
	u32 first, last;

	/* Counts that a reset has half cleared would supersede good ones that were sent before. */
	if (smp_load_acquire(&profbuf.resetting)) {
		pr_emerg("no capture, because a reset was under way\n");
		return;
	}
	profbuf_finish_mark();
	profbuf_take(false);

	first = profbuf_first_interval_within(interval_bytes);
	last = profbuf.last_interval;
	/* Where tests are marked, the one that crashed is the one that matters most. */
	if (last)
		profbuf_encode_interval(enc, ++last, "panic");
	encode_snapshot(enc, first, last, first - 1);
}
