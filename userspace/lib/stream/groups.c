// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/stream/groups.h"

struct tally {
	uint64_t records;
	uint32_t digest;
	bool newer; /* than the seal */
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
	       (!group->own_snapshot || record->snapshot == group->sealed_by->snapshot);
}

static struct tally count_records(const struct group *group)
{
	struct tally tally = {};

	for (size_t i = 0; i < group->count; i++) {
		const struct record *record = &group->slots[i]->record;

		if (!group_holds(group, record))
			continue;
		tally.records++;
		tally.digest += record->hash;
		tally.newer |= record->snapshot > group->sealed_by->snapshot;
	}
	return tally;
}

static enum verdict compare_with_seal(const struct group *group)
{
	struct tally tally = count_records(group);

	if (tally.records == group->seal.records && tally.digest == group->seal.digest)
		return VERDICT_COMPLETE;
	if (tally.records < group->seal.records)
		return VERDICT_LOST;
	return tally.newer ? VERDICT_UNFINISHED : VERDICT_PATCHED;
}

const struct record *seal_find(struct slot *const *slots, size_t count, struct seal *seal)
{
	for (size_t i = 0; i < count; i++) {
		const struct record *record = &slots[i]->record;

		if (record->key.type == PROFBUF_RECORD_SEAL && seal_parse(record, seal))
			return record;
	}
	*seal = (struct seal){};
	return NULL;
}

static enum verdict judge(struct group *group)
{
	group->sealed_by = seal_find(group->slots, group->count, &group->seal);
	if (!group->sealed_by)
		return VERDICT_LOST;

	group->snapshot = group->sealed_by->snapshot;
	group->own_snapshot = group->seal.flags & PROFBUF_SEAL_CLOSED;
	if (group->own_snapshot && compare_with_seal(group) == VERDICT_COMPLETE)
		return VERDICT_COMPLETE;
	group->own_snapshot = false;
	if (!group->cumulative || !(group->seal.flags & PROFBUF_SEAL_CLOSED) ||
	    compare_with_seal(group) == VERDICT_COMPLETE)
		return compare_with_seal(group);

	/* With a dump's record in place of the mark's, the next interval would get the rest. */
	group->own_snapshot = true;
	return VERDICT_LOST;
}

static void report(const struct group *group, uint64_t recording, struct findings *findings)
{
	char *name;

	if (group->verdict == VERDICT_COMPLETE)
		return;
	if (group->interval)
		name = xasprintf("interval %u of recording %016" PRIx64, group->interval,
				 recording);
	else
		name = xasprintf("recording %016" PRIx64, recording);

	if (group->verdict == VERDICT_PATCHED)
		findings_add(
			findings, FINDING_WARNING,
			"%s: earlier snapshots fill holes in the last, so some counts are older",
			name);
	else if (group->verdict == VERDICT_UNFINISHED)
		findings_add(findings, FINDING_WARNING,
			     "%s: the last update is unfinished, so some counts are older", name);
	else if (group->unclosed)
		findings_add(findings, FINDING_PARTIAL,
			     "%s: its mark is lost, and with it the counts since the dump before",
			     name);
	else if (group->sealed_by)
		findings_add(findings, FINDING_PARTIAL,
			     "%s: only %" PRIu64 " of %" PRIu64
			     " records are intact; take the capture again",
			     name, count_records(group).records, group->seal.records);
	else
		findings_add(findings, FINDING_PARTIAL,
			     "%s: its end is cut off or damaged; take the capture again", name);
	free(name);
}

/* Firmware announces an interval before it has sent that interval's counts. */
static bool awaits_seal(const struct group *groups, size_t count, uint32_t last)
{
	for (size_t i = 1; i < count; i++) {
		if (groups[i].interval != last - 1 || !groups[i].sealed_by)
			continue;
		return !(groups[i].sealed_by->flags & PROFBUF_HEAD_DETAIL) &&
		       (i + 1 == count || groups[i + 1].interval != last ||
			!groups[i + 1].sealed_by);
	}
	return false;
}

/* A dump from before a mark lacks the rest of that interval. */
static bool lacks_mark(const struct group *group, uint32_t last)
{
	return group->interval < last && group->sealed_by &&
	       !(group->sealed_by->flags & PROFBUF_HEAD_DETAIL) &&
	       !(group->seal.flags & PROFBUF_SEAL_CLOSED);
}

