// SPDX-License-Identifier: GPL-2.0
/*
 * What records mean: seals, intervals, builds and the rules that combine counters.
 */
#include <kselftest_harness.h>

#include "streams.h"

#define COUNT 2
#define BITS 3

FIXTURE(meaning)
{
	struct sender sender;
	struct result result;
};

FIXTURE_SETUP(meaning)
{
	self->sender = (struct sender){ .recording = 1, .snapshot = 1 };
}

FIXTURE_TEARDOWN(meaning)
{
	result_free(&self->result);
	buffer_free(&self->sender.stream);
}

#define READ(label) result_read(&self->result, &self->sender.stream, label)
#define VALUE(name, index) result_value(&self->result, name ".gcda", index)
#define SAYS(text) result_says(&self->result, text)
#define WORST (self->result.diagnostics.worst)

static void send_layouts(struct sender *sender)
{
	sender->interval = 0;
	send_target(sender, 0);
	send_image(sender, 1, "one", "id", 5);
	send_layout(sender, 1, 0, "/a.gcda", 7, 3);
	send_layout(sender, 1, 1, "/b.gcda", 8, 3);
}

static void send_totals(struct sender *sender, uint64_t count, bool lose_b, uint32_t last)
{
	send_layouts(sender);
	send_counts(sender, 1, 0, "/a.gcda", count, 1);
	sender->mute = lose_b;
	send_counts(sender, 1, 1, "/b.gcda", count, 1);
	sender->mute = false;
	send_seal(sender, last, "");
	sender->snapshot++;
}

static void send_interval(struct sender *sender, uint32_t interval, uint64_t count,
			  const char *label)
{
	sender->interval = interval;
	send_counts(sender, 1, 0, "", count, interval);
	send_seal(sender, 0, label);
}

TEST_F(meaning, a_lost_object_is_named_and_the_other_kept)
{
	send_totals(&self->sender, 200, true, 0);
	READ(NULL);
	EXPECT_EQ(DIAG_ERROR, WORST);
	EXPECT_TRUE(SAYS("/b.gcda: its counts are lost"));
	EXPECT_EQ(200, VALUE("a", COUNT));
	EXPECT_EQ(1, self->result.objects.count);
}

TEST_F(meaning, later_snapshots_win_and_earlier_ones_fill_holes)
{
	send_totals(&self->sender, 200, false, 0);
	send_totals(&self->sender, 300, true, 0);
	READ(NULL);
	EXPECT_EQ(DIAG_WARNING, WORST);
	EXPECT_TRUE(SAYS("fill holes"));
	EXPECT_EQ(300, VALUE("a", COUNT));
	EXPECT_EQ(200, VALUE("b", COUNT));
}

TEST_F(meaning, an_update_may_leave_out_what_is_unchanged)
{
	send_totals(&self->sender, 200, false, 0);
	send_totals(&self->sender, 200, true, 0);
	READ(NULL);
	EXPECT_EQ(0, self->result.diagnostics.list.count);
}

TEST_F(meaning, an_unfinished_update_is_a_warning)
{
	send_totals(&self->sender, 200, false, 0);
	send_layout(&self->sender, 1, 2, "/c.gcda", 9, 3);
	READ(NULL);
	EXPECT_EQ(DIAG_WARNING, WORST);
	EXPECT_TRUE(SAYS("unfinished"));
	EXPECT_EQ(2, self->result.objects.count);
}

TEST_F(meaning, two_targets_with_one_id_are_damage)
{
	send_totals(&self->sender, 200, false, 0);
	self->sender.snapshot = 1;
	send_totals(&self->sender, 300, false, 0);
	READ(NULL);
	EXPECT_EQ(DIAG_ERROR, WORST);
	EXPECT_TRUE(SAYS("two targets"));
}

