// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/files.h"
#include "lib/base/paths.h"
#include "lib/gcov/gcno.h"
#include "lib/gcov/gcovfile.h"

/* The file is in the byte order of the machine that compiled it. */
static bool read_stamp(const struct buffer *contents, uint32_t *stamp)
{
	struct cursor cursor = { .at = contents->data, .left = contents->size };
	uint32_t magic = cursor_u32(&cursor);

	cursor_u32(&cursor);
	*stamp = cursor_u32(&cursor);
	if (magic != GCOV_NOTES_MAGIC)
		*stamp = bswap_32(*stamp);
	return cursor_require(&cursor,
			      magic == GCOV_NOTES_MAGIC || bswap_32(magic) == GCOV_NOTES_MAGIC);
}

/* The most folders that a walk keeps open. */
#define WALK_FOLDERS 32

struct search {
	struct gcno_finder *finder;
	uint32_t stamp;
	enum gcno_status best;
};

/*
 * Takes over @path. The finder describes the first of the best candidates. With no @dir, the
 * path is a guess, which counts only if its stamp is right.
 */
static void try_path(struct search *search, char *path, struct build_dir *dir)
{
	struct gcno_finder *finder = search->finder;
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	int error = fd < 0 ? -errno : read_regular(fd, &finder->contents);
	enum gcno_status status = GCNO_MISSING;
	uint32_t stamp = 0;
	bool better;

	if (!error && read_stamp(&finder->contents, &stamp))
		status = stamp == search->stamp ? GCNO_FOUND : GCNO_STALE;
	if (status == GCNO_FOUND)
		protect_fd(fd);
	if (fd >= 0)
		close(fd);
	if (dir && !error)
		dir->used = true;
	better = !finder->path || status > search->best || (!error && !finder->readable);
	if (dir ? !better : status != GCNO_FOUND) {
		free(path);
		return;
	}
	free(finder->path);
	finder->path = path;
	finder->readable = !error;
	finder->problem = error ? strerror(-error) : "Not a .gcno file";
	finder->stamp = stamp;
	search->best = status;
}

static const char *skip_parts(const char *name, unsigned int depth)
{
	for (; name && depth; depth--) {
		name = strchr(name, '/');
		if (name)
			name++;
	}
	return name;
}

static void try_ending(struct search *search, const char *ending)
{
	const struct build_dirs *dirs = &search->finder->build_dirs;

	for (size_t i = 0; i < dirs->count && search->best != GCNO_FOUND; i++) {
		dirs->list[i].searched = true;
		try_path(search, xasprintf("%s/%s", dirs->list[i].path, ending), &dirs->list[i]);
	}
	/* -fprofile-dir puts folders before the true path, and -fprofile-prefix-path drops some. */
	for (size_t i = 0; !dirs->count && i < 2 && search->best != GCNO_FOUND; i++)
		try_path(search, xasprintf("%s/%s", i ? "." : "", ending), NULL);
}

static void try_endings(struct search *search, const char *name)
{
	/* A tree moves as a whole, so what worked last time nearly always works again. */
	const char *ending = skip_parts(name, search->finder->depth);

	if (ending)
		try_ending(search, ending);
	ending = name;
	for (unsigned int depth = 0; ending && search->best != GCNO_FOUND; depth++) {
		try_ending(search, ending);
		if (search->best == GCNO_FOUND)
			search->finder->depth = depth;
		ending = skip_parts(ending, 1);
	}
}

/* nftw() passes no context. */
static struct gcno_finder *walking;
static struct build_dir *walked;

static int list_file(const char *path, const struct stat *status, int type, struct FTW *place)
{
	const char *dot = strrchr(path + place->base, '.');

	(void)status;
	if (type == FTW_F && dot && !strcmp(dot, ".gcno"))
		*append(walking->list, walking->count) =
			(struct listed_gcno){ must(strdup(path)), walked };
	return 0;
}

