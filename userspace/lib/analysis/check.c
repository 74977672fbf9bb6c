// SPDX-License-Identifier: GPL-2.0
/*
 * The work of "profbuf check": takes counters from a capture or from .gcda files, finds the
 * .gcno of each object, and has the two compared.
 */
#include <fts.h>

#include "lib/analysis/analysis.h"

static void cannot_read(const char *path, const char *problem)
{
	if (problem)
		diag_error("cannot read %s: %s", path, problem);
}

static struct checked_object *add_object(struct check *check, const char *path)
{
	struct checked_object *object = append(check->objects);

	*object = (struct checked_object){ xstrdup(path), xstrdup(check->finder.path), true };
	return object;
}

/* Parses the best candidate, even if it is stale. Returns NULL if its header cannot be read. */
static const struct gcno *load_gcno(struct gcno_finder *finder, const char *path, uint32_t stamp)
{
	bool found = gcno_find(finder, path, stamp);
	const char *problem;

	finder->unmatched += !found;
	if (!finder->readable) {
		gcno_report_missing(finder, path);
		return NULL;
	}
	problem = found ? NULL : read_file(finder->path, &finder->contents);
	cannot_read(finder->path, problem ?: gcno_found(finder)->problem);
	return finder->parsed.opened ? &finder->parsed : NULL;
}

/* @origin is the name under which @gcda was written. */
static void check_gcda(struct check *check, struct gcda *gcda, const char *path, const char *origin)
{
	AUTO_FREE char *gcno_path = path_to_gcno(origin);
	const struct gcno *gcno = NULL;

	progress("checking object %zu, %s", check->objects.count + check->unchecked + 1, path);
	cannot_read(path, gcda->problem);
	if (!gcno_path)
		cannot_read(path, "its name does not end in .gcda");
	else if (gcda->opened)
		gcno = load_gcno(&check->finder, gcno_path, gcda->stamp);
	if (gcno)
		check_object(add_object(check, path), gcno, gcda);
	else
		check->unchecked++;
}

void check_selection(struct check *check, const struct selection *selection)
{
	CLEANUP(objects_free) struct objects objects = {};

	objects_init(&objects, selection, &check->tree->remaps);
	if (!objects.count)
		diag_warning("the capture holds no counters; use 'profbuf build --coverage'");
	for_each(object, objects) {
		CLEANUP(gcda_free) struct gcda gcda = {};

		if (object_gcda(&gcda, object, &check->finder))
			check_gcda(check, &gcda, object->path, object->path);
		/* Without their own .gcno, the plugin's counters have no functions to compare. */
		else if (layout_is_direct(&object->layout) && check->finder.readable)
			add_object(check, object->path);
		else
			check->unchecked++;
	}
}

static void check_file(struct check *check, const char *path)
{
	/* The folders above the current one may be part of the path under --build-dir. */
	AUTO_FREE char *whole = check->tree->build_dirs.count ? realpath(path, NULL) : NULL;
	AUTO_FREE char *origin = path_remap(span_of(whole ?: path), &check->tree->remaps);
	CLEANUP(gcda_free) struct gcda gcda = {};
	AUTO_FREE struct buffer file = {};
	const char *problem = read_file(path, &file);

	if (problem) {
		cannot_read(path, problem);
		check->unchecked++;
		check->failed = true;
		return;
	}
	gcda_parse(&gcda, buffer_span(&file));
	check_gcda(check, &gcda, path, origin);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

void check_path(struct check *check, const char *path)
{
	size_t before = check->objects.count + check->unchecked;
	FTSENT *entry;
	FTS *tree;

	if (folder_error(path)) {
		check_file(check, path);
		return;
	}
	tree = must(fts_open((char *[]){ (char *)path, NULL },
			     FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name));
	while ((entry = fts_read(tree))) {
		int type = entry->fts_info;

		if (type == FTS_DNR || type == FTS_ERR || type == FTS_NS)
			cannot_read(entry->fts_path, strerror(entry->fts_errno));
		else if (type != FTS_D && type != FTS_DP && ends_with(entry->fts_name, ".gcda"))
			check_file(check, entry->fts_path);
	}
	fts_close(tree);
	if (before == check->objects.count + check->unchecked)
		diag_warning("%s holds no .gcda file", path);
}
