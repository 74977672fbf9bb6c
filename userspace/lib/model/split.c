// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/limits.h"
#include "lib/base/paths.h"
#include "lib/model/batch.h"
#include "lib/model/layout.h"
#include "lib/model/split.h"

/* The least that a file or a folder takes on disk. */
#define BLOCK_SIZE 4096

/* A counter in a .gcda. */
#define COUNTER_SIZE 8

/* A record that writes nothing is still read again for each label. */
#define RECORD_WEIGHT 256
#define BYTE_WEIGHT 8

struct demand {
	uint64_t files; /* and folders; a .gcno is a link, and does not count */
	uint64_t bytes; /* beside their blocks */
};

/* At least as many as the folders that @name needs and @previous did not. */
static size_t new_folders(const char *name, const char *previous)
{
	size_t common = 0;

	while (name[common] && name[common] == previous[common])
		common++;
	return path_depth(name + common);
}

static void add_group(struct demand *demand, const struct selection *selection,
		      const struct group *group)
{
	char *previous = must(strdup(""));

	for (size_t i = 0; i < group->count; i++) {
		const struct record *record = &group->slots[i]->record;
		const struct key *key = &record->key;
		const struct build *build = selection_build(selection, key->recording, key->image);
		struct layout layout;
		char *path, *name;

		demand->bytes += RECORD_WEIGHT;
		if (key->type != PROFBUF_RECORD_COUNTS)
			demand->bytes += BYTE_WEIGHT * record->payload.size;
		if (key->type != PROFBUF_RECORD_LAYOUT || !build ||
		    !(build->chosen || build->superseded) || !layout_parse(record, &layout))
			continue;
		path = span_text(layout.path);
		name = path_confine(path);
		demand->files += 1 + new_folders(name, previous);
		demand->bytes += COUNTER_SIZE * (uint64_t)layout.counter_count;
		free(path);
		free(previous);
		previous = name;
	}
	free(previous);
}

static void add_recording(struct demand *sum, struct demand *shared,
			  const struct selection *selection, const struct recording *recording)
{
	for (size_t i = 0; i < recording->group_count; i++) {
		const struct group *group = &recording->groups[i];

		if (!group->interval)
			add_group(&shared[recording - selection->recordings], selection, group);
		else if (group->chosen)
			add_group(sum, selection, group);
	}
}

/* Interval 0 describes the images, and goes into each label that the recording has. */
static struct demand measure(const struct labels *labels, const struct selection *selection)
{
	struct demand *shared = xcalloc(selection->recording_count, sizeof(*shared)), sum = {};

	for (struct batch batch = {}; batch_next(&batch, selection);)
		for (size_t i = 0; i < batch.part.recording_count; i++)
			add_recording(&sum, shared, selection, &batch.part.recordings[i]);
	for (size_t i = 0; i < labels->count; i++) {
		const struct interval *intervals = labels->list[i].intervals;

		sum.files += 2; /* its folder, and the file that names it */
		for (size_t j = 0; j < labels->list[i].count; j++) {
			const struct recording *recording = intervals[j].recording;

			if (j && recording == intervals[j - 1].recording)
				continue;
			sum.files += shared[recording - selection->recordings].files;
			sum.bytes += shared[recording - selection->recordings].bytes;
		}
	}
	free(shared);
	return sum;
}

bool split_is_within_limits(const struct labels *labels, const struct selection *selection,
			    struct findings *findings)
{
	struct demand demand = measure(labels, selection);
	uint64_t allowed = allowed_split_bytes(selection->bytes);
	uint64_t bytes = demand.bytes + BLOCK_SIZE * demand.files;

	if (demand.files <= MAX_SPLIT_FILES && bytes <= allowed)
		return true;
	findings_add(findings, FINDING_PARTIAL,
		     "%zu labels would take about %" PRIu64 " files and %" PRIu64
		     " MiB, past the limit of %lu files or %" PRIu64
		     " MiB for a capture of this size; choose with --label or --image",
		     labels->count, demand.files, bytes >> 20, MAX_SPLIT_FILES, allowed >> 20);
	return false;
}
