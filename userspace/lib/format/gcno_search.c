// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the .gcno that belongs to an object, even if its build tree has moved or the compiler
 * was told to record another path. The stamp shows whether a candidate is from the right build.
 */
#include <ftw.h>

#include "lib/format/gcov.h"

/* The most folders that a walk keeps open. */
#define WALK_FOLDERS 32

/* A .gcno somewhere under a build folder. */
struct listed_gcno {
	char *path;
	struct build_dir *dir;
};

/* Judges the file that has been read into the finder. */
static enum gcno_status judge(const struct gcno_finder *finder, uint32_t wanted, uint32_t *stamp)
{
	struct gcov_file file;

	if (!gcov_identify(&file, buffer_span(&finder->contents), GCOV_NOTES_MAGIC) ||
	    file.cursor.bad)
		return GCNO_MISSING;
	*stamp = file.stamp;
	return file.stamp == wanted ? GCNO_FOUND : GCNO_STALE;
}

/*
 * Leaves the finder describing the first of the best candidates. With no @dir, the path is
 * a guess, which counts only if its stamp is right. Returns whether the file is found.
 */
static bool try_path(struct gcno_finder *finder, const char *path, uint32_t wanted,
		     struct build_dir *dir)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	int error = fd < 0 ? -errno : read_regular(fd, &finder->contents);
	uint32_t stamp = 0;
	enum gcno_status status = error ? GCNO_MISSING : judge(finder, wanted, &stamp);
	bool better = !finder->path || status > finder->status || (!error && !finder->readable);

	if (status == GCNO_FOUND)
		protect_fd(fd);
	if (dir && !error)
		dir->used = true;
	if (dir ? !better : status != GCNO_FOUND)
		return false;
	free(finder->path);
	finder->path = xstrdup(path);
	finder->readable = !error;
	finder->problem = error ? strerror(-error) : "Not a .gcno file";
	finder->stamp = stamp;
	finder->status = status;
	return status == GCNO_FOUND;
}

static bool try_in(struct gcno_finder *finder, const char *folder, const char *ending,
		   uint32_t stamp, struct build_dir *dir)
{
	AUTO_FREE char *path = xasprintf("%s/%s", folder, ending);

	return try_path(finder, path, stamp, dir);
}

static bool try_ending(struct gcno_finder *finder, const char *ending, uint32_t stamp)
{
	for_each(dir, finder->build_dirs) {
		dir->searched = true;
		if (try_in(finder, dir->path, ending, stamp, dir))
			return true;
	}
	/* -fprofile-dir puts folders before the true path, and -fprofile-prefix-path drops some. */
	return !finder->build_dirs.count && (try_in(finder, "", ending, stamp, NULL) ||
					     try_in(finder, ".", ending, stamp, NULL));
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

static bool try_endings(struct gcno_finder *finder, const char *name, uint32_t stamp)
{
	/* A tree moves as a whole, so what worked last time nearly always works again. */
	const char *ending = skip_parts(name, finder->depth);

	if (ending && try_ending(finder, ending, stamp))
		return true;
	for (unsigned int depth = 0; name; depth++, name = skip_parts(name, 1)) {
		if (try_ending(finder, name, stamp)) {
			finder->depth = depth;
			return true;
		}
	}
	return false;
}

/* nftw() passes no context. */
static struct gcno_finder *walking;
static struct build_dir *walked;

static int list_file(const char *path, const struct stat *status, int type, struct FTW *position)
{
	if (type == FTW_F && ends_with(path, ".gcno"))
		*append(walking->files) = (struct listed_gcno){ xstrdup(path), walked };
	return 0;
}

static int by_file_name(const void *left, const void *right)
{
	const struct listed_gcno *a = left, *b = right;

	return strcmp(path_base_name(a->path), path_base_name(b->path));
}

static void list_files(struct gcno_finder *finder)
{
	walking = finder;
	for_each(dir, finder->build_dirs) {
		AUTO_FREE char *start = xasprintf("%s/.", dir->path);

		walked = dir;
		nftw(start, list_file, WALK_FOLDERS, FTW_PHYS);
	}
	walking = NULL;
	array_sort(finder->files, by_file_name);
	finder->listed = true;
}

/* Under -frandom-seed all stamps are equal, so the file must be the only one that fits. */
static bool try_any_folder(struct gcno_finder *finder, char *name, uint32_t stamp)
{
	const struct listed_gcno key = { .path = name }, *at, *match = NULL;

	if (!finder->listed)
		list_files(finder);
	at = array_find(finder->files, &key, by_file_name);
	while (at && at > finder->files.items && !by_file_name(at - 1, &key))
		at--;
	for (; at && at < array_end(finder->files) && !by_file_name(at, &key); at++) {
		if (read_file(at->path, &finder->contents) ||
		    judge(finder, stamp, &(uint32_t){ 0 }) != GCNO_FOUND)
			continue;
		if (match)
			return false;
		match = at;
	}
	return match && try_path(finder, match->path, stamp, match->dir);
}

static bool try_moved(struct gcno_finder *finder, const char *path, uint32_t stamp)
{
	AUTO_FREE char *name = path_confine(path);
	AUTO_FREE char *demangled = path_demangle(path_base_name(path));
	AUTO_FREE char *spelt = path_confine(demangled);

	return try_endings(finder, name, stamp) ||
	       (strchr(path_base_name(path), '#') && try_endings(finder, spelt, stamp)) ||
	       try_any_folder(finder, spelt, stamp);
}

bool gcno_find(struct gcno_finder *finder, const char *path, uint32_t stamp)
{
	gcno_free(&finder->parsed);
	free(finder->path);
	finder->path = NULL;
	finder->status = GCNO_MISSING;
	if (!finder->build_dirs.count && try_path(finder, path, stamp, &(struct build_dir){}))
		return true;
	return try_moved(finder, path, stamp);
}

void gcno_report_missing(const struct gcno_finder *finder, const char *path)
{
	const struct build_dirs *dirs = &finder->build_dirs;

	if (dirs->count)
		diag_warning("%s is missing from %s", path,
			     dirs->count == 1 ? dirs->items->path : "every --build-dir");
	else
		diag_warning("%s is missing: %s", path, finder->problem);
}

bool gcno_require(struct gcno_finder *finder, const char *path, uint32_t stamp)
{
	if (gcno_find(finder, path, stamp))
		return true;
	if (finder->status == GCNO_STALE)
		diag_error("%s is from another build (stamp %08x, capture has %08x)", finder->path,
			   finder->stamp, stamp);
	else
		gcno_report_missing(finder, path);
	finder->unmatched++;
	return false;
}

const struct gcno *gcno_found(struct gcno_finder *finder)
{
	if (!finder->parsed.opened && !finder->parsed.problem)
		gcno_parse(&finder->parsed, buffer_span(&finder->contents));
	return &finder->parsed;
}

void gcno_finder_finish(struct gcno_finder *finder)
{
	if (finder->unmatched)
		diag_note("rebuild and run again, or give the matching tree with --build-dir");
	gcno_finder_free(finder);
}

void gcno_finder_free(struct gcno_finder *finder)
{
	for_each(file, finder->files)
		free(file->path);
	free(finder->files.items);
	free(finder->path);
	buffer_free(&finder->contents);
	gcno_free(&finder->parsed);
}
