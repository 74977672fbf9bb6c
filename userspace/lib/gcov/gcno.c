// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>
#include <errno.h>
#include <fcntl.h>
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

/* Takes over @path. The finder describes the first of the best candidates. */
static void try_path(struct gcno_finder *finder, char *path, uint32_t wanted,
		     enum gcno_status *best)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	int error = fd < 0 ? -errno : read_regular(fd, &finder->contents);
	enum gcno_status status = GCNO_MISSING;
	uint32_t stamp = 0;

	if (fd >= 0)
		close(fd);
	if (!error && read_stamp(&finder->contents, &stamp))
		status = stamp == wanted ? GCNO_FOUND : GCNO_STALE;
	if (finder->path && status <= *best && (error || finder->readable)) {
		free(path);
		return;
	}
	free(finder->path);
	finder->path = path;
	finder->readable = !error;
	finder->problem = error ? strerror(-error) : "Not a .gcno file";
	finder->stamp = stamp;
	*best = status;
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

enum gcno_status gcno_find(struct gcno_finder *finder, const char *path, uint32_t stamp)
{
	enum gcno_status best = GCNO_MISSING;
	const char *ending;
	char *name;

	free(finder->path);
	finder->path = NULL;
	if (!finder->build_dir) {
		try_path(finder, must(strdup(path)), stamp, &best);
		return best;
	}

	/* A tree moves as a whole, so what worked last time nearly always works again. */
	name = path_confine(path);
	ending = skip_parts(name, finder->depth);
	if (ending)
		try_path(finder, xasprintf("%s/%s", finder->build_dir, ending), stamp, &best);
	ending = name;
	for (unsigned int depth = 0; ending && best != GCNO_FOUND; depth++) {
		try_path(finder, xasprintf("%s/%s", finder->build_dir, ending), stamp, &best);
		if (best == GCNO_FOUND)
			finder->depth = depth;
		ending = skip_parts(ending, 1);
	}
	free(name);
	return best;
}

bool gcno_require(struct gcno_finder *finder, const char *path, uint32_t stamp,
		  struct findings *findings)
{
	enum gcno_status status = gcno_find(finder, path, stamp);

	if (status == GCNO_STALE)
		findings_add(findings, FINDING_PARTIAL,
			     "%s is from another build (stamp %08x, capture has %08x)",
			     finder->path, finder->stamp, stamp);
	else if (status == GCNO_MISSING && finder->build_dir)
		findings_add(findings, FINDING_WARNING, "%s is missing from %s", path,
			     finder->build_dir);
	else if (status == GCNO_MISSING)
		findings_add(findings, FINDING_WARNING, "%s is missing: %s", path, finder->problem);
	finder->unmatched += status != GCNO_FOUND;
	return status == GCNO_FOUND;
}

void gcno_finder_free(struct gcno_finder *finder)
{
	free(finder->path);
	buffer_free(&finder->contents);
}