static int by_file_name(const void *a, const void *b)
{
	const struct listed_gcno *x = a, *y = b;

	return strcmp(path_base_name(x->path), path_base_name(y->path));
}

static void list_files(struct gcno_finder *finder)
{
	walking = finder;
	for (size_t i = 0; i < finder->build_dirs.count; i++) {
		char *start = xasprintf("%s/.", finder->build_dirs.list[i].path);

		walked = &finder->build_dirs.list[i];
		nftw(start, list_file, WALK_FOLDERS, FTW_PHYS);
		free(start);
	}
	walking = NULL;
	sort_array(finder->list, finder->count, by_file_name);
	finder->listed = true;
}

static bool has_stamp(const char *path, uint32_t wanted, struct buffer *contents)
{
	uint32_t stamp;

	return !read_file(path, contents) && read_stamp(contents, &stamp) && stamp == wanted;
}

/* Under -frandom-seed all stamps are equal, so the file must be the only one that fits. */
static void try_any_folder(struct search *search, char *name)
{
	struct gcno_finder *finder = search->finder;
	const struct listed_gcno key = { .path = name }, *at, *match = NULL;

	if (!finder->listed)
		list_files(finder);
	if (!finder->count)
		return;
	at = bsearch(&key, finder->list, finder->count, sizeof(key), by_file_name);
	while (at && at > finder->list && !by_file_name(at - 1, &key))
		at--;
	for (; at && at < finder->list + finder->count && !by_file_name(at, &key); at++) {
		if (!has_stamp(at->path, search->stamp, &finder->contents))
			continue;
		if (match)
			return;
		match = at;
	}
	if (match)
		try_path(search, must(strdup(match->path)), match->dir);
}

enum gcno_status gcno_find(struct gcno_finder *finder, const char *path, uint32_t stamp)
{
	struct search search = { finder, stamp, GCNO_MISSING };
	char *name, *demangled, *spelt;

	free(finder->path);
	finder->path = NULL;
	if (!finder->build_dirs.count)
		try_path(&search, must(strdup(path)), &(struct build_dir){});
	if (search.best == GCNO_FOUND)
		return GCNO_FOUND;

	name = path_confine(path);
	demangled = path_demangle(path_base_name(path));
	spelt = path_confine(demangled);
	try_endings(&search, name);
	if (search.best != GCNO_FOUND && strchr(path_base_name(path), '#'))
		try_endings(&search, spelt);
	if (search.best != GCNO_FOUND)
		try_any_folder(&search, spelt);
	free(spelt);
	free(demangled);
	free(name);
	return search.best;
}

void gcno_report_missing(const struct gcno_finder *finder, const char *path,
			 struct findings *findings)
{
	const struct build_dirs *dirs = &finder->build_dirs;

	if (dirs->count)
		findings_add(findings, FINDING_WARNING, "%s is missing from %s", path,
			     dirs->count == 1 ? dirs->list->path : "every --build-dir");
	else
		findings_add(findings, FINDING_WARNING, "%s is missing: %s", path, finder->problem);
}

bool gcno_require(struct gcno_finder *finder, const char *path, uint32_t stamp,
		  struct findings *findings)
{
	enum gcno_status status = gcno_find(finder, path, stamp);

	if (status == GCNO_STALE)
		findings_add(findings, FINDING_PARTIAL,
			     "%s is from another build (stamp %08x, capture has %08x)",
			     finder->path, finder->stamp, stamp);
	else if (status == GCNO_MISSING)
		gcno_report_missing(finder, path, findings);
	finder->unmatched += status != GCNO_FOUND;
	return status == GCNO_FOUND;
}

void gcno_finder_free(struct gcno_finder *finder)
{
	for (size_t i = 0; i < finder->count; i++)
		free(finder->list[i].path);
	free(finder->list);
	free(finder->path);
	buffer_free(&finder->contents);
}
