// SPDX-License-Identifier: GPL-2.0
/*
 * Snapshots: reading every value, and encoding what was read.
 */
#include <linux/moduleparam.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/stop_machine.h>
#include <linux/timekeeping.h>
#include <generated/utsrelease.h>

#include "compat/compat.h"
#include "followers.h"
#include "image.h"
#include "interval.h"
#include "lists.h"
#include "snapshot.h"
#include "tables.h"

static unsigned long reader_bytes = SZ_512M;
module_param(reader_bytes, ulong, 0644);
MODULE_PARM_DESC(reader_bytes, "Memory for snapshots being read; past it, new readers get EBUSY");

static atomic_long_t held_by_readers;

/* Whether a loaded module has counters from which gcov derives others by subtraction. */
static bool counters_can_tear(void)
{
	struct profbuf_image *image;

	for_each_image(image) {
		if (image->coverage.live && image->coverage.can_tear)
			return true;
	}
	return false;
}

/*
 * With such counters, a function that is caught between two of them shows negative counts
 * and false hits. With the machine stopped and no forced preemption, every task is inside
 * a call, which GCC's flow graph allows for.
 */
bool profbuf_snapshot_can_be_consistent(void)
{
	return !counters_can_tear() || preempt_model_none() || preempt_model_voluntary();
}

static int copy_counters(void *unused)
{
	struct profbuf_image *image;

	for_each_image(image)
		profbuf_coverage_copy(&image->coverage);
	return 0;
}

/* Clang's flow graph takes it that every call returns, so a task asleep in one tears it. */
bool profbuf_snapshot_sleepers_tear(void)
{
	struct profbuf_image *image;

	for_each_image(image) {
		if (image->coverage.live && image->coverage.by_clang)
			return true;
	}
	return false;
}

/* Brings every image up to date, and returns the flags for a seal. */
unsigned int profbuf_snapshot_read(bool consistent)
{
	struct profbuf_image *image;
	unsigned int flags = 0;

	profbuf_tables_drain();
	if (consistent && counters_can_tear() && profbuf_snapshot_can_be_consistent() &&
	    !stop_machine(copy_counters, NULL, NULL)) {
		flags = profbuf_snapshot_sleepers_tear() ? PROFBUF_SEAL_CLANG :
							   PROFBUF_SEAL_CONSISTENT;
	} else {
		copy_counters(NULL);
		if (!counters_can_tear())
			flags = PROFBUF_SEAL_CONSISTENT;
		else if (!profbuf_snapshot_can_be_consistent())
			flags = PROFBUF_SEAL_PREEMPTIBLE;
	}
	for_each_image(image)
		profbuf_coverage_settle(&image->coverage);
	return profbuf_recording.torn ?: flags;
}

static void put_target(struct profbuf_encoder *enc)
{
	profbuf_record_begin(enc, PROFBUF_RECORD_TARGET, 0, 0, 0);
	profbuf_put_target(enc);
	profbuf_put_string(enc, "Linux " UTS_RELEASE);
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
}

/* A record for each cause, so that an update resends only those that grew. */
static void put_losses(struct profbuf_encoder *enc)
{
	const u64 *losses = profbuf_recording.losses;

	for (u32 cause = 0; cause < ARRAY_SIZE(profbuf_recording.losses); cause++) {
		if (!losses[cause])
			continue;
		profbuf_record_begin(enc, PROFBUF_RECORD_LOSSES, 0, 0, cause);
		profbuf_put_uint(enc, cause);
		profbuf_put_uint(enc, losses[cause]);
		profbuf_put_uint(enc, 0);
		profbuf_record_end(enc);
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
	put_losses(enc);
	profbuf_intervals_put(enc, range.after);
	put_seal(enc, 0, "", flags, range);
}

static int encode(struct profbuf_buffer *buffer, bool consistent, struct profbuf_since since)
{
	struct interval_range range;
	struct profbuf_writer writer;
	int err;

	profbuf_writer_init(&writer, buffer, PROFBUF_BINARY);
	range.first = profbuf_intervals_first();
	range.last = profbuf_intervals_last();
	range.after = since.recording == profbuf_recording.id ? since.interval : 0;
	put_snapshot(&writer.enc, profbuf_snapshot_read(consistent), range);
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

/* Fills an empty @buffer. @consistent lets it stop the machine, for counters that can tear. */
int profbuf_snapshot_take(struct profbuf_buffer *buffer, bool consistent,
			  struct profbuf_since since)
{
	int err = mutex_lock_killable(&profbuf_lock);

	if (err)
		return err;
	if (atomic_long_read(&held_by_readers) > READ_ONCE(reader_bytes)) {
		mutex_unlock(&profbuf_lock);
		pr_warn_ratelimited("unfinished readers hold more than reader_bytes; end some\n");
		return -EBUSY;
	}
	err = encode(buffer, consistent, since);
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
	struct profbuf_image *image;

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

	copy_counters(NULL);
	for_each_image(image)
		profbuf_coverage_settle(&image->coverage);

	range.first = profbuf_intervals_first_within(interval_bytes);
	range.last = profbuf_intervals_last();
	range.after = range.first - 1;
	/* Where tests are marked, the one that crashed is the one that matters most. */
	if (range.last)
		profbuf_snapshot_put_interval(enc, ++range.last, "panic", PROFBUF_SEAL_PANIC);
	put_snapshot(enc, PROFBUF_SEAL_PANIC, range);
}
