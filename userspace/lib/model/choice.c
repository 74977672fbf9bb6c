// SPDX-License-Identifier: GPL-2.0
/*
 * Which builds of an image are used. Documentation/extract.md states the rules.
 */
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/limits.h"
#include "lib/elf/elffile.h"
#include "lib/model/batch.h"
#include "lib/model/builds.h"

struct candidate {
	struct build *build;
	bool accepted; /* by the filter */
	struct span *paths; /* of a firmware's objects; sorted */
	size_t path_count;
	struct pool pool; /* holds them */
};

static bool is_firmware(const struct build *build)
{
	return build->flags & PROFBUF_IMAGE_ELF_ADDRESSES;
}

static int by_path(const void *a, const void *b)
{
	return span_compare(*(const struct span *)a, *(const struct span *)b);
}

/* Counts name their object too, in case its layout is lost. */
static void note_paths(struct candidate *candidates, const struct selection *selection,
		       const struct group *group)
{
	for (size_t i = 0; i < group->count; i++) {
		const struct record *record = &group->slots[i]->record;
		const struct key *key = &record->key;
		const struct build *build = selection_build(selection, key->recording, key->image);
		struct cursor cursor = record_cursor(record);
		struct candidate *candidate;
		struct span path;

		if (!build || !is_firmware(build) ||
		    (key->type != PROFBUF_RECORD_LAYOUT && key->type != PROFBUF_RECORD_COUNTS))
			continue;
		candidate = &candidates[build - selection->builds];
		path = cursor_string(&cursor);
		if (path.size && pool_keep(&candidate->pool, &path))
			*append(candidate->paths, candidate->path_count) = path;
	}
}

static bool holds_all(const struct candidate *newer, const struct candidate *older)
{
	for (size_t i = 0; i < older->path_count; i++)
		if (!newer->path_count || !bsearch(&older->paths[i], newer->paths,
						   newer->path_count, sizeof(struct span), by_path))
			return false;
	return true;
}

static int newest_first(const void *left, const void *right)
{
	const struct build *a = ((const struct candidate *)left)->build;
	const struct build *b = ((const struct candidate *)right)->build;

	if (!a->elf != !b->elf)
		return a->elf ? -1 : 1;
	if (a->time != b->time)
		return compare_numbers(b->time, a->time);
	return compare_numbers(b->arrival, a->arrival);
}

static void judge_older(const struct candidate *first, const struct candidate *older,
			struct findings *findings)
{
	struct build *build = older->build;

	for (const struct candidate *newer = first; newer < older; newer++) {
		const char *format =
			"%s: using the newest build, %s, and not the older %s; --build chooses";

		if (newer - first == MAX_BUILDS_OF_AN_IMAGE) {
			build->superseded = true;
			findings_add(
				findings, FINDING_PARTIAL,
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
		findings_add(findings, FINDING_NOTE, format, build->name, newer->build->id,
			     build->id);
		return;
	}
	build->chosen = true;
	findings_add(
		findings, FINDING_NOTE,
		"%s: build %s holds other objects, so its counters are used too, but not its calls or samples",
		build->name, build->id);
}

/* @list holds the builds of one image. */
static void choose_among(struct candidate *list, size_t count, const struct elf_file *elf,
			 struct findings *findings)
{
	const struct candidate *newest = NULL;

	qsort(list, count, sizeof(*list), newest_first);
	for (size_t i = 0; i < count; i++) {
		struct build *build = list[i].build;

		if (!list[i].accepted)
			continue;
		sort_array(list[i].paths, list[i].path_count, by_path);
		if (newest) {
			judge_older(newest, &list[i], findings);
			continue;
		}
		newest = &list[i];
		build->chosen = true;
		build->profiled = !elf || build->elf || !is_firmware(build);
	}
}

/* An image whose own record is lost has no id, flags or loads. */
static bool could_be(const struct build *build, const struct elf_file *elf)
{
	if (build->target.machine && build->target.machine != elf->target.machine)
		return false;
	if (*build->id)
		return elf->id_hidden && is_firmware(build);
	return is_firmware(build) ? !elf->id_bracketed : !build->loads;
}

static void attach_elf(const struct candidate *list, size_t count, const struct elf_file *elf,
		       struct findings *findings)
{
	char *id = span_hex((struct span){ elf->identity.data, elf->identity.size });
	struct build *guess = NULL;
	size_t matches = 0, guesses = 0;

	for (size_t i = 0; i < count; i++) {
		struct build *build = list[i].build;

		if (list[i].accepted && is_firmware(build) && !strcmp(build->id, id)) {
			build->elf = elf;
			matches++;
		} else if (list[i].accepted && could_be(build, elf)) {
			guess = build;
			guesses++;
		}
	}
	free(id);
	if (matches || guesses != 1)
		return;
	guess->elf = elf;
	guess->flags |= PROFBUF_IMAGE_ELF_ADDRESSES;
	guess->target = elf->target;
	if (*guess->id)
		findings_add(
			findings, FINDING_WARNING,
			"%s is a debug file without the build id, so nothing shows that it fits %s; give the stripped file that links to it",
			elf->path, guess->name);
	else
		findings_add(
			findings, FINDING_WARNING,
			"%s has no build id, so nothing shows that %s is the same build; link with --build-id and profbuf.ld",
			guess->name, elf->path);
}

void builds_choose(struct selection *selection, struct matcher *images, struct matcher *ids,
		   const struct elf_file *elf, struct findings *findings)
{
	struct build *builds = selection->builds;
	size_t count = selection->build_count;
	struct candidate *list = xcalloc(count, sizeof(*list));
	bool firmware = elf;

	for (size_t i = 0; i < count; i++) {
		firmware |= is_firmware(&builds[i]);
		list[i].build = &builds[i];
		list[i].accepted = matcher_accepts(images, builds[i].name) &&
				   matcher_accepts(ids, builds[i].id);
	}
	if (elf)
		attach_elf(list, count, elf, findings);
	for (struct batch batch = {}; firmware && count > 1 && batch_next(&batch, selection);)
		for (size_t i = 0; i < batch.part.recording_count; i++)
			for (size_t j = 0; j < batch.part.recordings[i].group_count; j++)
				note_paths(list, selection, &batch.part.recordings[i].groups[j]);

	for (size_t start = 0, end = 1; start < count; end++) {
		if (end < count && !strcmp(builds[end].name, builds[start].name))
			continue;
		choose_among(list + start, end - start, elf, findings);
		start = end;
	}
	for (size_t i = 0; i < count; i++) {
		free(list[i].paths);
		pool_free(&list[i].pool);
	}
	free(list);
}

bool builds_have_elf(const struct selection *selection, const struct elf_file *elf,
		     struct findings *findings)
{
	size_t firmware = 0;
	char *id;

	for (size_t i = 0; i < selection->build_count; i++)
		if (selection->builds[i].elf)
			return true;

	id = span_hex(elf->build_id);
	for (size_t i = 0; i < selection->build_count; i++) {
		const struct build *build = &selection->builds[i];

		if (!is_firmware(build) || !(build->chosen || build->superseded))
			continue;
		firmware++;
		findings_add(findings, FINDING_PARTIAL,
			     "%s is from another build (id %s, capture has %s for %s)", elf->path,
			     *id ? id : "none", *build->id ? build->id : "none", build->name);
	}
	free(id);
	if (firmware)
		findings_add(
			findings, FINDING_PARTIAL,
			"give the ELF file that the target ran, or run this one and capture again");
	else
		findings_add(findings, FINDING_PARTIAL,
			     "the capture holds no firmware that %s could be; leave out --elf",
			     elf->path);
	return false;
}
