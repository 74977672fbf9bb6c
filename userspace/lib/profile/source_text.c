// SPDX-License-Identifier: GPL-2.0
/*
 * Finds each source file on this machine, names it from the repository's root, and tells whether
 * it is still the text that was compiled. The plugin records a checksum for that. Without one,
 * a file counts as changed if it is newer than its .gcno, as it does for gcov.
 */
#include "lib/profile/gather.h"

struct text_search {
	const struct source *source;
	struct buffer text; /* of the last candidate */
};

static uint32_t checksum_of(struct span text)
{
	return profbuf_text_checksum((const char *)text.data, text.size);
}

static bool is_newer(const char *path, struct timespec time)
{
	struct stat status;

	return stat(path, &status) || is_earlier(time, status.st_mtim);
}

static bool is_current(const char *path, void *context)
{
	struct text_search *search = context;
	const struct source *source = search->source;

	if (read_file(path, &search->text))
		return false;
	if (source->checksum)
		return checksum_of(buffer_span(&search->text)) == source->checksum;
	return !is_newer(path, source->built);
}

/*
 * A build often works on a copy of the sources, as DKMS does. A file in the repository with the
 * same checksum is the original. Without a checksum, only a missing file is looked for elsewhere.
 */
static char *find_text(const struct gathering *gathering, struct text_search *search)
{
	const char *root = gathering->sources->root;
	const struct source *source = search->source;
	AUTO_FREE char *remapped =
		path_remap(span_of(source->path), &gathering->choice->tree->remaps);
	char *own = realpath(remapped, NULL), *found = NULL;

	if (own && (path_within(own, root) || !source->checksum))
		return own;
	found = find_ending(root, remapped, source->checksum ? is_current : NULL, search);
	for_each(dir, gathering->choice->tree->build_dirs) {
		AUTO_FREE char *folder = found || own ? NULL : realpath(dir->path, NULL);

		if (folder)
			found = find_ending(folder, remapped, source->checksum ? is_current : NULL,
					    search);
	}
	if (!found)
		return own;
	free(own);
	return found;
}

/* A saved result has its name already, and that is where to look. */
static char *find_saved_text(const char *root, const char *name)
{
	char *path = *name == '/' ? xstrdup(name) : xasprintf("%s/%s", root, name);

	if (!access(path, F_OK))
		return path;
	free(path);
	return NULL;
}

static struct span sum_lines(struct gathering *gathering, struct span text)
{
	AUTO_FREE struct buffer sums = {};
	struct span line;

	while (span_next_line(&text, &line)) {
		uint32_t sum = checksum_of(line);

		buffer_add(&sums, &sum, sizeof(sum));
	}
	return set_intern(&gathering->sources->texts, buffer_span(&sums))->key;
}

static void examine(struct gathering *gathering, struct source *source)
{
	const char *root = gathering->sources->root;
	struct text_search search = { source };
	AUTO_FREE char *found =
		source->name ? find_saved_text(root, source->name) : find_text(gathering, &search);
	const char *place = found ?: source->path;

	source->name = source->name ?: lasting(gathering, path_within(place, root) ?: place);
	if (found) {
		protect_path(found);
		source->found = lasting(gathering, found);
		source->state = is_current(found, &search) ? TEXT_CURRENT : TEXT_CHANGED;
	}
	if (source->state == TEXT_CURRENT) {
		source->checksum = source->checksum ?: checksum_of(buffer_span(&search.text));
		source->line_checksums = sum_lines(gathering, buffer_span(&search.text));
		markers_apply(source, buffer_span(&search.text));
	}
	buffer_free(&search.text);
}

/* The repository that the user is in, or else the one that holds the first source. */
static char *find_root(const struct gathering *gathering)
{
	char *here = realpath(".", NULL) ?: xstrdup("/");
	AUTO_FREE char *inside = xasprintf("%s/.", here);
	char *root = find_above(inside, ".git");

	for_each(source, gathering->files) {
		AUTO_FREE char *real =
			root || source->left_out ? NULL : realpath(source->path, NULL);

		if (real) {
			root = find_above(real, ".git");
			break;
		}
	}
	if (!root)
		return here;
	free(here);
	return root;
}

void gather_texts(struct gathering *gathering)
{
	const char *chosen = gathering->choice->root;
	AUTO_FREE char *root = chosen ? xstrdup(chosen) : find_root(gathering);

	gathering->sources->root = lasting(gathering, root);
	for_each(source, gathering->files) {
		progress("reading sources: file %zu of %zu", source - gathering->files.items + 1,
			 gathering->files.count);
		source_merge_points(source);
		if (source->bare)
			source->name = source->path;
		else if (!source->left_out)
			examine(gathering, source);
	}
}

bool source_read(const struct source *source, struct buffer *text)
{
	return source->state == TEXT_CURRENT && !read_file(source->found, text) &&
	       checksum_of(buffer_span(text)) == source->checksum;
}

uint32_t source_line_checksum(const struct source *source, uint32_t line)
{
	uint32_t sum = 0;

	if (line && line <= source_line_count(source))
		memcpy(&sum, source->line_checksums.data + (line - 1) * sizeof(sum), sizeof(sum));
	return sum;
}
