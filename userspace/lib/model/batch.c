// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/model/batch.h"

/* The slots of one group in a sorted capture. */
struct run {
	struct slot *const *slots;
	size_t count;
};

/* Groups must be asked for in order. *@next begins as 0. */
static struct run find_run(const struct capture *capture, size_t *next, uint64_t recording,
			   const struct group *group)
{
	const struct key first = { .recording = recording, .interval = group->interval };
	struct run run = {};

	for (; capture && *next < capture->count; ++*next) {
		const struct key *key = &capture->slots[*next]->record.key;

		if (key_compare(key, &first) < 0)
			continue;
		if (key->recording != recording || key->interval != group->interval)
			break;
		if (!run.count++)
			run.slots = capture->slots + *next;
	}
	return run;
}

static void store_run(struct spool *spool, struct group *group, enum spooled kind, struct run run)
{
	for (size_t i = 0; i < run.count; i++)
		spool_write(spool, &group->stored, kind, run.slots[i]);
}

static void unload(struct group *group)
{
	group->slots = NULL;
	group->count = 0;
	group->sealed_by = NULL;
}

void batch_store(struct selection *selection, struct recording *recording, struct capture *capture)
{
	struct spool *spool = selection->capture->spool;
	uint64_t id = recording->id, size = 0;
	size_t next = 0, next_proof = 0;
	struct run before = {};

	if (capture->proofs)
		capture_sort(capture->proofs);
	for (size_t i = 0; i < recording->group_count; i++) {
		struct group *group = &recording->groups[i];
		struct run own = find_run(capture, &next, id, group);

		/* whole.c looks at the mark before an interval, even if that is all that is chosen. */
		for (size_t j = 0; j < before.count; j++)
			if (before.slots[j]->record.key.type == PROFBUF_RECORD_SEAL)
				spool_write(spool, &group->stored, SPOOLED_WINNER, before.slots[j]);
		store_run(spool, group, SPOOLED_WINNER, own);
		store_run(spool, group, SPOOLED_PROOF,
			  find_run(capture->proofs, &next_proof, id, group));
		if (group->cumulative)
			store_run(spool, group, SPOOLED_DELTA,
				  (struct run){ group->slots, group->count });
		pool_keep(&selection->names, &group->seal.label);
		unload(group);
		before = own;
		size += group->stored.size;
	}
	if (size > selection->batch_size)
		selection->batch_size = size;
}

static void attach_groups(struct batch *batch)
{
	size_t next = 0, next_delta = 0;

	capture_sort(&batch->capture);
	capture_sort(&batch->deltas);
	for (size_t i = 0; i < batch->part.recording_count; i++) {
		const struct recording *recording = &batch->part.recordings[i];

		for (size_t j = 0; j < recording->group_count; j++) {
			struct group *group = &recording->groups[j];
			struct run run = find_run(&batch->capture, &next, recording->id, group);
			struct seal seal;

			group->sealed_by = seal_find(run.slots, run.count, &seal);
			if (group->cumulative)
				run = find_run(&batch->deltas, &next_delta, recording->id, group);
			group->slots = run.slots;
			group->count = run.count;
		}
	}
}

static void load(struct batch *batch, const struct selection *selection)
{
	struct selection *part = &batch->part;
	size_t left = selection->recording_count - batch->next;
	uint64_t size = 0;

	part->capture = &batch->capture;
	part->recordings += batch->next;
	part->recording_count = 0;
	do {
		const struct recording *recording = &part->recordings[part->recording_count++];

		for (size_t i = 0; i < recording->group_count; i++) {
			spool_load(selection->capture->spool, recording->groups[i].stored,
				   &batch->capture, &batch->deltas);
			size += recording->groups[i].stored.size;
		}
	} while (part->recording_count < left && size < selection->batch_size);
	attach_groups(batch);
}

static void release(struct batch *batch)
{
	struct selection *part = &batch->part;

	for (size_t i = 0; batch->fleeting && i < part->recording_count; i++)
		for (size_t j = 0; j < part->recordings[i].group_count; j++)
			unload(&part->recordings[i].groups[j]);
	for (size_t i = 0; i < part->build_count; i++) {
		free(part->builds[i].records);
		part->builds[i].records = NULL;
		part->builds[i].record_count = 0;
	}
	free(part->orphans);
	capture_free(&batch->capture);
	capture_free(&batch->deltas);
}

bool batch_next(struct batch *batch, const struct selection *selection)
{
	release(batch);
	if (batch->next == selection->recording_count)
		return false;
	batch->part = *selection;
	batch->fleeting = spool_size(selection->capture);
	if (batch->fleeting)
		load(batch, selection);
	batch->next += batch->part.recording_count;
	return true;
}

static void list_group(struct selection *part, const struct group *group)
{
	for (size_t i = 0; i < group->count; i++) {
		const struct record *record = &group->slots[i]->record;
		struct build *build;

		if (!selection_wants(part, group, record))
			continue;
		build = selection_build(part, record->key.recording, record->key.image);
		if (build)
			*append(build->records, build->record_count) = record;
		else if (record->key.type == PROFBUF_RECORD_LAYOUT)
			*append(part->orphans, part->orphan_count) = record;
	}
}

bool batch_next_by_build(struct batch *batch, const struct selection *selection)
{
	struct selection *part = &batch->part;

	if (!batch_next(batch, selection))
		return false;
	for (size_t i = 0; i < part->recording_count; i++)
		for (size_t j = 0; j < part->recordings[i].group_count; j++)
			list_group(part, &part->recordings[i].groups[j]);
	return true;
}
