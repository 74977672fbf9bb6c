// SPDX-License-Identifier: GPL-2.0
/*
 * Judges whether a recording is whole. The records of each interval form a group, which is
 * compared with the number and the hash that its seal gives.
 */
#include "lib/capture/capture.h"

/* What a group holds, in the terms of its seal. */
struct checksum {
	uint64_t records;
	uint32_t digest;
	bool newer; /* a record is from a later snapshot than the seal */
};

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = {
		[VERDICT_COMPLETE] = "complete",
		[VERDICT_PATCHED] = "patched",
		[VERDICT_UNFINISHED] = "unfinished",
		[VERDICT_LOST] = "partial",
	};

	return names[verdict];
}

bool group_holds(const struct group *group, const struct record *record)
{
	return record != group->sealed_by &&
	       (!group->own_snapshot || record->snapshot == group->snapshot);
}

static struct checksum sum_records(const struct group *group)
{
	struct checksum sum = {};

	for_each_value(record, group->records) {
		if (!group_holds(group, record))
			continue;
		sum.records++;
		sum.digest += record->hash;
		sum.newer |= record->snapshot > group->snapshot;
	}
	return sum;
}

static enum verdict compare_with_seal(const struct group *group)
{
	struct checksum sum = sum_records(group);

	if (sum.records == group->seal.records && sum.digest == group->seal.digest)
		return VERDICT_COMPLETE;
	if (sum.records < group->seal.records)
		return VERDICT_LOST;
	return sum.newer ? VERDICT_UNFINISHED : VERDICT_PATCHED;
}

const struct record *seal_find(struct records records, struct seal *seal)
{
	for_each_value(record, records)
		if (seal_parse(record, seal))
			return record;
	*seal = (struct seal){};
	return NULL;
}

static bool is_closed(const struct group *group)
{
	return group->seal.flags & PROFBUF_SEAL_CLOSED;
}

static enum verdict judge(struct group *group)
{
	enum verdict verdict;

	group->sealed_by = seal_find(group->records, &group->seal);
	if (!group->sealed_by)
		return VERDICT_LOST;

	group->snapshot = group->sealed_by->snapshot;
	group->own_snapshot = is_closed(group);
	if (group->own_snapshot && compare_with_seal(group) == VERDICT_COMPLETE)
		return VERDICT_COMPLETE;
	group->own_snapshot = false;
	verdict = compare_with_seal(group);
	if (!group->cumulative || !is_closed(group) || verdict == VERDICT_COMPLETE)
		return verdict;

	/* With a dump's record in place of the mark's, the next interval would get the rest. */
	group->own_snapshot = true;
	return VERDICT_LOST;
}

static void report(const struct group *group, uint64_t recording)
{
	AUTO_FREE char *name = NULL;

	if (group->verdict == VERDICT_COMPLETE)
		return;
	if (group->interval)
		name = xasprintf("interval %u of recording %016" PRIx64, group->interval,
				 recording);
	else
		name = xasprintf("recording %016" PRIx64, recording);

	if (group->verdict == VERDICT_PATCHED)
		diag_warning(
			"%s: earlier snapshots fill holes in the last, so some counts are older",
			name);
	else if (group->verdict == VERDICT_UNFINISHED)
		diag_warning("%s: the last update is unfinished, so some counts are older", name);
	else if (group->unclosed)
		diag_error("%s: its mark is lost, and with it the counts since the dump before",
			   name);
	else if (group->sealed_by)
		diag_error("%s: only %" PRIu64 " of %" PRIu64
			   " records are intact; take the capture again",
			   name, sum_records(group).records, group->seal.records);
	else
		diag_error("%s: its end is cut off or damaged; take the capture again", name);
}

/* Firmware that sends snapshots for ever says so at the start of each, and is always cut off. */
static bool is_expected(enum verdict verdict, struct groups groups)
{
	return verdict == VERDICT_UNFINISHED && !groups.items->interval &&
	       groups.items->seal.flags & PROFBUF_SEAL_PERIODIC;
}

/* Linux flags its intervals as details of the totals. Firmware's intervals are the totals. */
static bool is_sealed_by_firmware(const struct group *group)
{
	return group->interval && group->sealed_by &&
	       !(group->sealed_by->flags & PROFBUF_HEAD_DETAIL);
}

/* Firmware announces an interval before it has sent that interval's counts. */
static bool awaits_seal(struct groups groups, uint32_t last)
{
	for_each(group, groups)
		if (group->interval == last - 1 && is_sealed_by_firmware(group))
			return group == array_last(groups) || group[1].interval != last ||
			       !group[1].sealed_by;
	return false;
}

/* Compares the groups from interval @needed on with the range that interval 0's seal announces. */
static enum verdict judge_range(struct groups groups, uint32_t needed, uint64_t recording)
{
	uint32_t first = MAX(groups.items->seal.first, needed), last = groups.items->seal.last;
	uint64_t missing = first <= last ? last - first + 1 : 0;
	bool awaited = missing && awaits_seal(groups, last), begun = false;

