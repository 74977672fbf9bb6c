// SPDX-License-Identifier: GPL-2.0
/*
 * Holds what a later snapshot may no longer have until the destination acknowledges it:
 * closed intervals, and the totals of recordings that have ended.
 */
#include "lib/net/sender.h"

struct backlog_group {
	uint64_t recording;
	uint32_t interval; /* 0 for totals */
	uint64_t end; /* the offset of its end in this connection's stream; 0 if unsent */
	struct buffer frames; /* empty once it is discarded */
};

void backlog_add(struct backlog *backlog, const struct record *record)
{
	struct backlog_group *group = backlog->groups.count ? array_last(backlog->groups) : NULL;
	const struct key *key = &record->key;

	if (!group || group->recording != key->recording || group->interval != key->interval) {
		group = append(backlog->groups);
		*group = (struct backlog_group){ key->recording, key->interval };
		backlog->size += sizeof(*group);
	}
	backlog->size -= group->frames.capacity;
	frame_write(&group->frames, record, backlog->form);
	backlog->size += group->frames.capacity;
}

uint32_t backlog_first_interval(const struct backlog *backlog, uint64_t recording)
{
	for_each(group, backlog->groups)
		if (group->recording == recording && group->interval)
			return group->interval;
	return UINT32_MAX;
}

void backlog_send(struct backlog *backlog, struct sender_link *link)
{
	for_each(group, backlog->groups)
		if (!group->end)
			group->end = link_write(link, buffer_span(&group->frames));
}

static void discard(struct backlog *backlog, struct backlog_group *group)
{
	backlog->size -= sizeof(*group) + group->frames.capacity;
	buffer_free(&group->frames);
}

static void remove_discarded(struct backlog *backlog)
{
	size_t kept = 0;

	for_each(group, backlog->groups)
		if (group->frames.size)
			backlog->groups.items[kept++] = *group;
	backlog->groups.count = kept;
}

void backlog_acknowledge(struct backlog *backlog, uint64_t acked)
{
	for_each(group, backlog->groups)
		if (group->end && group->end <= acked)
			discard(backlog, group);
	remove_discarded(backlog);
}

void backlog_rewind(struct backlog *backlog)
{
	for_each(group, backlog->groups)
		group->end = 0;
}

static bool must_drop(const struct backlog *backlog, const struct backlog_group *group)
{
	return backlog->size > backlog->limit && group < array_end(backlog->groups) &&
	       group->frames.size;
}

/* Drops as many consecutive intervals as the limit asks for. Returns whether any was unsent. */
static bool drop_intervals(struct backlog *backlog, struct backlog_group *first)
{
	struct backlog_group *group = first;
	bool unsent = false;

	do {
		unsent |= !group->end;
		discard(backlog, group++);
	} while (must_drop(backlog, group) && group->interval == group[-1].interval + 1);

	message("the backlog is full: dropped intervals %u to %u of recording %016" PRIx64
		"; those that profbuf.ko keeps are sent later, and a larger --backlog keeps all",
		first->interval, group[-1].interval, first->recording);
	return unsent;
}

bool backlog_trim(struct backlog *backlog)
{
	bool unsent = false;

	for_each(group, backlog->groups)
		if (group->interval && must_drop(backlog, group))
			unsent |= drop_intervals(backlog, group);
	for_each(group, backlog->groups) {
		if (!must_drop(backlog, group))
			continue;
		message("the backlog is full: dropped the last totals of recording %016" PRIx64
			", which has ended; a larger --backlog would have kept them",
			group->recording);
		backlog->lost_totals = true;
		discard(backlog, group);
	}
	remove_discarded(backlog);
	return unsent;
}