TEST_F(meaning, detail_is_not_added_to_totals_and_equal_labels_combine)
{
	self->sender.flags = PROFBUF_HEAD_DETAIL;
	send_interval(&self->sender, 1, 200, "x");
	send_interval(&self->sender, 2, 300, "x");
	send_interval(&self->sender, 3, 400, "y");
	self->sender.flags = 0;
	send_totals(&self->sender, 1000, false, 3);
	READ(NULL);
	EXPECT_EQ(1000, VALUE("a", COUNT));
	READ("x");
	EXPECT_EQ(0, self->result.diagnostics.list.count);
	EXPECT_EQ(500, VALUE("a", COUNT));
	EXPECT_EQ(0, VALUE("b", COUNT));

	send_totals(&self->sender, 1000, false, 4);
	READ(NULL);
	EXPECT_TRUE(SAYS("lacks 1 of its intervals 1 to 4"));
}

static void send_loss(struct sender *sender, uint32_t cause, uint64_t count, uint64_t detail)
{
	put_uints(sender, cause, count, detail);
	send_record(sender, PROFBUF_RECORD_LOSSES, 0, cause);
}

TEST_F(meaning, a_label_has_only_its_own_losses)
{
	struct sender *sender = &self->sender;

	sender->flags = PROFBUF_HEAD_DETAIL;
	sender->interval = 1;
	send_loss(sender, PROFBUF_LOSS_CALLS, 3, 0);
	send_interval(sender, 1, 200, "x");
	send_interval(sender, 2, 300, "y");
	sender->flags = 0;
	sender->interval = 0;
	send_loss(sender, PROFBUF_LOSS_CALLS, 10, PROFBUF_DIVIDED_LOSS);
	send_loss(sender, PROFBUF_LOSS_SAMPLES, 7, 0);
	send_totals(sender, 1000, false, 2);
	READ(NULL);
	EXPECT_TRUE(SAYS("10 calls dropped;"));
	EXPECT_TRUE(SAYS("7 samples dropped;"));
	READ("x");
	EXPECT_TRUE(SAYS("3 calls dropped;"));
	READ("y");
	EXPECT_FALSE(SAYS("calls dropped"));
	EXPECT_TRUE(SAYS("7 samples dropped (in the whole recording);"));
}

TEST_F(meaning, firmware_intervals_add_up_and_bit_sets_are_joined)
{
	send_layouts(&self->sender);
	send_seal(&self->sender, 4, "");
	for (uint32_t interval = 1; interval <= 3; interval++)
		send_interval(&self->sender, interval, 200, "x");
	READ(NULL);
	EXPECT_EQ(DIAG_WARNING, WORST);
	EXPECT_EQ(600, VALUE("a", COUNT));
	EXPECT_EQ(1 | 2 | 3, VALUE("a", BITS));
}

TEST_F(meaning, only_equal_layouts_combine)
{
	struct sender *sender = &self->sender;

	send_totals(sender, 200, false, 0);
	sender->recording = 2;
	send_image(sender, 1, "two", "id", 4);
	send_layout(sender, 1, 0, "/x/../a.gcda", 7, 3);
	send_layout(sender, 1, 1, "/b.gcda", 9, 3);
	send_counts(sender, 1, 0, "", 300, 1);
	send_counts(sender, 1, 1, "", 300, 1);
	send_seal(sender, 0, "");
	READ(NULL);
	EXPECT_EQ(500, VALUE("a", COUNT));
	EXPECT_EQ(200, VALUE("b", COUNT));
	EXPECT_TRUE(SAYS(
		"/b.gcda comes from two builds: using stamp 00000008 of one, and not the older 00000009"));
}

TEST_F(meaning, unknown_records_matter_only_if_required)
{
	send_record(&self->sender, 200, 0, 0);
	send_totals(&self->sender, 200, false, 0);
	READ(NULL);
	EXPECT_EQ(0, self->result.diagnostics.list.count);

	send_record(&self->sender, 200, 0, 0);
	self->sender.flags = PROFBUF_HEAD_REQUIRED;
	send_record(&self->sender, PROFBUF_RECORD_TIMES, 0, 0);
	send_totals(&self->sender, 200, false, 0);
	READ(NULL);
	EXPECT_EQ(0, self->result.diagnostics.list.count);

	send_record(&self->sender, 200, 0, 0);
	send_totals(&self->sender, 200, false, 0);
	READ(NULL);
	EXPECT_EQ(DIAG_ERROR, WORST);
}