/* Holds the groups from interval @needed on against the range that the seal of interval 0 announces. */
static enum verdict judge_range(struct group *groups, size_t count, uint32_t needed,
				uint64_t recording, struct findings *findings)
{
	uint32_t first = groups->seal.first > needed ? groups->seal.first : needed;
	uint32_t last = groups->seal.last;
	uint64_t missing = first <= last ? last - first + 1 : 0;
	bool awaited = missing && awaits_seal(groups, count, last), begun = false;

	if (groups->interval) {
		report(&(struct group){ .verdict = VERDICT_LOST }, recording, findings);
		return VERDICT_LOST;
	}
	for (size_t i = 1; i < count; i++) {
		missing -= groups[i].interval >= first && groups[i].interval <= last;
		groups[i].unclosed = lacks_mark(&groups[i], last);
		if (groups[i].unclosed)
			groups[i].verdict = VERDICT_LOST;
		if (awaited && groups[i].interval == last) {
			groups[i].verdict = VERDICT_UNFINISHED;
			begun = true;
		}
	}
	if (!missing)
		return VERDICT_COMPLETE;
	if (missing == 1 && awaited && !begun) {
		report(&(struct group){ .interval = last, .verdict = VERDICT_UNFINISHED },
		       recording, findings);
		return VERDICT_UNFINISHED;
	}
	findings_add(findings, FINDING_PARTIAL,
		     "recording %016" PRIx64 " lacks %" PRIu64
		     " of its intervals %u to %u; give the whole capture",
		     recording, missing, first, last);
	return VERDICT_LOST;
}

static bool check_records(struct slot *const *slots, size_t count, struct findings *findings)
{
	const struct key *clash = NULL, *unknown = NULL;

	for (size_t i = 0; i < count; i++) {
		const struct record *record = &slots[i]->record;

		if (slots[i]->rival)
			clash = &record->key;
		if (record->flags & PROFBUF_HEAD_REQUIRED && !record_is_known(record))
			unknown = &record->key;
	}
	if (clash)
		findings_add(findings, FINDING_PARTIAL,
			     "recording %016" PRIx64
			     " comes from two targets or boots; give each an id of its own",
			     clash->recording);
	if (unknown)
		findings_add(findings, FINDING_PARTIAL,
			     "recording %016" PRIx64
			     " needs records of unknown type %u; use a newer profbuf",
			     unknown->recording, unknown->type);
	return !clash;
}

static bool has_cumulative(struct slot *const *slots, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (record_is_cumulative(&slots[i]->record) && record_is_known(&slots[i]->record))
			return true;
	return false;
}

/* The last snapshot that has all its records also has the counts of every interval before it. */
static uint32_t first_needed(const struct group *groups, size_t count)
{
	while (count--)
		if (groups[count].cumulative && groups[count].verdict != VERDICT_LOST)
			return groups[count].interval;
	return 1;
}

static bool follows_gap(const struct group *groups, size_t index)
{
	const struct group *before = index ? &groups[index - 1] : NULL;

	if (!groups[index].cumulative || groups[index].interval == 1)
		return false;
	return !before || before->interval + 1 != groups[index].interval ||
	       before->verdict != VERDICT_COMPLETE || !(before->seal.flags & PROFBUF_SEAL_CLOSED);
}

static void report_gap(const struct group *group, bool totals, uint64_t recording,
		       struct findings *findings)
{
	char *label = span_text(group->seal.label);

	if (!totals)
		findings_add(
			findings, FINDING_PARTIAL,
			"interval %u ('%s') of recording %016" PRIx64
			": the mark before it is lost or damaged, so counts that could be that one's are left out",
			group->interval, label, recording);
	else
		findings_add(
			findings, FINDING_NOTE,
			"recording %016" PRIx64
			": a mark is lost or damaged; later snapshots give its counts to the totals",
			recording);
	free(label);
}

enum verdict groups_judge(struct slot *const *slots, size_t count, bool totals,
			  struct group **groups, size_t *group_count, struct findings *findings)
{
	bool cumulative = has_cumulative(slots, count);
	uint64_t recording = slots[0]->record.key.recording;
	struct group *list = NULL;
	size_t length = 0, end;
	enum verdict worst;
	uint32_t needed;

	for (size_t start = 0; start < count; start = end) {
		struct group *group = append(list, length);
		uint32_t interval = slots[start]->record.key.interval;

		for (end = start; end < count && slots[end]->record.key.interval == interval;)
			end++;
		*group = (struct group){ .interval = interval,
					 .slots = slots + start,
					 .count = end - start,
					 .cumulative = cumulative && interval };
		group->verdict = judge(group);
		group->follows_gap = follows_gap(list, length - 1);
	}

	needed = totals ? first_needed(list, length) : 1;
	worst = length ? judge_range(list, length, needed, recording, findings) : VERDICT_LOST;
	for (size_t i = 0; i < length; i++) {
		if (!list[i].interval || list[i].interval >= needed) {
			report(&list[i], recording, findings);
			if (list[i].verdict > worst)
				worst = list[i].verdict;
		}
		if (list[i].follows_gap) {
			report_gap(&list[i], totals, recording, findings);
			list[i].verdict = VERDICT_LOST;
		}
	}
	*groups = list;
	*group_count = length;
	return check_records(slots, count, findings) ? worst : VERDICT_LOST;
}

uint32_t groups_folded(const struct group *groups, size_t count)
{
	uint32_t folded;

	if (!count || groups->interval || !groups->seal.first)
		return 0;
	folded = groups->seal.first - 1;
	for (size_t i = 1; i < count && groups[i].interval < groups->seal.first; i++)
		folded--;
	return folded;
}
