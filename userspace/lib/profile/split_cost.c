// SPDX-License-Identifier: GPL-2.0
/*
 * Estimates what "extract --split" would write, in no longer than reading the capture took. Every
 * label gets a file for every object, which is the product of two numbers that are cheap to claim.
 */
#include "lib/profile/coverage.h"

/* The least that a file or a folder takes on disk. */
#define BLOCK_SIZE 4096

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
	AUTO_FREE char *name = xstrdup("");

	for_each_value(record, group->records) {
		const struct build *build = selection_build(selection, &record->key);
		AUTO_FREE char *path = NULL;
		AUTO_FREE char *previous = NULL;
		struct layout layout;

		demand->bytes += RECORD_WEIGHT;
		if (record->key.type != PROFBUF_RECORD_COUNTS)
			demand->bytes += BYTE_WEIGHT * record->payload.size;
		if (record->key.type != PROFBUF_RECORD_LAYOUT || !build ||
		    !(build->chosen || build->superseded) || !layout_parse(record, &layout))
			continue;
		previous = name;
		path = span_text(layout.path);
		name = path_confine(path);
		demand->files += 1 + new_folders(name, previous);
		demand->bytes += sizeof(uint64_t) * layout.counter_count;
	}
}

/* Interval 0 describes the images, and goes into each label that the recording has. */
static struct demand measure(const struct labels *labels, const struct selection *selection)
{
	AUTO_FREE struct demand *shared = xcalloc(selection->recordings.count, sizeof(*shared));
	const struct recording *recordings = selection->recordings.items;
	struct demand sum = {};

	for_each_loaded(recording, selection) {
		for_each(group, recording->groups) {
			if (!group->interval)
				add_group(&shared[recording - recordings], selection, group);
			else if (group->chosen)
				add_group(&sum, selection, group);
		}
	}
	for_each(label, labels->list) {
		sum.files += 2; /* its folder, and the file that names it */
		for_each(interval, label->intervals) {
			if (interval > label->intervals.items &&
			    interval->recording == interval[-1].recording)
				continue;
			sum.files += shared[interval->recording - recordings].files;
			sum.bytes += shared[interval->recording - recordings].bytes;
		}
	}
	return sum;
}

bool split_is_within_limits(const struct labels *labels, const struct selection *selection)
{
	struct demand demand = measure(labels, selection);
	uint64_t allowed = allowed_split_bytes(selection->bytes);
	uint64_t bytes = demand.bytes + BLOCK_SIZE * demand.files;

	if (demand.files <= MAX_SPLIT_FILES && bytes <= allowed)
		return true;
	diag_error("%zu labels would take about %" PRIu64 " files and %" PRIu64
		   " MiB, past the limit of %lu files or %" PRIu64
		   " MiB for a capture of this size; choose with --label or --image",
		   labels->list.count, demand.files, bytes >> 20, MAX_SPLIT_FILES, allowed >> 20);
	return false;
}
