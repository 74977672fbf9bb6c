// SPDX-License-Identifier: GPL-2.0
/*
 * Snapshots: reading every value, and encoding what was read.
 */
#include <linux/moduleparam.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/timekeeping.h>
#include <generated/utsrelease.h>

#include "compat/compat.h"
#include "followers.h"
#include "image.h"
#include "interval.h"
#include "lists.h"
#include "proof.h"
#include "records.h"
#include "snapshot.h"
#include "tables.h"

static unsigned long reader_bytes = SZ_512M;
module_param(reader_bytes, ulong, 0644);
MODULE_PARM_DESC(reader_bytes, "Memory for snapshots being read; past it, new readers get EBUSY");

static atomic_long_t held_by_readers;

/* Without @may_stop, the compiler's own counters cannot be proven, and are held back. */
static void read_counters(bool may_stop)
{
	struct profbuf_image *image;

	for_each_image(image)
		profbuf_coverage_copy(&image->coverage);
	if (may_stop)
		profbuf_proof_take();
	for_each_image(image)
		profbuf_coverage_settle(&image->coverage);
}

/* Brings every image up to date. @may_stop lets it stop the machine, for counters that can tear. */
void profbuf_snapshot_read(bool may_stop)
{
	profbuf_tables_drain();
	read_counters(may_stop);
}

static bool is_whole(u32 interval)
{
	struct profbuf_image *image;

	for_each_image(image) {
		if (!profbuf_coverage_is_whole(&image->coverage, interval))
			return false;
	}
	return true;
}

static void put_target(struct profbuf_encoder *enc)
{
	profbuf_record_begin(enc, PROFBUF_RECORD_TARGET, 0, 0, 0);
	profbuf_put_target(enc);
	profbuf_put_string(enc, "Linux " UTS_RELEASE);
	profbuf_record_end(enc);
}

/* What was left out, or could not be hooked, is missing from every later interval too. */
static bool is_divided(u32 cause)
{
	return cause != PROFBUF_LOSS_OBJECTS && cause != PROFBUF_LOSS_UNRECORDED &&
	       cause != PROFBUF_LOSS_UNHOOKED;
}

/* A record for each cause, so that an update resends only those that grew. */
static void put_loss(struct profbuf_encoder *enc, u32 image, u32 interval, u32 cause, u64 count)
{
	unsigned int flags = interval ? PROFBUF_DETAIL : 0;

	if (!count)
		return;
	profbuf_record_begin(enc, PROFBUF_RECORD_LOSSES | flags, image, interval, cause);
	profbuf_put_uint(enc, cause);
	profbuf_put_uint(enc, count);
	profbuf_put_uint(enc, !interval && is_divided(cause) ? PROFBUF_DIVIDED_LOSS : 0);
	profbuf_record_end(enc);
}

static void put_image(struct profbuf_encoder *enc, const struct profbuf_image *image)
{
	profbuf_record_begin(enc, PROFBUF_RECORD_IMAGE, image->number, 0, 0);
	profbuf_put_string(enc, image->name);
	profbuf_put_bytes(enc, image->build_id, image->build_id_size);
	profbuf_put_uint(enc, image->load ? PROFBUF_IMAGE_LOADED : 0);
	profbuf_put_uint(enc, image->time);
	profbuf_put_uint(enc, image->loads);
	profbuf_record_end(enc);
	put_loss(enc, image->number, 0, PROFBUF_LOSS_UNHOOKED, image->unhooked);
}

static void put_losses(struct profbuf_encoder *enc, u32 interval)
{
	const u64 *marked = profbuf_recording.marked_losses;
	const u64 *losses = profbuf_recording.losses;

	for (u32 cause = 0; cause < ARRAY_SIZE(profbuf_recording.losses); cause++) {
		if (!interval)
			put_loss(enc, 0, 0, cause, losses[cause]);
		else if (is_divided(cause))
			put_loss(enc, 0, interval, cause, losses[cause] - marked[cause]);
	}
}

/* The closed intervals that a snapshot names in its seal, and the last that it leaves out. */
struct interval_range {
	u32 first, last;
	u32 after;
};

static void put_seal(struct profbuf_encoder *enc, u32 interval, const char *label,
		     unsigned int flags, struct interval_range range)
{
	if (!(flags & PROFBUF_SEAL_PANIC) && is_whole(interval))
		flags |= PROFBUF_SEAL_CONSISTENT;
	profbuf_record_begin(enc, PROFBUF_RECORD_SEAL | (interval ? PROFBUF_DETAIL : 0), 0,
			     interval, 0);
	profbuf_put_seal(enc, flags);
	profbuf_put_uint(enc, ktime_get_real_fast_ns());
	profbuf_put_uint(enc, range.first);
	profbuf_put_uint(enc, range.last);
	profbuf_put_string(enc, label);
	profbuf_seal_end(enc);
}

static void number_snapshot(struct profbuf_encoder *enc)
{
	enc->recording = profbuf_recording.id;
	enc->snapshot = ++profbuf_recording.snapshot;
}

