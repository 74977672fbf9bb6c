// SPDX-License-Identifier: GPL-2.0
/*
 * Chooses which builds of an image are used: the newest that the filter accepts, and any older
 * build of a firmware that holds other objects, as when each test is a firmware of its own.
 */
#include "lib/select/select.h"

struct candidate {
	struct build *build;
	struct set path_set;
	ARRAY(struct span) paths; /* of a firmware's objects; the keys of @path_set */
};

/* Counts name their object too, in case its layout is lost. */
static void note_paths(struct candidate *candidates, const struct selection *selection,
		       const struct group *group)
{
	for_each_value(record, group->records) {
		const struct build *build = selection_build(selection, &record->key);
		struct cursor cursor = cursor_of(record->payload);
		uint32_t type = record->key.type;
		struct candidate *candidate;
		struct span path;

		if (!build || !is_firmware(build) ||
		    (type != PROFBUF_RECORD_LAYOUT && type != PROFBUF_RECORD_COUNTS))
			continue;
		candidate = &candidates[build - selection->builds.items];
		path = cursor_string(&cursor);
		if (path.size && set_add(&candidate->path_set, path))
			*append(candidate->paths) = set_intern(&candidate->path_set, path)->key;
	}
}

static bool holds_all(const struct candidate *newer, const struct candidate *older)
{
	for_each(path, older->paths)
		if (!set_has(&newer->path_set, *path))
			return false;
	return true;
}

static int by_image(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return strcmp(a->build->name, b->build->name);
}

static int newest_first(const void *left, const void *right)
{
	const struct build *a = ((const struct candidate *)left)->build;
	const struct build *b = ((const struct candidate *)right)->build;

	if (!a->elf != !b->elf)
		return a->elf ? -1 : 1;
	return cmp_int(b->time, a->time) ?: cmp_int(b->arrival, a->arrival);
}

static void judge_older(const struct candidate *newest, const struct candidate *older)
{
	struct build *build = older->build;

	for (const struct candidate *newer = newest; newer < older; newer++) {
		const char *format =
			"%s: using the newest build, %s, and not the older %s; --build chooses";

		if (newer - newest == MAX_BUILDS_OF_AN_IMAGE) {
			build->superseded = true;
			diag_error(
				"%s: builds older than the newest %d are left out; --build chooses",
				build->name, MAX_BUILDS_OF_AN_IMAGE);
			return;
		}
		if (!newer->build->chosen || !holds_all(newer, older))
			continue;
		if (newer->build->elf)
			format = "%s: using the ELF file's build, %s, and not %s";
		else if (!newer->build->profiled)
			format = "%s: using build %s, and not the older %s; --build chooses";
		build->superseded = true;
		diag_note(format, build->name, newer->build->id, build->id);
		return;
	}
	build->chosen = true;
	diag_note(
		"%s: build %s holds other objects, so its counters are used too, but not its calls or samples",
		build->name, build->id);
}

/* The candidates are the builds of one image. */
static void choose_among(struct candidate *first, struct candidate *end, bool has_elf)
{
	const struct candidate *newest = NULL;

	qsort(first, end - first, sizeof(*first), newest_first);
	for (const struct candidate *candidate = first; candidate < end; candidate++) {
		struct build *build = candidate->build;

		/* A bootloader may go by its application's name, so each ELF file's build is used. */
		if (build->accepted && newest && !build->elf) {
			judge_older(newest, candidate);
		} else if (build->accepted) {
			newest = newest ?: candidate;
			build->chosen = true;
			build->profiled = !has_elf || build->elf || !is_firmware(build);
		}
	}
}

void builds_choose(struct selection *selection)
{
	AUTO_FREE ARRAY(struct candidate) candidates = {};
	bool firmware = false;

	if (selection->filter.every_build) {
		for_each(build, selection->builds)
			build->chosen = build->profiled = build->accepted;
		return;
	}
	for_each(build, selection->builds) {
		*append(candidates) = (struct candidate){ build };
		firmware |= is_firmware(build);
	}
	if (firmware && candidates.count > 1)
		for_each_loaded(recording, selection)
			for_each(group, recording->groups)
				note_paths(candidates.items, selection, group);
	for_each_run(first, end, candidates, by_image)
		choose_among(first, end, selection->filter.programs.count);
	for_each(candidate, candidates) {
		free(candidate->paths.items);
		set_free(&candidate->path_set);
	}
}
