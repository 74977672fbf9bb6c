// SPDX-License-Identifier: GPL-2.0
/*
 * Brings the records of a selection into memory, a few recordings at a time. Whatever adds
 * them up does so batch by batch. A capture that is all in memory is a single batch.
 */
#include "lib/select/select.h"

static void store_records(struct spool *spool, struct group *group, enum spooled kind,
			  struct records records)
{
	for_each_value(record, records)
		spool_write(spool, &group->stored, kind, record);
}

static void unload(struct group *group)
{
	group->records = (struct records){};
	group->sealed_by = NULL;
}

void batch_store(struct selection *selection, struct recording *recording, struct capture *capture)
{
	struct spool *spool = selection->capture->spool;
	struct records before = {};
	uint64_t size = 0;

	if (capture->proofs)
		capture_sort(capture->proofs);
	for_each(group, recording->groups) {
		struct records own = capture_interval(capture, recording->id, group->interval);

		/* Proving an interval takes the seal before it, even if that one is not chosen. */
		for_each_value(record, before)
			if (record->key.type == PROFBUF_RECORD_SEAL)
				spool_write(spool, &group->stored, SPOOLED_WINNER, record);
		store_records(spool, group, SPOOLED_WINNER, own);
		store_records(spool, group, SPOOLED_PROOF,
			      capture_interval(capture->proofs, recording->id, group->interval));
		if (group->cumulative)
			store_records(spool, group, SPOOLED_DELTA, group->records);
		group->seal.label = set_intern(&selection->names, group->seal.label)->key;
		unload(group);
		before = own;
		size += group->stored.size;
	}
	selection->batch_size = MAX(selection->batch_size, size);
}

static void attach_records(struct batch *batch, uint64_t recording, struct group *group)
{
	group->records = capture_interval(&batch->capture, recording, group->interval);
	group->sealed_by = seal_find(group->records, &(struct seal){});
	if (group->cumulative)
		group->records = capture_interval(&batch->deltas, recording, group->interval);
}

static void load(struct batch *batch, const struct selection *selection)
{
	struct selection *part = &batch->part;
	uint64_t size = 0;

	part->capture = &batch->capture;
	part->recordings.items += batch->next;
	part->recordings.count = 0;
	do {
		part->recordings.count++;
		for_each(group, array_last(part->recordings)->groups) {
			spool_load(selection->capture->spool, group->stored, &batch->capture,
				   &batch->deltas);
			size += group->stored.size;
		}
	} while (array_end(part->recordings) < array_end(selection->recordings) &&
		 size < selection->batch_size);

	capture_sort(&batch->capture);
	capture_sort(&batch->deltas);
	for_each(recording, part->recordings)
		for_each(group, recording->groups)
			attach_records(batch, recording->id, group);
}

static void release(struct batch *batch)
{
	if (batch->spooled)
		for_each(recording, batch->part.recordings)
			for_each(group, recording->groups)
				unload(group);
	for_each(build, batch->part.builds) {
		free(build->records.items);
		build->records = (struct records){};
	}
	free(batch->part.orphans.items);
	capture_free(&batch->capture);
	capture_free(&batch->deltas);
}

bool batch_next(struct batch *batch, const struct selection *selection)
{
	release(batch);
	if (batch->next == selection->recordings.count)
		return false;
	batch->part = *selection;
	batch->spooled = spool_size(selection->capture);
	if (batch->spooled)
		load(batch, selection);
	batch->next += batch->part.recordings.count;
	return true;
}

static void list_group(struct selection *part, const struct group *group)
{
	for_each_value(record, group->records) {
		struct build *build = selection_build(part, &record->key);

		if (!selection_wants(part, group, record))
			continue;
		if (build)
			*append(build->records) = record;
		else if (record->key.type == PROFBUF_RECORD_LAYOUT)
			*append(part->orphans) = record;
	}
}

bool batch_next_by_build(struct batch *batch, const struct selection *selection)
{
	if (!batch_next(batch, selection))
		return false;
	for_each(recording, batch->part.recordings)
		for_each(group, recording->groups)
			list_group(&batch->part, group);
	return true;
}