void profbuf_snapshot_put_interval(struct profbuf_encoder *enc, u32 interval, const char *label,
				   unsigned int flags)
{
	struct profbuf_image *image;

	number_snapshot(enc);
	for_each_image(image) {
		profbuf_coverage_put_interval(enc, &image->coverage, image->number, interval);
		profbuf_scopes_put(enc, &image->scopes, image->number, interval);
		if (!profbuf_recording.rearranging)
			profbuf_sites_put(enc, &image->sites, image->number, interval);
	}
	put_losses(enc, interval);
	put_seal(enc, interval, label, flags | PROFBUF_SEAL_CLOSED, (struct interval_range){});
}

static void put_snapshot(struct profbuf_encoder *enc, unsigned int flags,
			 struct interval_range range)
{
	struct profbuf_image *image;

	number_snapshot(enc);
	put_target(enc);
	for_each_image(image) {
		put_image(enc, image);
		profbuf_coverage_put_layouts(enc, &image->coverage, image->number);
	}
	for_each_image(image) {
		profbuf_coverage_put_counts(enc, &image->coverage, image->number);
		profbuf_scopes_put(enc, &image->scopes, image->number, 0);
		profbuf_lists_put(enc, image->coverage.lists, image->number);
		if (!profbuf_recording.rearranging)
			profbuf_sites_put(enc, &image->sites, image->number, 0);
	}
	put_losses(enc, 0);
	profbuf_intervals_put(enc, range.after);
	put_seal(enc, 0, "", flags, range);
}

static int encode(struct profbuf_buffer *buffer, bool may_stop, struct profbuf_since since)
{
	struct interval_range range;
	struct profbuf_writer writer;
	int err;

	profbuf_writer_init(&writer, buffer, PROFBUF_BINARY);
	range.first = profbuf_intervals_first();
	range.last = profbuf_intervals_last();
	range.after = since.recording == profbuf_recording.id ? since.interval : 0;
	profbuf_snapshot_read(may_stop);
	put_snapshot(&writer.enc, 0, range);
	err = profbuf_writer_flush(&writer);
	if (!err)
		profbuf_buffer_trim(buffer);
	return err;
}

/* Takes a snapshot with which the recording can end, for its followers. */
int profbuf_snapshot_keep_last(void)
{
	struct profbuf_buffer buffer = {};
	int err =
		encode(&buffer, true, (struct profbuf_since){}) ?: profbuf_followers_keep(&buffer);

	profbuf_buffer_free(&buffer);
	return err;
}

/* Fills an empty @buffer. @may_stop is as for profbuf_snapshot_read(). */
int profbuf_snapshot_take(struct profbuf_buffer *buffer, bool may_stop, struct profbuf_since since)
{
	int err = mutex_lock_killable(&profbuf_lock);

	if (err)
		return err;
	if (atomic_long_read(&held_by_readers) > READ_ONCE(reader_bytes)) {
		mutex_unlock(&profbuf_lock);
		pr_warn_ratelimited("unfinished readers hold more than reader_bytes; end some\n");
		return -EBUSY;
	}
	err = encode(buffer, may_stop, since);
	atomic_long_add(buffer->capacity, &held_by_readers);
	mutex_unlock(&profbuf_lock);

	if (err)
		profbuf_snapshot_free(buffer);
	return err;
}

void profbuf_snapshot_free(struct profbuf_buffer *buffer)
{
	atomic_long_sub(buffer->capacity, &held_by_readers);
	profbuf_buffer_free(buffer);
}

/*
 * A stopped CPU may hold profbuf_lock. Lists can be walked forwards at any point of
 * a change, and so coverage is safe to read. A tree cannot, and is given up.
 */
void profbuf_snapshot_put_panic(struct profbuf_encoder *enc, size_t interval_bytes)
{
	struct interval_range range;

	/* Counts that a reset has half cleared would supersede good ones that were sent before. */
	if (smp_load_acquire(&profbuf_recording.resetting)) {
		pr_emerg("no capture, because a reset was under way\n");
		return;
	}

	profbuf_intervals_finish_mark();
	/* Pairs with the stores in drain_table(). */
	if (smp_load_acquire(&profbuf_recording.rearranging))
		profbuf_recording.losses[PROFBUF_LOSS_UNRECORDED]++;
	else
		profbuf_tables_drain_in_panic();

	/* Nothing says where the other CPUs were stopped, so nothing new can be proven. */
	read_counters(false);

	range.first = profbuf_intervals_first_within(interval_bytes);
	range.last = profbuf_intervals_last();
	range.after = range.first - 1;
	/* Where tests are marked, the one that crashed is the one that matters most. */
	if (range.last)
		profbuf_snapshot_put_interval(enc, ++range.last, "panic", PROFBUF_SEAL_PANIC);
	put_snapshot(enc, PROFBUF_SEAL_PANIC, range);
}