TEST_F(meaning, claims_past_the_data_or_the_limits_are_refused)
{
	send_image(&self->sender, 1, "one", "id", 5);
	send_layout(&self->sender, 1, 0, "/a.gcda", 7, PROFBUF_MAX_COUNTERS);
	send_layout(&self->sender, 1, 1, "/b.gcda", 7, PROFBUF_MAX_COUNTERS - 1);
	send_counts(&self->sender, 1, 1, "", 200, 1);
	send_seal(&self->sender, UINT32_MAX, "");
	READ(NULL);
	EXPECT_EQ(0, self->result.objects.count);
	EXPECT_TRUE(SAYS("/a.gcda: its layout is malformed"));
	EXPECT_TRUE(SAYS("/b.gcda: its counts do not fit"));
	EXPECT_TRUE(SAYS("lacks 4294967295"));
}

/* One snapshot from Linux, with @flags in its seal. */
static void send_flagged(struct sender *sender, uint64_t count, uint64_t flags)
{
	send_layouts(sender);
	send_counts(sender, 1, 0, "/a.gcda", count, 1);
	send_counts(sender, 1, 1, "/b.gcda", count, 1);
	put_uints(sender, flags, sender->records);
	buffer_number(&sender->payload, sender->digest, 4);
	put_uints(sender, 0, 1, 0, 0);
	send_record(sender, PROFBUF_RECORD_SEAL, 0, 0);
	sender->records = 0;
	sender->digest = 0;
	sender->snapshot++;
}

TEST_F(meaning, an_old_capture_gives_its_last_consistent_snapshot)
{
	send_flagged(&self->sender, 200, PROFBUF_SEAL_PREEMPTIBLE);
	READ(NULL);
	EXPECT_EQ(0, VALUE("a", COUNT));
	send_flagged(&self->sender, 300, PROFBUF_SEAL_CONSISTENT);
	send_flagged(&self->sender, 400, PROFBUF_SEAL_PREEMPTIBLE);
	send_flagged(&self->sender, 500, PROFBUF_SEAL_PANIC);
	READ(NULL);
	EXPECT_EQ(300, VALUE("a", COUNT));
	EXPECT_TRUE(SAYS("not consistent, because the target had crashed"));
}

TEST_F(meaning, a_held_record_proves_counts_and_names_functions)
{
	bool *lacking;

	put_uints(&self->sender, 0, 1);
	send_record(&self->sender, PROFBUF_RECORD_HELD, 1, 0);
	put_uints(&self->sender, 0, 2);
	send_record(&self->sender, PROFBUF_RECORD_HELD, 1, 1);
	send_flagged(&self->sender, 200, 0);
	READ(NULL);
	EXPECT_EQ(200, VALUE("a", COUNT));
	EXPECT_TRUE(SAYS("/b.gcda: its counts do not fit"));
	lacking = object_unproven(self->result.objects.items);
	EXPECT_TRUE(lacking && !lacking[0] && lacking[1]);
	free(lacking);
}

TEST_F(meaning, a_gcda_has_the_byte_order_of_the_target)
{
	static const uint8_t arcs[] = { 0x01, 0xa1, 0, 0, 0, 0, 0, 24, [27] = 2, [31] = 1 };
	static const uint8_t dropped_function[] = { 0x01, 0, 0, 0, 0, 0, 0, 0 };
	struct buffer file = {};
	struct gcda gcda;

	send_target(&self->sender, PROFBUF_TARGET_BIG_ENDIAN);
	send_image(&self->sender, 1, "one", "id", 5);
	send_layout(&self->sender, 1, 0, "/a.gcda", 7, 3);
	send_counts(&self->sender, 1, 0, "", (1ULL << 32) + 2, 1);
	send_seal(&self->sender, 0, "");
	READ(NULL);
	ASSERT_TRUE(object_gcda(&gcda, self->result.objects.items, &(struct gcno_finder){}));
	gcda_write(&gcda, &file);
	gcda_free(&gcda);
	EXPECT_EQ(0, memcmp(file.data, "gcdaB22*", 8));
	EXPECT_EQ(0, memcmp(file.data + 32, dropped_function, sizeof(dropped_function)));
	EXPECT_EQ(0, memcmp(file.data + 60, arcs, sizeof(arcs)));
	buffer_free(&file);
}

TEST_HARNESS_MAIN