	if (groups.items->interval) {
		report(&(struct group){ .verdict = VERDICT_LOST }, recording);
		return VERDICT_LOST;
	}
	for_each(group, groups) {
		missing -= group->interval >= first && group->interval <= last;
		/* A dump from before a mark lacks the rest of that interval. */
		group->unclosed =
			group->interval < last && is_sealed_by_firmware(group) && !is_closed(group);
		if (group->unclosed)
			group->verdict = VERDICT_LOST;
		if (awaited && group->interval == last) {
			group->verdict = VERDICT_UNFINISHED;
			begun = true;
		}
	}
	if (!missing)
		return VERDICT_COMPLETE;
	if (missing == 1 && awaited && !begun) {
		if (!is_expected(VERDICT_UNFINISHED, groups))
			report(&(struct group){ .interval = last, .verdict = VERDICT_UNFINISHED },
			       recording);
		return VERDICT_UNFINISHED;
	}
	diag_error("recording %016" PRIx64 " lacks %" PRIu64
		   " of its intervals %u to %u; give the whole capture",
		   recording, missing, first, last);
	return VERDICT_LOST;
}

/* Returns false if two records conflict. */
static bool check_records(struct records records)
{
	const struct key *clash = NULL, *unknown = NULL;

	for_each_value(record, records) {
		if (record->conflict)
			clash = &record->key;
		if (record->flags & PROFBUF_HEAD_REQUIRED && !record_is_known(record))
			unknown = &record->key;
	}
	if (clash)
		diag_error("recording %016" PRIx64
			   " comes from two targets or boots; give each an id of its own",
			   clash->recording);
	if (unknown)
		diag_error("recording %016" PRIx64
			   " needs records of unknown type %u; use a newer profbuf",
			   unknown->recording, unknown->type);
	return !clash;
}

static bool has_cumulative(struct records records)
{
	for_each_value(record, records)
		if (record_is_cumulative(record) && record_is_known(record))
			return true;
	return false;
}

/* The last snapshot that has all its records also has the counts of every interval before it. */
static uint32_t first_needed(struct groups groups)
{
	uint32_t needed = 1;

	for_each(group, groups)
		if (group->cumulative && group->verdict != VERDICT_LOST)
			needed = group->interval;
	return needed;
}

static bool follows_gap(const struct group *group, const struct group *before)
{
	if (!group->cumulative || group->interval == 1)
		return false;
	return !before || before->interval + 1 != group->interval ||
	       before->verdict != VERDICT_COMPLETE || !is_closed(before);
}

static void report_gap(const struct group *group, bool totals, uint64_t recording)
{
	AUTO_FREE char *label = span_text(group->seal.label);

	if (totals)
		diag_note(
			"recording %016" PRIx64
			": a mark is lost or damaged; later snapshots give its counts to the totals",
			recording);
	else
		diag_error(
			"interval %u ('%s') of recording %016" PRIx64
			": the mark before it is lost or damaged, so counts that could be that one's are left out",
			group->interval, label, recording);
}

enum verdict groups_judge(struct groups *groups, struct records records, bool totals)
{
	uint64_t recording = records.items[0]->key.recording;
	bool cumulative = has_cumulative(records);
	enum verdict worst;
	uint32_t needed;

	for_each_run(first, end, records, records_compare_intervals) {
		struct group *group = append(*groups);

		*group = (struct group){ .interval = (*first)->key.interval,
					 .records = { first, end - first },
					 .cumulative = cumulative && (*first)->key.interval };
		group->verdict = judge(group);
		group->follows_gap = follows_gap(group, groups->count > 1 ? group - 1 : NULL);
	}

	if (!groups->count)
		return VERDICT_COMPLETE;
	needed = totals ? first_needed(*groups) : 1;
	worst = judge_range(*groups, needed, recording);
	for_each(group, *groups) {
		if (!group->interval || group->interval >= needed) {
			if (!is_expected(group->verdict, *groups))
				report(group, recording);
			worst = MAX(worst, group->verdict);
		}
		if (group->follows_gap) {
			report_gap(group, totals, recording);
			group->verdict = VERDICT_LOST;
		}
	}
	return check_records(records) ? worst : VERDICT_LOST;
}

void capture_judge(struct capture *capture)
{
	capture_sort(capture);
	for_each_run(first, end, capture->records, records_compare_recordings) {
		AUTO_FREE struct groups groups = {};

		groups_judge(&groups, (struct records){ first, end - first }, true);
	}
}

uint32_t groups_folded(struct groups groups)
{
	uint32_t first = groups.items->interval ? 0 : groups.items->seal.first;
	uint32_t folded = sub_saturating(first, 1);

	for_each(group, groups)
		folded -= group->interval && group->interval < first;
	return folded;
}
